import contextlib
import os
import secrets
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import yaml
from corpora import wait_until


@pytest.fixture
def write(folder):
    def write(**changes):
        config = {
            "dataset": str(folder),
            "model": "ETM",
            "hyperparameters": {"num_epochs": 2},
            "search_space": {"num_topics": {"low": 2, "high": 9}, "lr": {"low": "1e-3", "high": 0.1, "log": True}},
            "objective": "TopicQuality",
            "metrics": ["TopicDiversity", {"name": "Coherence", "measure": "u_mass"}],
            "trials": 5, "runs": 2, "random_trials": 2, "finalists": 1, "final_runs": 2, "output": "out",
        }  # fmt: skip
        Path("search.yaml").write_text(yaml.safe_dump({k: v for k, v in (config | changes).items() if v is not None}))
        return "search.yaml"

    return write


@pytest.fixture
def cluster(tmp_path_factory, monkeypatch):
    """A Ray head on loopback, as its address and its process."""
    pytest.importorskip("ray")
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Ray's switch for loopback only
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = ["--head", "--block", "--num-cpus=2", "--node-ip-address=127.0.0.1", f"--port={port}"]
    options += ["--include-dashboard=false", "--disable-usage-stats", "--object-store-memory=200000000"]
    log = tmp_path_factory.mktemp("ray") / "log"
    # Without a cluster file in its home, Ray asks the clouds' metadata services where it runs.
    (log.parent / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    home = os.environ | {"HOME": str(log.parent)}
    with log.open("w") as output:
        command = [sys.executable, "-u", "-m", "ray.scripts.scripts", "start", *options]
        head = subprocess.Popen(command, stdout=output, stderr=output, cwd=log.parent, env=home)
    try:
        wait_until(lambda: "Ray runtime started" in log.read_text() or head.poll() is not None, "Ray")
        assert head.poll() is None, log.read_text()
        yield f"127.0.0.1:{port}", psutil.Process(head.pid)
    finally:
        family = psutil.Process(head.pid).children(recursive=True) if head.poll() is None else []
        head.kill()
        for process in family:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        head.wait()
