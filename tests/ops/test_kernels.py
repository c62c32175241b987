"""Every kernel against its twin, over shapes, strides, empty rows and extreme values."""

import pytest
import torch
from corpora import needs_gpu_kernels
from hypothesis import given
from hypothesis import strategies as st
from operator_cases import CASES, Maker, assert_close, every_operator, flat, moved_to, tensors_after, unwritten

from octis_atm import ops
from octis_atm.ops import dense, draws, layers

COMPILED = ops.available_kernels()[1:]
SMALL = st.sampled_from([1, 2, 3, 5, 7, 15, 16, 17, 33, 64, 67, 100, 131])
WORDS = st.sampled_from([1, 2, 95, 97, 300, 1025, 2311])
SEEDS = st.integers(0, 2**16)


def compiled(operator):
    return getattr(torch.ops.octis_atm, operator.__name__).default


@every_operator
@given(seed=SEEDS, words=WORDS, rows=SMALL, width=SMALL)
def test_kernel_equals_twin(operator, seed, words, rows, width):
    expected = tensors_after(operator, CASES[operator](Maker(seed), words, rows, width), "torch")
    for kernels in COMPILED:
        actual = tensors_after(operator, CASES[operator](Maker(seed), words, rows, width), kernels)
        for pair in zip(actual, expected, strict=True):
            assert_close(*pair)


@needs_gpu_kernels
@every_operator
@given(seed=SEEDS, words=WORDS, rows=SMALL | st.just(1061), width=SMALL)
def test_cuda_kernel_equals_twin(operator, seed, words, rows, width):
    arguments = CASES[operator](Maker(seed), words, rows, width)
    with ops.using_gpu_kernels("float32"):
        actual, again = (tensors_after(operator, moved_to("cuda", arguments), "torch") for _ in range(2))
    for first, second, expected in zip(actual, again, tensors_after(operator, arguments, "torch"), strict=True):
        assert_close(first.cpu(), expected)
        assert torch.equal(first, second)


@given(seed=SEEDS, words=WORDS, rows=SMALL, width=SMALL)
def test_sums_over_the_vocabulary(kernels, seed, words, rows, width):
    a, b = Maker(seed).strided(words, rows), Maker(seed + 1).strided(words, width)
    assert_close(dense.product(a.T, b), a.T @ b)
    assert_close(dense.product(b.T, b), b.T @ b)
    out = torch.ones(width, width)
    dense.matmul(b.T, b, out, True)
    assert_close(out, 1 + b.T @ b)


@pytest.mark.parametrize("shape", [(0, 3, 4), (3, 0, 4), (3, 4, 0), (0, 2000, 3)])
def test_products_of_nothing(kernels, shape):
    rows, depth, columns = shape
    assert torch.equal(dense.product(torch.ones(rows, depth), torch.ones(depth, columns)), torch.zeros(rows, columns))


@every_operator
def test_threads_do_not_change_a_bit(operator, threads):
    results = []
    for count in (1, 2, 5):
        threads(1)  # the inputs come from torch's softmax, which does depend on its threads
        arguments = CASES[operator](Maker(0), 2311, 131, 67)
        threads(count)
        results.append(tensors_after(operator, arguments, COMPILED[-1]))
    assert all(torch.equal(a, b) and torch.equal(a, c) for a, b, c in zip(*results, strict=True))


@every_operator
def test_opcheck(operator):
    arguments = flat(CASES[operator](Maker(1), 97, 5, 17))
    torch.library.opcheck(compiled(operator), [a.nan_to_num() if torch.is_tensor(a) else a for a in arguments])


def on_another_device(tensor):
    return tensor.to("meta")


def of_another_type(tensor):
    return tensor.float() if tensor.dtype == torch.float64 else tensor.double()


@every_operator
@pytest.mark.parametrize("spoil", [of_another_type, torch.Tensor.half, lambda t: t[None], on_another_device])
def test_a_wrong_tensor_anywhere_raises(operator, spoil):
    if (operator, spoil) == (layers.count_step, on_another_device):
        pytest.skip("a lone tensor may be on any device")
    arguments = flat(CASES[operator](Maker(2), 97, 5, 17))
    for place in (place for place, argument in enumerate(arguments) if torch.is_tensor(argument)):
        with pytest.raises(RuntimeError):
            compiled(operator)(*arguments[:place], spoil(arguments[place]), *arguments[place + 1 :])


@pytest.mark.parametrize("operator", [case for case in CASES if case.__module__ != draws.__name__])
def test_a_short_tensor_anywhere_raises(operator):
    arguments = flat(CASES[operator](Maker(2), 97, 5, 17))
    for place in (place for place, argument in enumerate(arguments) if torch.is_tensor(argument)):
        with pytest.raises(RuntimeError, match=r"shape|out of range|at least one"):
            compiled(operator)(*arguments[:place], arguments[place][:0], *arguments[place + 1 :])


@pytest.mark.parametrize("operator", [case for case in CASES if case is not draws.draw_choices])
@pytest.mark.parametrize("value", [torch.inf, torch.nan, 3e38, 1e-44])
def test_extreme_values_stay_in_bounds(operator, value, kernels):
    arguments = CASES[operator](Maker(3), 97, 5, 17)
    before = [
        tensor.clone() for tensor in flat(arguments) if torch.is_tensor(tensor) and not tensor.is_floating_point()
    ]
    for tensor in flat(arguments):
        if torch.is_tensor(tensor) and tensor.is_floating_point():
            tensor[::2] = value
    operator(*arguments)
    after = [tensor for tensor in flat(arguments) if torch.is_tensor(tensor) and not tensor.is_floating_point()]
    assert all(map(torch.equal, before, after))
    assert torch.tensor(1e-40) * 1 > 0, "the kernel left denormals flushed"


def test_softmax_of_far_apart_logits(kernels):
    bias = torch.linspace(-1e4, 1e4, 500)
    bias[:200] = -torch.inf
    out = unwritten(500, 3)
    dense.word_softmax(torch.zeros(3, 2), torch.zeros(500, 2), bias, out)
    assert_close(out, bias.softmax(0)[:, None].expand(500, 3))


def test_a_flat_critic_has_a_finite_gradient(kernels):
    arguments = list(CASES[dense.critic_head](Maker(0), 9, 5, 17))
    arguments[4] = torch.zeros(17, 17)
    dense.critic_head(*arguments)
    assert all(tensor.isfinite().all() for tensor in arguments[8:])
    assert arguments[-1][1] == 1


def test_adam_equals_torchs(kernels):
    make = Maker(0)
    ours, mean, square = make.normal(5000), torch.zeros(5000), torch.zeros(5000)
    theirs = ours.clone().requires_grad_()
    reference = torch.optim.AdamW([theirs], lr=0.01, betas=(0.5, 0.99), eps=1e-6, weight_decay=2.0)
    for step in range(1, 5):
        theirs.grad = make.normal(5000)
        dense.adam(theirs.grad, ours, mean, square, torch.tensor([step, 1.0]), 0.01, 0.5, 0.99, 1e-6, 0.0, 2.0)
        reference.step()
    torch.testing.assert_close(ours, theirs.detach())
