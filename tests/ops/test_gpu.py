"""Building and choosing the CUDA kernels, and what only a GPU can show."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from corpora import needs_gpu, needs_gpu_kernels
from operator_cases import (
    CASES,
    EDGE_SHAPES,
    Maker,
    assert_close,
    every_operator,
    moved_to,
    tensors,
    tensors_after,
    with_tf32_operands,
)

from octis_atm import ATM, ETM, InputError, ops
from octis_atm.ops import dense, gpu
from octis_atm.ops.batch import LONGEST_ROWS, Batch
from octis_atm.training.replay import Replay

COUNTS = np.random.default_rng(0).poisson(0.1, (301, 1031))
both_models = pytest.mark.parametrize(
    "model", [ATM(5, seed=0, num_iterations=20), ETM(5, 4, seed=0, dropout=0.1)], ids=["atm", "etm"]
)
pytestmark = pytest.mark.filterwarnings("ignore::octis_atm.TrainingWarning")


@pytest.mark.skipif(not shutil.which("nvcc"), reason="no nvcc")
def test_the_kernels_compiled():
    assert b".nv_fatbin" in Path(gpu.library()).read_bytes()


def test_the_twins_are_the_default_and_say_how_to_get_the_kernels(monkeypatch):
    assert ops.active_gpu_kernels() == "torch"
    monkeypatch.setattr(gpu, "library", lambda: None)
    assert "nvcc" in gpu.describe_gpu_path()
    for cuda, reason in [(None, "CUDA build of torch"), ("13.0", "not built")]:
        monkeypatch.setattr(torch.version, "cuda", cuda)
        with pytest.raises(InputError, match=reason):
            ops.select_gpu_kernels("tf32")
    with pytest.raises(InputError, match="no GPU kernels named 'fp8'"):
        ops.select_gpu_kernels("fp8")
    assert ops.active_gpu_kernels() == "torch"


@needs_gpu_kernels
@every_operator
@pytest.mark.parametrize("kernels", ["float32", "tf32"])
def test_a_kernel_equals_its_twin_on_edge_shapes(operator, kernels):
    """Few enough to run under compute-sanitizer."""
    for seed, shape in enumerate(EDGE_SHAPES):
        arguments = CASES[operator](Maker(seed), *shape)
        if kernels == "tf32":  # so that it does not matter whether the card rounds them
            arguments = with_tf32_operands(operator, arguments)
        on_gpu = moved_to("cuda", arguments)
        with ops.using_gpu_kernels(kernels), gpu.step_precision():
            operator(*on_gpu)
        for actual, expected in zip(tensors(on_gpu), tensors_after(operator, arguments, "torch"), strict=True):
            assert_close(actual.cpu(), expected)


@needs_gpu_kernels
def test_tf32_softmax_is_near_the_twin():
    hidden, embeddings, bias = torch.randn(67, 37), torch.randn(1031, 37) / 6, torch.randn(1031)
    out = torch.empty(1031, 67, device="cuda")
    with ops.using_gpu_kernels("tf32"), gpu.step_precision():
        dense.word_softmax(hidden.cuda(), embeddings.cuda(), bias.cuda(), out)
    torch.testing.assert_close(out.cpu(), (hidden @ embeddings.T + bias).softmax(1).T, rtol=5e-3, atol=0)


@needs_gpu_kernels
def test_only_a_step_has_tf32_products(monkeypatch):
    monkeypatch.setattr(torch.backends.cuda.matmul, "fp32_precision", "tf32")
    a, b = torch.randn(512, 256), torch.randn(256, 128)

    def error():
        return float((dense.product(a.cuda(), b.cuda()).cpu() - a.double() @ b.double()).abs().max())

    with ops.using_gpu_kernels("tf32"):
        assert error() < 5e-4
        with gpu.step_precision():
            assert 0.1 > error() > (5e-4 if torch.cuda.get_device_capability() >= (8, 0) else 0)


@needs_gpu
@every_operator
def test_a_twin_on_a_gpu_equals_itself_on_the_cpu_and_never_waits(operator):
    arguments = CASES[operator](Maker(0), 1025, 67, 33)
    on_gpu = moved_to("cuda", arguments)
    if isinstance(arguments[0], Batch):
        LONGEST_ROWS[on_gpu[0].indptr] = int(arguments[0].indptr.diff().max())
    torch.cuda.set_sync_debug_mode("error")
    try:
        operator(*on_gpu)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    for actual, expected in zip(tensors(on_gpu), tensors_after(operator, arguments, "torch"), strict=True):
        assert_close(actual.cpu(), expected)


@needs_gpu_kernels
@both_models
def test_a_graph_equals_its_steps(model, monkeypatch):
    with ops.using_gpu_kernels("float32"):
        replayed = model.set_params(device="cuda").fit_transform(COUNTS)
        monkeypatch.setattr(Replay, "__call__", lambda self, step, shape=None: step())
        np.testing.assert_array_equal(model.fit_transform(COUNTS), replayed)


@needs_gpu_kernels
@both_models
def test_a_seed_repeats_on_another_stream_and_the_last_card(model):
    last = f"cuda:{torch.cuda.device_count() - 1}"
    with ops.using_gpu_kernels("tf32"):
        expected = model.set_params(device="cuda").fit_transform(COUNTS)
        with torch.cuda.stream(torch.cuda.Stream()):
            np.testing.assert_array_equal(model.fit_transform(COUNTS), expected)
        np.testing.assert_array_equal(model.set_params(device=last).fit_transform(COUNTS), expected)
