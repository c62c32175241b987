"""A container's limits count, not its host's."""

from pathlib import Path

import pytest
import torch
from corpora import python
from scipy import sparse

from octis_atm import ETM, InputError
from octis_atm.training import devices


def test_threads_stay_within_the_quota():
    code = """
        import os, torch
        os.environ["LOKY_MAX_CPU_COUNT"] = "1"  # joblib takes the least of this and the cgroup's quota
        torch.set_num_threads(64)
        import octis_atm
        octis_atm.ETM(2, 1).fit([["a", "b"], ["c", "d"]] * 9)
        print(torch.get_num_threads())
    """
    assert python(code).stdout == "1\n"


def test_memory_is_the_limit_if_there_is_one(monkeypatch):
    monkeypatch.setattr(devices, "_MEMORY_LIMITS", (Path("absent"), Path("memory.max")))
    Path("memory.max").write_text("max\n")
    assert devices.available_memory(torch.device("cpu")) > 10**8
    Path("memory.max").write_text("1000000\n")
    assert devices.available_memory(torch.device("cpu")) == 10**6


def test_the_check_counts_the_sizes_that_auto_chooses(monkeypatch):
    """At 200 topics the embeddings are 256 wide. With the declared 64, this model would seem to fit."""
    monkeypatch.setattr(devices, "_MEMORY_LIMITS", (Path("memory.max"),))
    Path("memory.max").write_text("400000000\n")
    with pytest.raises(InputError, match="this model needs about"):
        ETM(200, 1).fit(sparse.identity(20_000, format="csr"))
