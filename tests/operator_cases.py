"""Random arguments for every operator, given the numbers of words, rows and columns."""

import numpy as np
import pytest
import torch

from octis_atm import ops
from octis_atm.ops import dense, draws, layers, sparse
from octis_atm.ops.batch import Batch

# Words, rows and width, on each side of a warp (32), a tile (64), a block (128) and a round of masks (1,024).
EDGE_SHAPES = [
    *[(1, 1, 1), (2, 1, 5), (1, 7, 2), (97, 5, 17), (64, 32, 64), (65, 33, 31), (130, 67, 131), (127, 129, 33)],
    *[(33, 1061, 3), (30, 2100, 9), (2311, 3, 33), (1025, 9, 260), (2312, 15, 7), (3, 140, 1)],
]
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
    layers.normalized_layer: lambda r, v, m, h: (
        *(r.normal(m, h), r.strided(h), r.strided(h), r.strided(h), 0.2, 0.1, 0.01, r.normal(h), r.uniform(h)),
        *(unwritten(h), unwritten(m, h), unwritten(m, h)),
    ),
    layers.normalized_layer_backward: lambda r, v, m, h: (
        *(r.strided(m, h), r.strided(m, h), r.uniform(h), r.strided(h), 0.2, r.normal(m, h)),
        *(unwritten(h), unwritten(h), unwritten(h)),
    ),
    layers.generator_loss: lambda r, v, m, h: (
        *(r.strided(m, h), r.strided(h), r.strided(h), 0.2, unwritten(m, h), unwritten(1)),
    ),
    layers.copy: lambda r, v, m, h: (r.strided(m, h), unwritten(m, h)),
    layers.count_step: lambda r, v, m, h: (torch.tensor([v, 0.7]),),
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


def tensors(arguments):
    return [argument for argument in arguments if torch.is_tensor(argument)]


def moved_to(device, arguments):
    """Copies, with the same strides."""

    def moved(value):
        if isinstance(value, Batch):
            return Batch(*map(moved, value))
        if not torch.is_tensor(value):
            return value
        return torch.empty_strided(value.shape, value.stride(), dtype=value.dtype, device=device).copy_(value)

    return list(map(moved, arguments))


def tensors_after(operator, arguments, kernels):
    with ops.using_kernels(kernels):
        operator(*arguments)
    return tensors(arguments)


def assert_close(actual, expected):
    scale = float(expected.abs().max()) if expected.numel() else 0
    torch.testing.assert_close(actual, expected, rtol=1e-4, atol=2e-5 * scale + 1e-6)


def with_tf32_operands(operator, arguments):
    """The arguments, with those of any product rounded to 10 bits."""
    if operator not in (dense.matmul, dense.word_softmax):
        return arguments
    rounded = [((operand.view(torch.int32) + 0x1000) & ~0x1FFF).view(torch.float32) for operand in arguments[:2]]
    return (*rounded, *arguments[2:])
