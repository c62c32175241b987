"""Count matrices: documents × words, CSR, float32, with sorted indices and no stored zeros."""

import hashlib
import sys
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from octis_atm.errors import InputError

Counts: TypeAlias = sparse.csr_matrix

# Keeps a document's total, and every gradient that scales with it, well inside float32.
LARGEST_COUNT = 1e12
_ENTRIES_AT_ONCE = 1 << 22


def in_pieces(size: int, longest: int = sys.maxsize) -> list[slice]:
    """Work on a whole corpus's entries at once would copy them all, and be deaf to Ctrl-C."""
    length = min(longest, _ENTRIES_AT_ONCE)
    return [slice(start, start + length) for start in range(0, size, length)]


def as_counts(matrix: Any) -> Counts:
    """Check a sparse or dense matrix and bring it to the standard form, copying only if needed."""
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError("a count matrix must be two-dimensional and numeric")
    if matrix.shape[1] >= 2**31 - 3:
        raise InputError("a count matrix must have fewer than 2^31 columns")
    counts = sparse.csr_matrix(matrix, dtype=np.float32)
    try:
        counts.check_format()
    except ValueError as error:
        raise InputError(f"the count matrix is malformed: {error}") from error
    if not (counts.data.min(initial=0) >= 0 and counts.data.max(initial=0) <= LARGEST_COUNT):
        raise InputError(f"counts must be numbers from 0 to {LARGEST_COUNT:.0e}: none negative, infinite or NaN")
    if not (counts.has_canonical_format and counts.data.all()):
        counts = counts.copy()
        counts.sum_duplicates()
        counts.eliminate_zeros()
    return counts


def document_frequencies(counts: Counts) -> np.ndarray:
    return column_totals(counts, once_a_document=True)


def row_totals(counts: Counts) -> np.ndarray:
    totals = np.zeros(counts.shape[0])
    for part in in_pieces(counts.nnz):
        starts = np.clip(counts.indptr, part.start, min(part.stop, counts.nnz)) - part.start
        rows = np.flatnonzero(np.diff(starts))
        totals[rows] += np.add.reduceat(counts.data[part], starts[rows], dtype=np.float64)
    return totals


def column_totals(counts: Counts, once_a_document: bool = False) -> np.ndarray:
    totals = np.zeros(counts.shape[1])
    # bincount copies its input to wider types, which is quick while the copy stays in the cache.
    for part in in_pieces(counts.nnz, max(1 << 16, 4 * len(totals))):
        totals += np.bincount(counts.indices[part], None if once_a_document else counts.data[part], len(totals))
    return totals


def without_empty_rows(counts: Counts) -> Counts:
    """It shares the entries with `counts`."""
    indptr = np.unique(counts.indptr)
    return sparse.csr_matrix((counts.data, counts.indices, indptr), shape=(len(indptr) - 1, counts.shape[1]))


def fingerprint(*parts: np.ndarray | str) -> str:
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode() if isinstance(part, str) else np.ascontiguousarray(part).reshape(-1).view(np.uint8)
        digest.update(len(data).to_bytes(8, "little"))
        digest.update(data)  # type: ignore[arg-type]
    return digest.hexdigest()
