"""Every kernel against its twin, over shapes, strides, empty rows and extreme values."""

import numpy as np
import pytest
import torch
from corpora import needs_gpu_kernels
from hypothesis import given
from hypothesis import strategies as st

from octis_atm import ops
from octis_atm.ops import dense, draws, sparse
from octis_atm.ops.batch import Batch

COMPILED = ops.available_kernels()[1:]
SMALL = st.sampled_from([1, 2, 3, 5, 7, 15, 16, 17, 33, 64, 67, 100, 131])
WORDS = st.sampled_from([1, 2, 95, 97, 300, 1025, 2311])
SEEDS = st.integers(0, 2**16)
ADAM = (0.01, 0.5, 0.99, 1e-6, 0.01, 2.0)


class Maker:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def normal(self, *shape):
        return torch.from_numpy(self.rng.standard_normal(shape, dtype=np.float32))

    def uniform(self, *shape):
        return torch.from_numpy(self.rng.random(shape, dtype=np.float32))

    def strided(self, *shape):
        """An input that is contiguous, transposed or a slice."""
        kind = self.rng.integers(3)
        if kind == 1 and len(shape) == 2:
            return self.normal(*shape[::-1]).T
        return self.normal(*shape[:-1], 2 * shape[-1])[..., ::2] if kind == 2 else self.normal(*shape)

    def batch(self, size, words):
        counts = self.rng.poisson(self.rng.choice([0.02, 0.3]), (9, words))
        counts[self.rng.random(9) < 0.2] = 0
        weights = self.uniform(words) * (self.uniform(words) > 0.2)
        rows = torch.from_numpy(self.rng.integers(9, size=size))
        return ops.SparseCounts.from_matrix(counts).batch(rows, weights, bool(self.rng.integers(2)))

    def key(self):
        return torch.from_numpy(self.rng.integers([2**63, 10**7])), int(self.rng.integers(9))

    def moments(self, *shape):
        return self.normal(*shape), self.normal(*shape), self.uniform(*shape) + 0.01, torch.tensor([3.0, 0.7])


def unwritten(*shape):
    return torch.full(shape, torch.nan)


def distributions(make, words, count):
    return make.normal(words, count).softmax(0)


CASES = {
    dense.matmul: lambda r, v, m, h: (r.strided(v, m), r.strided(m, h), r.normal(v, h), bool(v % 2)),
    dense.word_softmax: lambda r, v, m, h: (r.strided(m, h), r.strided(v, h) / h, r.strided(v), unwritten(v, m)),
    dense.word_softmax_backward: lambda r, v, m, h: (distributions(r, v, m), r.normal(v, m), unwritten(v)),
    dense.critic_head: lambda r, v, m, h: (
        *(r.strided(v, h), r.strided(m, h), r.strided(h), r.strided(h), (w := r.normal(h + 9, h) / h).T @ w),
        *(r.uniform(m), 0.2, 10.0, unwritten(v, h), unwritten(m, h), unwritten(h, h)),
        *(unwritten(h), unwritten(h), unwritten(2)),
    ),
    dense.adam: lambda r, v, m, h: (r.strided(v * m), *r.moments(v * m), *ADAM),
    sparse.tfidf_batch_into: lambda r, v, m, h: (r.batch(m, v), unwritten(m, v)),
    sparse.tfidf_interpolate_into: lambda r, v, m, h: (
        *(r.batch(m, v), r.strided(m, v), r.uniform(m), unwritten(m, v), unwritten(m, v)),
    ),
    sparse.sparse_linear: lambda r, v, m, h: (r.batch(m, v), r.strided(v, h), unwritten(m, h)),
    sparse.sparse_linear_backward: lambda r, v, m, h: (r.batch(m, v), r.strided(m, h), r.normal(v, h)),
    sparse.sparse_linear_adam: lambda r, v, m, h: (r.batch(m, v), r.strided(m, h), *r.moments(v, h), *ADAM),
    sparse.mixture_likelihood: lambda r, v, m, h: (
        *(r.batch(m, v), r.normal(m, h).softmax(1), distributions(r, v + 1, h)[1:], unwritten(m), unwritten(m, h)),
    ),
    sparse.mixture_likelihood_backward: lambda r, v, m, h: (
        *(r.batch(m, v), r.normal(m, h).softmax(1), distributions(r, v, h), r.strided(m), unwritten(v, h)),
    ),
    draws.draw_uniform: lambda r, v, m, h: (*r.key(), unwritten(v * m)),
    draws.draw_normal: lambda r, v, m, h: (*r.key(), unwritten(v * m)),
    draws.draw_choices: lambda r, v, m, h: (
        *r.key(),
        (r.uniform(v) + 0.1).double().cumsum(0),
        torch.full((m * h,), -1),
    ),
    draws.draw_dirichlet: lambda r, v, m, h: (*r.key(), 0.1 * (1 + v % 20), bool(v % 2), unwritten(m, h)),
}
every_operator = pytest.mark.parametrize("operator", CASES, ids=lambda operator: operator.__name__)


def flat(arguments):
    return [*arguments[0], *arguments[1:]] if isinstance(arguments[0], Batch) else list(arguments)


def tensors_after(operator, arguments, kernels):
    with ops.using_kernels(kernels):
        operator(*arguments)
    return [argument for argument in arguments if isinstance(argument, torch.Tensor)]


def assert_close(actual, expected):
    scale = float(expected.abs().max()) if expected.numel() else 0
    torch.testing.assert_close(actual, expected, rtol=1e-4, atol=2e-5 * scale + 1e-6)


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


def on_gpu(argument):
    if isinstance(argument, Batch):
        return Batch(*map(on_gpu, argument))
    if not torch.is_tensor(argument):
        return argument
    return torch.empty_strided(argument.shape, argument.stride(), dtype=argument.dtype, device="cuda").copy_(argument)


@needs_gpu_kernels
@every_operator
@given(seed=SEEDS, words=WORDS, rows=SMALL | st.just(1061), width=SMALL)
def test_cuda_kernel_equals_twin(operator, seed, words, rows, width):
    arguments = CASES[operator](Maker(seed), words, rows, width)
    with ops.using_gpu_kernels("float32"):
        actual, again = (tensors_after(operator, list(map(on_gpu, arguments)), "torch") for _ in range(2))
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


def of_another_type(tensor):
    return tensor.float() if tensor.dtype == torch.float64 else tensor.double()


@every_operator
@pytest.mark.parametrize("spoil", [of_another_type, torch.Tensor.half, lambda t: t[None], lambda t: t.to("meta")])
def test_a_wrong_tensor_anywhere_raises(operator, spoil):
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
