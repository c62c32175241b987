"""Small corpora with known topics."""

import subprocess
import sys
import textwrap
import time

import numpy as np
import pytest
import torch

from octis_atm.ops import gpu

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA GPU")
needs_gpu_kernels = pytest.mark.skipif(
    not (torch.cuda.is_available() and gpu.library()), reason="no GPU or CUDA library"
)

THEMES = ("ant", "bee", "cat", "dog")
QUICK = {
    "atm": {"num_iterations": 20, "runs": 2},
    "etm": {"num_epochs": 3},
    "nvdm": {"num_epochs": 3},
    "lem": {"num_sweeps": 2},
}


def planted(size=240, length=30, seed=0):
    """Each document takes most words from its theme, such as "ant7", and the rest from any."""
    rng = np.random.default_rng(seed)
    chances = 1 / np.arange(3, 23)
    labels = [THEMES[number % len(THEMES)] for number in range(size)]
    documents = [
        [
            f"{label if rng.random() < 0.85 else rng.choice(THEMES)}{rank}"
            for rank in rng.choice(len(chances), length, p=chances / chances.sum())
        ]
        for label in labels
    ]
    return documents, labels


def themes_found(topics):
    """The themes that fill a topic's top words alone."""
    return {words[0][:3] for words in topics if len({word[:3] for word in words}) == 1}


def write_folder(folder, documents, labels):
    partitions = ["train"] * (len(documents) - 80) + ["val"] * 40 + ["test"] * 40
    rows = ("\t".join([" ".join(words), *rest]) for words, *rest in zip(documents, partitions, labels, strict=True))
    folder.mkdir(exist_ok=True)
    (folder / "corpus.tsv").write_text("\n".join(rows) + "\n")
    # Not in alphabetical order, so that a mix-up of columns shows.
    vocabulary = sorted({word for words in documents for word in words}, key=lambda word: word[::-1])
    (folder / "vocabulary.txt").write_text("\n".join(vocabulary) + "\n")
    return folder


def python(code, *arguments, check=True):
    """Run code in a new process."""
    command = [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert not check or done.returncode == 0, done.stderr
    return done


def wait_until(condition, what):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
