"""Building from source."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def build_requirements():
    for name in ("setuptools", "pybind11", "ninja"):
        pytest.importorskip(name)


def test_the_sdist_holds_all_that_make_gpu_needs(tmp_path):
    command = [sys.executable, "setup.py", "egg_info", "--egg-base", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    listed = {ROOT / line for line in (tmp_path / "octis_atm.egg-info/SOURCES.txt").read_text().splitlines()}
    needed = {path for folder in ("benchmarks", "csrc", "tests") for path in (ROOT / folder).rglob("*.*")}
    assert not {ROOT / "Makefile", *(path for path in needed if "__pycache__" not in path.parts)} - listed


def test_a_missing_compiler_is_named_with_what_to_install(tmp_path):
    command = [sys.executable, "setup.py", "build_ext", "--build-temp", tmp_path, "--build-lib", tmp_path]
    environment = os.environ | {"CXX": "no-such-c++"}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode != 0
    assert "'no-such-c++' was not found. Install one with 'apt install g++'" in done.stderr
    assert "Traceback" not in done.stderr
