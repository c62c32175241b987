"""A count matrix on a device, and batches of its rows."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from octis_atm.counts import as_counts, in_pieces

# The host cannot learn a batch's number of entries from a GPU without waiting for it. So a matrix that was sent
# there leaves the length of its longest row here, under its indptr, and the twins pad every row to that.
LONGEST_ROWS = WeakIdKeyDictionary()
_MOST_PADDED_ENTRIES = 1 << 20  # beyond this, padding would cost more than the wait


class Entries(NamedTuple):
    """A batch's entries, in the order of its rows."""

    places: Tensor  # in the batch
    words: Tensor
    values: Tensor  # zero for padding
    is_real: Tensor  # and not padding
    offsets: Tensor  # where each row starts, and where the last ends

    def row_sums(self, values: Tensor) -> Tensor:
        """In an order that repeats, which index_add_'s on a GPU does not."""
        return torch.segment_reduce(values, "sum", offsets=self.offsets, unsafe=True)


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

    def entries(self) -> Entries:
        wanted = [torch.int64, torch.int32, torch.float32, torch.float32, torch.int64]
        for name, tensor, dtype in zip(self._fields, self[:5], wanted, strict=False):
            if tensor.dtype != dtype or tensor.dim() != 1:
                raise RuntimeError(f"{name} must be a vector of {dtype}")
        if len(self.counts) != len(self.indices):
            raise RuntimeError("counts and indices must have one shape")
        starts = self.indptr[:-1].index_select(0, self.rows)
        lengths = self.indptr[1:].index_select(0, self.rows) - starts
        widths, size = self._padded(lengths)
        offsets = torch.cat([widths.new_zeros(1), widths.cumsum(0)])
        places, numbers = torch.repeat_interleave(widths, output_size=size), torch.arange(size, device=widths.device)
        within = numbers - offsets[places]
        is_real = within < lengths[places]
        at = (starts[places] + within) * is_real
        # Padding is spread over the words, so that no word's sum grows long.
        words = torch.where(is_real, self.indices.index_select(0, at), numbers % max(1, len(self.word_weights)))
        values = torch.where(is_real, self.counts[at] * self.word_weights.index_select(0, words), 0.0)
        entries = Entries(places, words, values, is_real, offsets)
        if self.normalize:
            totals = entries.row_sums(values)
            values *= torch.where(totals > 0, 1 / totals, 0.0)[places]
        return entries

    def _padded(self, lengths: Tensor) -> tuple[Tensor, int]:
        """The rows' lengths with any padding, and their total."""
        longest = LONGEST_ROWS.get(self.indptr)
        if longest is None or longest * len(lengths) > _MOST_PADDED_ENTRIES:
            return lengths, int(lengths.sum())
        torch._assert_async((lengths <= longest).all(), "indptr was changed after from_matrix")
        return torch.full_like(lengths, longest), longest * len(lengths)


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
        if not indptr.is_cpu:
            LONGEST_ROWS[indptr] = int(np.diff(csr.indptr).max(initial=0))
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
        if not self.counts.is_cpu:
            return self._replace(counts=self.counts**power)
        # torch's pow rounds the end of each thread's share differently, and numpy's has no threads.
        counts, raised = self.counts.numpy(), np.empty(len(self.counts), np.float32)
        for piece in in_pieces(len(counts)):
            raised[piece] = counts[piece] ** np.float32(power)
        return self._replace(counts=torch.from_numpy(raised))

    def batch(self, rows: Tensor, word_weights: Tensor, normalize: bool) -> Batch:
        return Batch(self.indptr, self.indices, self.counts, word_weights, rows, normalize)
