"""What someone without a compiler is told."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


def test_a_missing_compiler_is_named_with_what_to_install(tmp_path):
    for build_requirement in ("setuptools", "pybind11", "ninja"):
        pytest.importorskip(build_requirement)
    command = [sys.executable, "setup.py", "build_ext", "--build-temp", tmp_path, "--build-lib", tmp_path]
    environment = os.environ | {"CXX": "no-such-c++"}
    done = subprocess.run(command, cwd=Path(__file__).parents[1], env=environment, capture_output=True, text=True)
    assert done.returncode != 0
    assert "'no-such-c++' was not found. Install one with 'apt install g++'" in done.stderr
    assert "Traceback" not in done.stderr
