"""Builds the CUDA kernels' own source for the CPU, against the emulation in cuda/."""

import ctypes
import os
import shlex
import subprocess
import sys
import weakref
from pathlib import Path

import pytest
import torch
from torch.utils.cpp_extension import include_paths, library_paths

from octis_atm.ops import gpu

HERE = Path(__file__).parent
SOURCES = HERE.parents[1] / "csrc"
# The operators become torch.ops.emulated. A fortified longjmp would refuse to change stacks.
FLAGS = "-std=c++20 -shared -fPIC -Doctis_atm=emulated -Doctis_atm_cuda=emulated_cuda -U_FORTIFY_SOURCE"


def compile_library(path, *arguments):
    command = [*shlex.split(f"{os.environ.get('CXX', 'c++')} {FLAGS}"), f"-I{SOURCES}", "-o", path, *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return path


class EmulatedGpu:
    def __init__(self, folder):
        emulation = [f"-I{HERE / 'cuda'}", *sorted(HERE.glob("cuda/*.cpp"))]
        kernels = compile_library(folder / "kernels.so", "-O2", *emulation, "-xc++", SOURCES / "cuda/kernels.cu")
        with_torch = [*(f"-I{path}" for path in include_paths()), f"-L{library_paths()[0]}", "-ltorch_cpu"]
        operators = compile_library(folder / "operators.so", HERE / "operators.cpp", kernels, *with_torch)
        torch.ops.load_library(operators)
        self._library = ctypes.CDLL(operators)
        self._library.fenced_allocate.restype = ctypes.c_void_p
        self._library.fenced_allocate.argtypes = [ctypes.c_int64]
        self._library.fenced_free.argtypes = [ctypes.c_void_p, ctypes.c_int64, ctypes.c_bool]
        self.backwards = ctypes.c_bool.in_dll(self._library, "backwards")
        self.largest_scratch = ctypes.c_int64.in_dll(self._library, "largest_scratch")

    def fenced(self, tensor):
        """A copy with the same strides, beside memory that may not be touched."""
        if tensor.numel() == 0:
            return tensor
        last = sum((size - 1) * stride for size, stride in zip(tensor.shape, tensor.stride(), strict=True))
        size = (last + 1) * tensor.element_size()
        address = self._library.fenced_allocate(size)
        memory = (ctypes.c_char * size).from_address(address)
        weakref.finalize(memory, self._library.fenced_free, address, size, self.backwards.value)
        return torch.frombuffer(memory, dtype=tensor.dtype).as_strided(tensor.shape, tensor.stride()).copy_(tensor)

    def run(self, name, arguments, backwards=False):
        """The arguments after the kernel has run on copies of them."""
        self.backwards.value = backwards
        copies = [self.fenced(value) if torch.is_tensor(value) else value for value in arguments]
        getattr(torch.ops.emulated, name)(*copies)
        return copies


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("the emulation of CUDA needs Linux")
    return EmulatedGpu(tmp_path_factory.mktemp("emulation"))


@pytest.fixture
def emulated(built, monkeypatch):
    """The package's own choice of precision reaches the emulated kernels."""
    monkeypatch.setattr(torch.ops, "octis_atm_cuda", torch.ops.emulated_cuda, raising=False)
    monkeypatch.setattr(gpu, "_active", "tf32")
    return built
