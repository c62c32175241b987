import contextlib
import functools
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from corpora import python, wait_until

from octis_atm.experiments import pools

pytest.importorskip("octis")

from octis.models.model import load_model_output

import octis_atm
from octis_atm.metrics import TopicQuality

COMMAND = [sys.executable, "-m", "octis_atm", "search", "search.yaml"]


def trials(folder="out"):
    return pd.read_csv(f"{folder}/trials.csv").drop(columns=["seconds", "training_seconds"])


def result(path="out/result.json"):
    return json.loads(Path(path).read_text())


def test_results_are_the_same_on_any_workers_and_open_in_octis(cli, write, dataset):
    status, out, _ = cli("search", write(), "--json")
    assert status == cli("search", "search.yaml", "--workers", 1, "-o", "serial")[0] == 0
    pd.testing.assert_frame_equal(trials(), trials("serial"))
    assert json.loads(out)["best"] == result("serial/best.json")
    assert Path("out/convergence.png").read_bytes().startswith(b"\x89PNG")

    direct = octis_atm.ETM(num_epochs=2, seed=0, **{name: values[3] for name, values in result()["x_iters"].items()})
    scores = [TopicQuality(dataset).score(direct.train_model(dataset)) for _ in range(2)]
    assert scores == result()["dict_model_runs"]["TopicQuality"]["iteration_3"]
    saved = load_model_output("out/models/3_1.npz", "out/models/vocabulary.json", 3)
    assert [[word for word, _ in topic] for topic in saved["topics"]] == direct.top_words(3)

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
    with contextlib.closing(pools.LocalPool(job, 1, 1, gpus=[])) as pool:
        for _ in range(2):
            assert isinstance(pool.submit().exception(60), pool.deaths)


def test_a_failed_trial_is_recorded_and_the_search_goes_on(cli, write):
    space = {"activation": ["glu", "relu"]}  # OCTIS's ETM crashes on the first
    write(
        model="octis.ETM",
        hyperparameters={"num_epochs": 1, "t_hidden_size": 8},
        search_space=space,
        trials=2,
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
    pd.DataFrame({"Story": texts, "text": "Not what was searched on"}).to_csv("stories.csv", index=False)
    dataset = {"path": "stories.csv", "text_column": "story", "max_words": 50}
    write(dataset=dataset, model="atm", hyperparameters={"num_iterations": 9, "focus": 1}, search_space=None, trials=2)
    assert cli("search", "search.yaml")[0] == 0
    assert set(result()["x_iters"]) == set(octis_atm.ATM.search_space()) - {"focus"}
    assert len(octis_atm.load_dataset(result()["dataset_path"]).get_vocabulary()) == 50
    best = octis_atm.load("out/best.model").fitted
    direct = octis_atm.LEM(2, num_sweeps=1, max_words=50).fit(texts).fitted
    assert (list(best.text_columns), best.unknown_share) == (["Story"], pytest.approx(direct.unknown_share))
    assert best.unknown_share > 0.1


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
        ({"metrics": ["Steadiness"], "runs": 1}, "metrics.0: .*at least 2"),
        ({"metrics": ["MixError"]}, "metrics.0: .*only a comparison"),
        ({"final_runs": 1}, "final_runs: one run"),
        ({"search_space": {"seed": [1, 2]}}, "search_space.seed: .*luck"),
        ({"metrics": ["F1Score"], "use_partitions": False}, "metrics.0: .*test partition"),
    ],
    ids=str,
)
def test_a_bad_config_is_refused_before_anything_runs(cli, write, changes, problem):
    status, out, error = cli("search", write(**changes))
    assert (status, out, error.count("\n")) == (1, "", 1)
    assert re.search(problem, error), error
    assert not Path("out").exists()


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
