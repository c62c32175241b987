"""Builds the extension modules and, with nvcc, the CUDA library. The rest is in pyproject.toml."""

import os
import platform
import re
import shlex
import shutil
import subprocess
import sysconfig
from glob import glob
from pathlib import Path

import ninja
import pybind11
from setuptools import Extension, setup
from torch.utils.cpp_extension import BuildExtension, include_paths, library_paths

# The stable ABI of torch 2.10, so that one build loads under every later torch.
TORCH_TARGET = "-DTORCH_TARGET_VERSION=0x020a000000000000"
FLAGS = ["-O3", "-g0", "-std=c++20", "-fvisibility=hidden", "-fno-math-errno", "-ffp-contract=fast"]
SANITIZE = (
    ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-O1", "-g1"]
    if os.environ.get("OCTIS_ATM_SANITIZE")
    else []
)
INSTRUCTION_SETS: dict[str, list[str]] = {"baseline": []}
if platform.machine() == "x86_64":
    INSTRUCTION_SETS["avx2"] = ["-mavx2", "-mfma"]
    INSTRUCTION_SETS["avx512"] = ["-mavx512f", "-mfma", "-mprefer-vector-width=512"]
KERNELS = {"octis_atm._C": "csrc/cpu/kernels.cpp", "octis_atm._mixture": "csrc/mixture/kernels.cpp"}
NVCC = None if SANITIZE else shutil.which("nvcc")
# By default, machine code for each major architecture that this nvcc knows, and PTX for later ones.
CUDA_ARCH = os.environ.get("OCTIS_ATM_CUDA_ARCH") or "all-major"
OPERATORS = sorted(glob("csrc/ops/*.cpp"))
OPERATOR_HEADERS = ["csrc/kernels.h", *glob("csrc/ops/*.h"), *glob("csrc/shared/*")]


def cuda_library(nvcc: str) -> Extension:
    """The same operators on CUDA kernels. It builds beside a CPU-only torch, and is never imported."""
    plan = subprocess.run([nvcc, "--dryrun", "any.cu"], capture_output=True, text=True).stderr
    return Extension(
        "octis_atm._cuda",
        [*sorted(glob("csrc/cuda/*.cpp")), *OPERATORS],
        depends=[*OPERATOR_HEADERS, *glob("csrc/cuda/*")],
        include_dirs=include_paths(),
        library_dirs=[*library_paths(), *re.findall(r'"-L([^"]+)"', plan)],
        libraries=["torch_cpu", "cudart_static", "dl", "rt", "pthread"],
        extra_compile_args=[*FLAGS, TORCH_TARGET, "-DUSE_CUDA"],
        optional=True,  # an nvcc that is too old must not stop the rest from installing
    )


def without_torch(name: str, sources: list[str]) -> Extension:
    return Extension(
        name,
        sources,
        depends=[*glob("csrc/text/*.h"), *glob("csrc/cpu/*.h"), *glob("csrc/mixture/*")],
        include_dirs=[pybind11.get_include()],
        extra_compile_args=[*FLAGS, *SANITIZE],
        extra_link_args=SANITIZE,
    )


def require_compiler() -> None:
    compiler = shlex.split(os.environ.get("CXX") or sysconfig.get_config_var("CXX") or "c++")[0]
    if shutil.which(compiler) is None:
        raise SystemExit(
            f"octis_atm needs a C++ compiler, and '{compiler}' was not found. Install one with "
            "'apt install g++', 'dnf install gcc-c++' or 'xcode-select --install', or set CXX."
        )


class BuildWithKernelVariants(BuildExtension):  # type: ignore[misc]
    """Compiles KERNELS once for each instruction set, and csrc/cuda/kernels.cu by nvcc."""

    def run(self) -> None:
        require_compiler()
        super().run()

    def build_extension(self, extension: Extension) -> None:
        if extension.name in KERNELS:
            extension.extra_objects = [
                compiled
                for name, flags in INSTRUCTION_SETS.items()
                for compiled in self.compiler.compile(
                    [KERNELS[extension.name]],
                    output_dir=str(Path(self.build_temp, extension.name, name)),
                    extra_postargs=[*FLAGS, *SANITIZE, *flags, f"-DKERNELS={name}_kernels"],
                )
            ]
        if extension.name == "octis_atm._cuda":
            self.mkpath(self.build_temp)
            extension.extra_objects = [str(Path(self.build_temp, "cuda_kernels.o"))]
            flags = ["-O3", "-std=c++17", f"-arch={CUDA_ARCH}", "--threads=0", "-Xcompiler=-fPIC,-fvisibility=hidden"]
            self.spawn([NVCC, *flags, "-c", "csrc/cuda/kernels.cu", "-o", *extension.extra_objects])
        # The modules build in turn, each with its own ninja log, or each would outdate the other.
        shared_temp = self.build_temp
        self.build_temp: str = str(Path(shared_temp, extension.name))
        super().build_extension(extension)
        self.build_temp = shared_temp


os.environ["PATH"] += os.pathsep + ninja.BIN_DIR  # a virtual environment need not be activated
setup(
    ext_modules=[
        Extension(
            "octis_atm._C",
            ["csrc/module.cpp", "csrc/cpu/runtime.cpp", "csrc/cpu/tape.cpp", *OPERATORS],
            depends=[*OPERATOR_HEADERS, *glob("csrc/cpu/*")],
            include_dirs=[pybind11.get_include(), *include_paths()],
            library_dirs=library_paths(),
            libraries=["torch_cpu"],
            extra_compile_args=[*FLAGS, *SANITIZE, TORCH_TARGET],
            extra_link_args=SANITIZE,
        ),
        without_torch("octis_atm._text", sorted(glob("csrc/text/*.cpp"))),
        without_torch("octis_atm._mixture", ["csrc/mixture/module.cpp", "csrc/mixture/copies.cpp"]),
        *([cuda_library(NVCC)] if NVCC else []),
    ],
    cmdclass={"build_ext": BuildWithKernelVariants},
)
