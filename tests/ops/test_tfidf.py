"""The public operators."""

import numpy as np
import pytest
import torch
from corpora import python

from octis_atm import ops

COUNTS = np.array([[1, 2, 0, 0, 1], [3, 0, 0, 0, 0], [1, 0, 4, 0, 1], [2, 1, 1, 0, 0]])


def by_the_paper(counts):
    holders = (counts > 0).sum(axis=0)
    weights = counts / counts.sum(axis=1, keepdims=True) * np.log(len(counts) / np.maximum(holders, 1))
    totals = weights.sum(axis=1, keepdims=True)
    return torch.tensor(weights / np.where(totals > 0, totals, 1), dtype=torch.float32)


def test_batch_is_the_papers_tfidf(kernels, device):
    counts, rows = ops.SparseCounts.from_matrix(COUNTS, device), torch.tensor([3, 1, 0, 3], device=device)
    batch = ops.tfidf_batch(counts, counts.idf(), rows).cpu()
    torch.testing.assert_close(batch, by_the_paper(COUNTS)[rows.cpu()])
    assert not batch[1].any(), "its only word is in every document"
    assert ops.tfidf_batch(counts, counts.idf(), rows[:0]).shape == (0, 5)


def test_interpolation_and_its_gradients(kernels, device):
    counts, rows = ops.SparseCounts.from_matrix(COUNTS, device), torch.tensor([2, 0], device=device)
    fake, epsilon = (torch.rand(shape, device=device, requires_grad=True) for shape in [(2, 5), (2,)])
    real, between = ops.tfidf_interpolate(counts, counts.idf(), rows, fake, epsilon)
    expected = epsilon[:, None] * real + (1 - epsilon[:, None]) * fake
    torch.testing.assert_close(real.cpu(), by_the_paper(COUNTS)[[2, 0]])
    torch.testing.assert_close(between, expected)
    torch.testing.assert_close(*(torch.autograd.grad(x.square().sum(), [fake, epsilon]) for x in (between, expected)))


def test_opcheck():
    counts = ops.SparseCounts.from_matrix(COUNTS)
    arguments = (*counts[:3], counts.idf(), torch.tensor([2, 0]))
    torch.library.opcheck(torch.ops.octis_atm.tfidf_batch, arguments)
    mixing = torch.rand(2, 5, requires_grad=True), torch.rand(2, requires_grad=True)
    torch.library.opcheck(torch.ops.octis_atm.tfidf_interpolate, arguments + mixing)


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("rows", lambda t: t + 2),
        ("rows", lambda t: t - 1),
        ("rows", lambda t: t + 2**40),
        ("rows", torch.Tensor.float),
        ("rows", lambda t: t[None]),
        ("rows", lambda t: t.to("meta")),
        ("indices", lambda t: t + 3),
        ("indices", lambda t: t - 1),
        ("indptr", lambda t: t * 9),
        ("indptr", lambda t: t.flip(0)),
        ("counts", lambda t: t[:2]),
        ("idf", lambda t: t[:4]),
        ("idf", torch.Tensor.double),
        ("fake", lambda t: t[:1]),
        ("fake", torch.Tensor.half),
        ("fake", lambda t: t.to("meta")),
        ("epsilon", lambda t: t[:, None]),
    ],
)
def test_bad_arguments_raise(kernels, name, spoil):
    counts = ops.SparseCounts.from_matrix(COUNTS)
    rest = {"idf": counts.idf(), "rows": torch.tensor([2, 0]), "fake": torch.rand(2, 5), "epsilon": torch.rand(2)}
    if name in rest:
        rest[name] = spoil(rest[name])
    else:
        counts = counts._replace(**{name: spoil(getattr(counts, name))})
    with pytest.raises((RuntimeError, IndexError)):
        ops.tfidf_interpolate(counts, **rest)


def test_choosing_kernels(monkeypatch):
    with pytest.raises(ValueError, match="no kernels named 'sse9'"):
        ops.select_kernels("sse9")
    monkeypatch.setenv("OCTIS_ATM_KERNELS", "baseline")
    assert python("from octis_atm import ops; print(ops.active_kernels())").stdout == "baseline\n"
