"""The compiled operators, on torch tensors. See docs/operators.md."""

from octis_atm.ops.backend import active_kernels, available_kernels, select_kernels, using_kernels
from octis_atm.ops.batch import SparseCounts
from octis_atm.ops.gpu import active_gpu_kernels, select_gpu_kernels, using_gpu_kernels
from octis_atm.ops.tfidf import tfidf_batch, tfidf_interpolate

__all__ = [
    "SparseCounts",
    "active_gpu_kernels",
    "active_kernels",
    "available_kernels",
    "select_gpu_kernels",
    "select_kernels",
    "tfidf_batch",
    "tfidf_interpolate",
    "using_gpu_kernels",
    "using_kernels",
]
