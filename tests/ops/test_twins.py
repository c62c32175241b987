"""What the twins need to be of use on a GPU: no waiting for the host, no needless sort, and little memory."""

import numpy as np
import pytest
import torch
from operator_cases import CASES, Maker, assert_close, every_operator, moved_to, tensors_after, unwritten
from torch.utils._python_dispatch import TorchDispatchMode

from octis_atm import ops
from octis_atm.ops import sparse
from octis_atm.ops.batch import LONGEST_ROWS

TRANSPOSED = [sparse.sparse_linear_backward, sparse.sparse_linear_adam, sparse.mixture_likelihood_backward]
every_sparse_operator = pytest.mark.parametrize("operator", [c for c in CASES if c.__module__ == sparse.__name__])


class Calls(TorchDispatchMode):
    """The names of the torch operators that run, and the size of their largest result."""

    def __init__(self):
        super().__init__()
        self.names, self.largest = set(), 0

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        result = function(*arguments, **options or {})
        self.names.add(function.overloadpacket.__name__)
        self.largest = max(self.largest, result.numel() if torch.is_tensor(result) else 0)
        return result


@every_operator
def test_no_twin_reads_a_value_on_the_host(operator):
    """Tensors on the meta device have no values to read."""
    arguments = moved_to("meta", CASES[operator](Maker(0), 97, 5, 17))
    if operator.__module__ == sparse.__name__:
        counts = ops.SparseCounts.from_matrix(np.eye(9, 97), "meta").raised(0.5)
        arguments[0] = counts.batch(arguments[0].rows, arguments[0].word_weights, True)
    operator(*arguments)


@every_sparse_operator
@pytest.mark.parametrize("seed", range(8))
def test_padding_changes_nothing(operator, seed):
    exact, padded = (CASES[operator](Maker(seed), 97, 5 * seed, 17) for _ in range(2))
    batch = padded[0]
    LONGEST_ROWS[batch.indptr] = longest = int(batch.indptr.diff().max())
    assert len(batch.entries().words) == longest * len(batch.rows)
    for pair in zip(tensors_after(operator, padded, "torch"), tensors_after(operator, exact, "torch"), strict=True):
        assert_close(*pair)


def test_one_long_document_does_not_pad_a_large_batch():
    counts = ops.SparseCounts.from_matrix(np.vstack([np.eye(1, 5000), np.ones(5000)]))
    LONGEST_ROWS[counts.indptr] = 5000
    assert len(counts.batch(torch.zeros(1000, dtype=torch.int64), torch.ones(5000), False).entries().words) == 1000


def test_padding_never_cuts_a_row_short():
    batch = ops.SparseCounts.from_matrix(np.ones((1, 3))).batch(torch.tensor([0]), torch.ones(3), False)
    LONGEST_ROWS[batch.indptr] = 2
    with pytest.raises(RuntimeError, match="indptr was changed"):
        batch.entries()


@every_sparse_operator
def test_only_a_transposed_product_sorts(operator):
    arguments = CASES[operator](Maker(0), 97, 5, 17)
    with Calls() as calls:
        tensors_after(operator, arguments, "torch")
    assert bool(calls.names & {"sort", "index_put_"}) == (operator in TRANSPOSED)


def test_the_likelihood_makes_no_array_of_entries_by_topics():
    make, rows, words, topics = Maker(0), 400, 500, 200
    batch = ops.SparseCounts.from_matrix(np.ones((rows, words))).batch(torch.arange(rows), torch.ones(words), False)
    theta, table, likelihood = make.uniform(rows, topics), make.uniform(words, topics), unwritten(rows)
    with ops.using_kernels("torch"), Calls() as calls:
        sparse.mixture_likelihood(batch, theta, table, likelihood, unwritten(rows, topics))
    assert calls.largest < rows * words * topics / 2
    assert_close(likelihood, (theta @ table.T).log().sum(1))
