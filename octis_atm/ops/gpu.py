"""Chooses between the CUDA kernels and the PyTorch twins on a GPU."""

import ctypes
import importlib.util
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from octis_atm.errors import InputError

TWINS = "torch"
CHOICES = (TWINS, "tf32", "float32")
ENVIRONMENT_VARIABLE = "OCTIS_ATM_GPU_KERNELS"
_HOW_TO_BUILD = "reinstall octis_atm with nvcc on the PATH"

_active = TWINS  # until the kernels have passed their tests on a GPU


def library() -> str | None:
    spec = importlib.util.find_spec("octis_atm._cuda")
    return spec.origin if spec else None


def active_gpu_kernels() -> str:
    """The GPU path in use."""
    return _active


def select_gpu_kernels(name: str) -> None:
    """For the whole process: the twins ("torch"), or the CUDA kernels with "tf32" or "float32" products."""
    global _active
    if name not in CHOICES:
        raise InputError(f"no GPU kernels named {name!r}; choose from {', '.join(CHOICES)}")
    if name != TWINS:
        if not torch.version.cuda:
            raise InputError(f"the CUDA kernels need a CUDA build of torch, and this is {torch.__version__}")
        if not library():
            raise InputError(f"the CUDA kernels were not built; {_HOW_TO_BUILD}")
        # The library is linked to no CUDA torch, so that it can be built beside any.
        ctypes.CDLL(str(Path(torch.__file__).with_name("lib") / "libtorch_cuda.so"), ctypes.RTLD_GLOBAL)
        torch.ops.load_library(library())
    _active = name


@contextmanager
def using_gpu_kernels(name: str) -> Iterator[None]:
    """Choose the GPU path for the length of a `with` block."""
    previous = _active
    select_gpu_kernels(name)
    try:
        yield
    finally:
        select_gpu_kernels(previous)


@contextmanager
def step_precision() -> Iterator[None]:
    """Lets the kernels round this thread's products to TF32, if that was chosen. Elsewhere they are float32."""
    if _active != "tf32":
        yield
        return
    previous = torch.ops.octis_atm_cuda.allow_tf32(True)
    try:
        with torch.autograd.set_multithreading_enabled(False):  # or a backward pass would run on another thread
            yield
    finally:
        torch.ops.octis_atm_cuda.allow_tf32(previous)


def describe_gpu_path() -> str:
    if _active != TWINS:
        return f"CUDA kernels ({_active})"
    first = "" if library() else f"{_HOW_TO_BUILD} and "
    return f"PyTorch twins; for the CUDA kernels, which are untested, {first}set {ENVIRONMENT_VARIABLE}=tf32"


if os.environ.get(ENVIRONMENT_VARIABLE):
    select_gpu_kernels(os.environ[ENVIRONMENT_VARIABLE])
