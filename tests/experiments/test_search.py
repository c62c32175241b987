import contextlib
import functools
import json
import os
import re
import secrets
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
import yaml
from corpora import python, wait_until

from octis_atm.experiments import pools

pytest.importorskip("octis")

from octis.models.model import load_model_output

import octis_atm
from octis_atm.experiments.pools import share_out
from octis_atm.metrics import TopicQuality

COMMAND = [sys.executable, "-m", "octis_atm", "search", "search.yaml"]


@pytest.fixture
def write(folder):
    def write(**changes):
        config = {
            "dataset": str(folder),
            "model": "ETM",
            "hyperparameters": {"num_epochs": 2},
            "search_space": {"num_topics": {"low": 2, "high": 9}, "lr": {"low": "1e-3", "high": 0.1, "log": True}},
            "metrics": ["TopicDiversity", {"name": "Coherence", "measure": "u_mass"}],
            "trials": 5, "runs": 2, "random_trials": 2, "output": "out",
        }  # fmt: skip
        Path("search.yaml").write_text(yaml.safe_dump({k: v for k, v in (config | changes).items() if v is not None}))
        return "search.yaml"

    return write


def trials(folder="out"):
    return pd.read_csv(f"{folder}/trials.csv").drop(columns=["seconds", "training_seconds"])


def result(path="out/result.json"):
    return json.loads(Path(path).read_text())


def test_results_are_the_same_on_any_workers_and_open_in_octis(cli, write, dataset):
    status, out, _ = cli("search", write(), "--json")
    assert status == cli("search", "search.yaml", "--workers", 1, "-o", "serial")[0] == 0
    pd.testing.assert_frame_equal(trials(), trials("serial"))
    best, model = json.loads(out)["best"], octis_atm.load("out/best.model")
    assert best["score"] == max(result()["f_val"])
    assert TopicQuality(dataset).score({"topics": model.top_words()}) >= best["score"]
    saved = load_model_output(f"out/models/{best['trial']}_{best['run']}.npz", "out/models/vocabulary.json", 3)
    assert [[word for word, _ in topic] for topic in saved["topics"]] == model.top_words(3)
    assert Path("out/convergence.png").read_bytes().startswith(b"\x89PNG")

    direct = octis_atm.ETM(**best["hyperparameters"])
    scores = [TopicQuality(dataset).score(direct.train_model(dataset)) for _ in range(2)]
    assert scores == result()["dict_model_runs"]["TopicQuality"][f"iteration_{best['trial']}"]

    python(
        "from octis_atm import ETM; from octis.optimization.optimizer import Optimizer\n"
        "Optimizer().resume_optimization('out/result.json', extra_evaluations=1)"
    )
    added_by_octis = result()["f_val"]
    assert cli("search", write(trials=7))[0] == 0
    assert (len(added_by_octis), result()["f_val"][:6], len(trials())) == (6, added_by_octis, 7)
    status, _, error = cli("search", write(runs=3))
    assert (status, error.split(":")[1]) == (1, " runs")


def busy_workers(process):
    """Imports start brief helpers too, but only a worker has a second thread, which watches the search."""
    workers = []
    for descendant in psutil.Process(process.pid).children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            if descendant.ppid() != process.pid and descendant.num_threads() > 1:
                workers.append(descendant)
    return workers


def test_killing_a_worker_or_the_search_changes_nothing(cli, write):
    write(hyperparameters={"num_epochs": 60, "patience": 99}, trials=6)
    with subprocess.Popen(COMMAND) as search:
        wait_until(lambda: busy_workers(search), "a worker")
        busy_workers(search)[0].kill()
        wait_until(Path("out/result.json").exists, "a trial")
        assert "another search is running" in cli("search", "search.yaml")[2]
        workers = busy_workers(search)
        search.kill()
    wait_until(lambda: not any(p.is_running() and p.status() != "zombie" for p in workers), "the workers to end")
    assert len(result()["f_val"]) < 6
    assert cli("search", "search.yaml")[0] == cli("search", "search.yaml", "-o", "whole")[0] == 0
    pd.testing.assert_frame_equal(trials(), trials("whole"))
    assert Path("out/best.model").read_bytes() == Path("whole/best.model").read_bytes()


def test_a_worker_that_dies_before_it_has_read_its_job_counts_as_a_death(monkeypatch):
    class Fatal(functools.partial):
        def __reduce__(self):
            return os._exit, (1,)

    monkeypatch.setattr(pools, "start_locally", Fatal(print))
    job = functools.partial(len, bytes(1 << 22))  # more than a pipe holds
    with contextlib.closing(pools.LocalPool(job, 1, 1, False)) as pool:
        for _ in range(2):
            assert isinstance(pool.submit().exception(60), pool.deaths)


def test_a_failed_trial_is_recorded_and_the_search_goes_on(cli, write):
    space = {"activation": ["glu", "relu"]}  # OCTIS's ETM crashes on the first
    write(
        model="octis.ETM",
        hyperparameters={"num_epochs": 1, "t_hidden_size": 8},
        search_space=space,
        trials=6,
        random_trials=5,
    )
    status, _, error = cli("search", "search.yaml")
    table = trials()
    assert (status, "trials failed" in error) == (0, True)
    assert set(zip(table["activation"], table["status"], strict=True)) == {("glu", "failed"), ("relu", "ok")}
    assert table["error"].dropna().str.startswith("RuntimeError").all()
    assert table["status"][np.argmax(result()["f_val"])] == "ok"
    assert sorted(os.listdir()) == ["out", "search.yaml"]  # noqa: PTH208
    assert np.load("out/best.npz")["topics"].shape == (10, 10)


