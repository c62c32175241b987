"""A count matrix on a device, and batches of its rows."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from octis_atm.counts import as_counts, in_pieces


class Batch(NamedTuple):
    """Chosen rows of a CSR matrix.

    An entry's value is count × word weight, divided by the row's total if `normalize` is set. A row
    whose total is zero stays zero.
    """

    indptr: Tensor
    indices: Tensor
    counts: Tensor
    word_weights: Tensor
    rows: Tensor
    normalize: bool

    def entries(self) -> tuple[Tensor, Tensor, Tensor]:
        """Each entry's place in the batch, word and value."""
        wanted = [torch.int64, torch.int32, torch.float32, torch.float32, torch.int64]
        for name, tensor, dtype in zip(self._fields, self[:5], wanted, strict=False):
            if tensor.dtype != dtype or tensor.dim() != 1:
                raise RuntimeError(f"{name} must be a vector of {dtype}")
        if len(self.counts) != len(self.indices):
            raise RuntimeError("counts and indices must have one shape")
        starts = self.indptr[:-1].index_select(0, self.rows)
        lengths = self.indptr[1:].index_select(0, self.rows) - starts
        places = torch.repeat_interleave(lengths)
        at = torch.arange(len(places), device=places.device) + (starts + lengths - lengths.cumsum(0))[places]
        words = self.indices.index_select(0, at).long()
        values = self.counts[at] * self.word_weights.index_select(0, words)
        if self.normalize:
            totals = sum_into(len(self.rows), places, values)
            values = values * torch.where(totals > 0, 1 / totals, 0.0)[places]
        return places, words, values


def sum_into(size: int, targets: Tensor, values: Tensor) -> Tensor:
    """out[targets[i]] += values[i], in an order that repeats, which index_add_'s on a GPU does not."""
    out = values.new_zeros(size, *values.shape[1:])
    return out.index_add_(0, targets, values) if values.is_cpu else out.index_put_((targets,), values, True)


class SparseCounts(NamedTuple):
    """A (documents, words) count matrix in CSR form."""

    indptr: Tensor  # int64, (documents + 1,)
    indices: Tensor  # int32, (entries,)
    counts: Tensor  # float32, (entries,)
    num_words: int

    @classmethod
    def from_matrix(cls, matrix: Any, device: torch.device | str = "cpu") -> "SparseCounts":
        """From a scipy sparse matrix or a numpy array."""
        csr = as_counts(matrix)
        arrays = (csr.indptr, np.int64), (csr.indices, np.int32), (csr.data, np.float32)
        indptr, indices, counts = (
            torch.from_numpy(np.require(array, dtype, "W")).to(device) for array, dtype in arrays
        )
        return cls(indptr, indices, counts, csr.shape[1])

    @property
    def num_documents(self) -> int:
        return len(self.indptr) - 1

    def holders(self) -> Tensor:
        """For each word, the documents that hold it."""
        return torch.bincount(self.indices, minlength=self.num_words)

    def idf(self) -> Tensor:
        """ln(documents / documents that hold the word), and 0 for a word that none holds."""
        holders = self.holders().double()
        return torch.where(holders > 0, torch.log(self.num_documents / holders), 0.0).float()

    def raised(self, power: float) -> "SparseCounts":
        """Each count to this power."""
        if power == 1:
            return self
        # torch's pow rounds the end of each thread's share differently, and numpy's has no threads.
        counts, raised = self.counts.cpu().numpy(), np.empty(len(self.counts), np.float32)
        for piece in in_pieces(len(counts)):
            raised[piece] = counts[piece] ** np.float32(power)
        return self._replace(counts=torch.from_numpy(raised).to(self.counts.device))

    def batch(self, rows: Tensor, word_weights: Tensor, normalize: bool) -> Batch:
        return Batch(self.indptr, self.indices, self.counts, word_weights, rows, normalize)
