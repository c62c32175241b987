"""The CUDA kernels' source, run on the CPU. docs/operators.md says what this cannot show."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import numpy as np
import pytest
import torch
from corpora import QUICK, planted
from operator_cases import (
    CASES,
    EDGE_SHAPES,
    Maker,
    assert_close,
    every_operator,
    flat,
    tensors,
    tensors_after,
    unwritten,
    with_tf32_operands,
)
from torch.utils._python_dispatch import TorchDispatchMode

import octis_atm
from octis_atm import ops
from octis_atm.ops import dense, draws, gpu, layers, sparse

NEED_A_ROW = dense.critic_head, layers.normalized_layer


def check(emulated, operator, arguments, tf32=False):
    with gpu.step_precision() if tf32 else nullcontext():
        runs = [tensors(emulated.run(operator.__name__, flat(arguments), backwards)) for backwards in (False, True)]
    assert all(map(torch.equal, *runs)), "the result holds NaN, or depends on the order of the threads"
    results = runs[0]
    if tf32:
        arguments, results = with_tf32_operands(operator, arguments), with_tf32_operands(operator, results)
    tensors_after(operator, arguments, "torch")
    for pair in zip(results, tensors(flat(arguments)), strict=True):
        assert_close(*pair)


@every_operator
@pytest.mark.parametrize("tf32", [False, True], ids=["float32", "tf32"])
def test_kernel_equals_twin(emulated, operator, tf32):
    for seed, shape in enumerate(EDGE_SHAPES, tf32 * len(EDGE_SHAPES)):
        check(emulated, operator, CASES[operator](Maker(seed), *shape), tf32)


@pytest.mark.parametrize("operator", [case for case in CASES if case not in NEED_A_ROW])
def test_a_batch_of_no_rows(emulated, operator):
    check(emulated, operator, CASES[operator](Maker(0), 97, 0, 5))


def test_products_of_every_layout(emulated):
    def layouts(rows, columns):
        wide, tall = torch.randn(rows, 2 * columns + 1), torch.randn(columns, 2 * rows + 1)
        return wide[:, :columns], wide[:, 1::2], tall[:, :rows].T, tall[:, 1::2].T

    for rows, depth, columns in np.ndindex(4, 4, 4):
        for a in layouts(rows, depth):
            for b in layouts(depth, columns):
                check(emulated, dense.matmul, (a, b, unwritten(rows, columns), False))
    out = unwritten(3, 2)
    torch.ops.emulated.matmul(torch.arange(4.0).expand(3, 4), torch.ones(1, 1).expand(4, 2), out, False)
    assert (out == 6).all()


@pytest.mark.parametrize("tf32", [False, True])
def test_softmax_of_far_apart_logits(emulated, tf32):
    bias = torch.linspace(-1e4, 1e4, 500)
    bias[:200] = -torch.inf
    check(emulated, dense.word_softmax, (torch.zeros(3, 2), torch.zeros(500, 2), bias, unwritten(500, 3)), tf32)


@pytest.mark.parametrize("alpha", [1e-8, 1e-3])
def test_dirichlet_of_a_tiny_alpha(emulated, alpha):
    check(emulated, draws.draw_dirichlet, (*Maker(0).key(), alpha, True, unwritten(20, 300)))


def test_a_large_batch_is_read_by_word_in_bounded_memory(emulated):
    """A bit for each word and row would be 19 MB. Every word occurs, so that the edge between two passes shows."""
    make, words, rows = Maker(0), 18_001, 8_300
    counts = ops.SparseCounts.from_matrix(np.arange(words) % 500 == np.arange(500)[:, None])
    batch = counts.batch(torch.arange(rows) % 500, make.uniform(words), False)
    arguments = (batch, make.normal(rows, 2), make.normal(words, 2))
    emulated.largest_scratch.value = 0
    actual = emulated.run("sparse_linear_backward", flat(arguments))[-1]
    assert_close(actual, tensors_after(sparse.sparse_linear_backward, arguments, "torch")[-1])
    assert 0 < emulated.largest_scratch.value < 17e6


def test_words_out_of_order_are_refused(emulated):
    batch = ops.SparseCounts.from_matrix(np.ones((1, 3))).batch(torch.tensor([0]), torch.ones(3), False)
    arguments = (batch._replace(indices=batch.indices.flip(0)), torch.ones(1, 2), torch.ones(3, 2))
    with pytest.raises(RuntimeError, match="assertion"):
        emulated.run("sparse_linear_backward", flat(arguments))


def test_a_steps_precision_belongs_to_its_thread(emulated):
    def is_exact():
        number = torch.tensor([[1 + 2.0**-20]])
        return torch.equal(emulated.run("matmul", [number, torch.ones(1, 1), unwritten(1, 1), False])[2], number)

    torchs = torch.backends.cuda.matmul.fp32_precision
    with gpu.step_precision(), ThreadPoolExecutor(1) as other:
        assert not is_exact()
        assert other.submit(is_exact).result()
        assert torch.backends.cuda.matmul.fp32_precision == torchs
    assert is_exact()


class EveryCallChecked(TorchDispatchMode):
    """Compares each new shape of each operator with the emulated kernel, on the arguments of a real fit."""

    def __init__(self, emulated):
        super().__init__()
        self.emulated, self.seen = emulated, set()

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        name = function.overloadpacket.__name__
        if function.namespace != "octis_atm":
            return function(*arguments, **options or {})
        call = name, *(tensor.shape for tensor in tensors(arguments))
        if call in self.seen:
            return function(*arguments)
        self.seen.add(call)
        results = self.emulated.run(name, [value.detach() if torch.is_tensor(value) else value for value in arguments])
        function(*arguments)
        for pair in zip(tensors(results), tensors(arguments), strict=True):
            assert_close(*pair)


@pytest.mark.filterwarnings("ignore::octis_atm.TrainingWarning")
@pytest.mark.parametrize(("kind", "its_own"), [("atm", "critic_head"), ("etm", "mixture_likelihood_backward")])
def test_the_calls_of_a_fit(emulated, threads, kind, its_own):
    threads(1)
    with EveryCallChecked(emulated) as checked:
        getattr(octis_atm, kind.upper())(num_topics=4, seed=0, **QUICK[kind]).fit(planted()[0])
    assert its_own in {call[0] for call in checked.seen}