def test_raw_text_and_the_default_space(cli, write, texts):
    pd.DataFrame({"Story": texts}).to_csv("stories.csv", index=False)
    dataset = {"path": "stories.csv", "text_column": "story", "max_words": 50}
    write(dataset=dataset, model="atm", hyperparameters={"num_iterations": 9, "focus": 1}, search_space=None, trials=2)
    assert cli("search", "search.yaml")[0] == 0
    assert set(result()["x_iters"]) == set(octis_atm.ATM.search_space()) - {"focus"}
    assert len(octis_atm.load_dataset(result()["dataset_path"]).get_vocabulary()) == 50


def test_a_dashboard_experiment(cli, folder):
    Path("preprocessed_datasets").mkdir()
    Path("preprocessed_datasets/planted").symlink_to(folder)
    experiment = {
        "partitioning": True, "path": "runs", "dataset": "planted", "batchId": "b", "experimentId": "first",
        "model": {"name": "LDA", "parameters": {"num_topics": 4}},
        "optimization": {
            "iterations": 2, "model_runs": 1, "surrogate_model": "RF", "n_random_starts": 1,
            "acquisition_function": "EI", "search_spaces": {"eta": {"low": 1, "high": 2}, "passes": ["1", "2"]},
        },
        "optimize_metrics": [{"name": "Coherence", "parameters": {"texts": "use dataset texts", "topk": 5}}],
        "track_metrics": [{"name": "F1Score", "parameters": {"dataset": "use selected dataset"}}],
    }  # fmt: skip
    Path("experiment.json").write_text(json.dumps(experiment))
    assert cli("search", "experiment.json")[0] == 0
    assert result("runs/first/first.json")["search_space"]["eta"][0] == "Real"
    shown = load_model_output("runs/first/models/0_0.npz", "runs/first/models/vocabulary.json", 1)["topics"]
    assert [topic[0][0] for topic in shown] == np.load("runs/first/models/0_0.npz")["topics"][:, 0].tolist()


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"trails": 3}, "unknown key 'trails'; did you mean 'trials'"),
        ({"dataset": None}, "dataset: is required"),
        ({"dataset": "nowhere"}, "dataset: .*nowhere: no such file"),
        ({"model": "ATN"}, "model: unknown model"),
        ({"runs": 0}, "runs: "),
        ({"surrogate": "XGB"}, "surrogate: "),
        ({"hyperparameters": {"epochs": 3}}, "hyperparameters: unknown hyperparameter 'epochs'"),
        ({"hyperparameters": {"device": "cuda:99"}}, "hyperparameters: device"),
        ({"hyperparameters": {"embeddings_path": "none.vec"}}, "hyperparameters: embeddings_path"),
        ({"hyperparameters": {"lr": 0.1}}, "search_space.lr: it is also fixed"),
        ({"search_space": {"dropout": {"low": 0, "high": 2}}}, "search_space.dropout: "),
        ({"search_space": {"lr": {"low": 2, "high": 1}}}, "search_space: lr: low must be under high"),
        ({"search_space": {"activation": ["relu", "swish"]}}, "search_space.activation: "),
        ({"model": "LDA", "hyperparameters": {}}, "search_space.lr: unknown hyperparameter"),
        ({"objective": {"name": "Coherence", "measure": "c_x"}}, "objective: unknown measure"),
        ({"metrics": ["RBO", {"name": "TopicDiversity", "topk": 25}]}, "metrics.1: .*top_words"),
        ({"metrics": ["F1Score"], "use_partitions": False}, "metrics.0: .*test partition"),
    ],
    ids=str,
)
def test_a_bad_config_is_refused_before_anything_runs(cli, write, changes, problem):
    status, out, error = cli("search", write(**changes))
    assert (status, out, error.count("\n")) == (1, "", 1)
    assert re.search(problem, error), error
    assert not Path("out").exists()


def test_cores_and_gpus_are_shared_out():
    assert share_out(16, [], most_runs=5, workers=None) == [(3, None)] * 5
    assert share_out(2, [], most_runs=9, workers=None) == [(1, None)] * 2
    assert share_out(16, ["4", "7"], most_runs=9, workers=None) == [(8, "4"), (8, "7")]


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


def test_ray_with_a_worker_killed_and_no_shared_files(cli, write, cluster, documents):
    address, head = cluster
    words = sorted({word for tokens in documents for word in tokens})
    Path("words.vec").write_text("".join(f"{w} {ord(w[0]) % 4} {ord(w[1]) % 5} {w[3:]}\n" for w in words))
    write(hyperparameters={"num_epochs": 150, "patience": 999, "embeddings_path": "words.vec"}, trials=4)
    assert cli("search", "search.yaml", "-o", "local")[0] == 0

    def training():
        commands = {p: p.as_dict(["cmdline"], ad_value=[])["cmdline"] for p in head.children(recursive=True)}
        return [p for p, command in commands.items() if "run_on_ray" in " ".join(command)]

    with subprocess.Popen([*COMMAND, "--ray", address]) as search:
        wait_until(lambda: search.poll() is not None or training(), "a run to start")
        Path("words.vec").unlink()
        wait_until(lambda: search.poll() is not None or Path("out/search.json").exists(), "a trial")
        wait_until(lambda: search.poll() is not None or training(), "another run")
        training()[0].kill()
    assert search.returncode == 0
    pd.testing.assert_frame_equal(trials(), trials("local"))
