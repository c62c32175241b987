"""A search loses nobody's files, mixes with no other search, and meets bad files with one line."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest
from corpora import planted, wait_until, write_folder

pytest.importorskip("octis")

from octis.optimization.optimizer import Optimizer
from skopt.space import Integer

import octis_atm
from octis_atm.experiments.config_files import read_values
from octis_atm.metrics import Coherence, TopicQuality

QUICK = {"search_space": {"num_topics": {"low": 2, "high": 9}}, "metrics": ["Coherence"], "runs": 1, "final_runs": 0}


def contents(folder="out"):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def refusal(cli, *arguments):
    before = contents()
    status, out, error = cli("search", *arguments)
    assert (status, out, error.count("\n"), contents()) == (1, "", 1, before), error
    return error


@pytest.mark.parametrize("name", ["dataset/corpus.tsv", "best.model", "trials.csv", "models/0_0.npz", "result.json"])
def test_files_that_no_search_made_are_spared(cli, write, name):
    Path("out", name).parent.mkdir(parents=True)
    Path("out", name).write_text("[]")
    assert name.partition("/")[0] in refusal(cli, write())


def test_other_files_and_the_dataset_may_share_its_folder(cli, write):
    Path("out").mkdir()
    write_folder(Path("out/dataset"), *planted())
    Path("out/notes.txt").write_text("mine")
    before = contents()
    assert cli("search", write(**QUICK, dataset="out/dataset", trials=1))[0] == 0
    assert before.items() <= contents().items()


@pytest.fixture
def octis_search(dataset):
    """With a first trial whose score was given, as y0."""
    Optimizer().optimize(
        octis_atm.ETM(num_epochs=2), dataset, TopicQuality(dataset), {"num_topics": Integer(2, 9)},
        extra_metrics=[Coherence(dataset)], number_of_call=2, model_runs=1, save_path="out",
        x0={"num_topics": [3]}, y0=[-0.5],
    )  # fmt: skip
    return json.loads(Path("out/result.json").read_text())


def test_octis_result_of_another_search_is_refused(cli, write, octis_search):
    write_folder(Path("other"), *planted(seed=1))
    for key, change in {
        "objective": {"objective": {"name": "TopicQuality", "topk": 5}},
        "metrics": {"metrics": [{"name": "Coherence", "measure": "c_v"}]},
        "dataset": {"dataset": "other"},
        "hyperparameters.num_epochs": {"hyperparameters": {"num_epochs": 3}},
        "hyperparameters.dropout": {"hyperparameters": {"num_epochs": 2, "dropout": 0.1}},
        "search_space": {"search_space": {"num_topics": {"low": 2, "high": 20}}},
        "direction": {"direction": "minimize"},
        "runs": {"runs": 2},
        "use_partitions": {"use_partitions": False},
    }.items():
        assert refusal(cli, write(**QUICK | change)).startswith(f"Error: {key}: differs")


def test_octis_result_of_the_same_search_is_carried_on(cli, write, octis_search):
    assert cli("search", write(**QUICK, trials=3))[0] == 0
    assert pd.read_csv("out/trials.csv")["TopicQuality"].tolist()[:2] == pytest.approx(octis_search["f_val"])


def test_a_damaged_record_is_named(cli, write):
    assert cli("search", write(**QUICK, trials=1))[0] == 0
    whole = Path("out/search.json").read_text()
    journal = json.loads(whole)
    trial = journal["trials"]["0"]
    trials = [[], {"0": {}}, {"0": trial | {"scores": []}}, {"0": trial | {"hyperparameters": {"num_topics": "x"}}}]
    changes = [{"format_version": "x"}, {"config": {}}, *({"trials": damaged} for damaged in trials)]
    for text in ["", whole[:99], "[" * 9999, "7", *(json.dumps(journal | change) for change in changes)]:
        Path("out/search.json").write_text(text)
        assert "search.json is" in refusal(cli, "search.yaml")


def test_raw_text_resumes_from_the_dataset_that_it_saved(cli, write, texts, monkeypatch):
    Path("stories.txt").write_text("\n".join(texts))
    assert cli("search", write(**QUICK, dataset="stories.txt", trials=1))[0] == 0
    journal = json.loads(Path("out/search.json").read_text())
    for source in (journal["source"], None):  # format 1 has none
        Path("out/search.json").write_text(json.dumps(journal | {"source": source}))
        Path("stories.txt").write_text("\n".join(texts[::-1]))
        assert "dataset: differs" in refusal(cli, "search.yaml")
        Path("stories.txt").write_text("\n".join(texts))
        with monkeypatch.context() as patched:
            patched.delattr("octis_atm.experiments.search.plan.prepare")
            assert cli("search", "search.yaml", "--check")[0] == 0


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9))
MERGES = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [{f'*a{n}, ' * 9}]}}\n" for n in range(9))


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("a.yaml", LAUGHS + "trials: *a9", "too large"),
        ("a.yaml", MERGES, "too large"),
        ("a.yaml", "dataset: &itself [*itself]", "too deeply"),
        ("a.yaml", "dataset: " + "[" * 2000 + "]" * 2000, "too deeply"),
        ("a.json", "[" * 100_000, "too deeply"),
    ],
    ids=["aliases", "merges", "loop", "deep YAML", "deep JSON"],
)
def test_a_config_that_would_never_end(cli, name, text, problem):
    Path(name).write_text(text)
    assert problem in refusal(cli, name)


def test_yaml_keeps_its_aliases_and_norwegian():
    Path("a.yaml").write_text("a: &text {stop_words: no, log: true}\nb: {<<: *text, log: False}")
    assert read_values(Path("a.yaml"))["b"] == {"stop_words": "no", "log": False}


def test_ctrl_c_during_an_import_that_disguises_it(write):
    Path("skopt.py").write_text(
        "import signal\ntry:\n    signal.raise_signal(signal.SIGINT)\nexcept KeyboardInterrupt:\n    raise RuntimeError"
    )
    done = subprocess.run([sys.executable, "-m", "octis_atm", "search", write(), "--check"], capture_output=True)
    assert (done.stderr, done.returncode) == (b"", 130)


def test_ctrl_c_while_the_workers_are_starting(write):
    command = [sys.executable, "-m", "octis_atm", "search", write()]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as search:

        def is_importing_torch():
            children = psutil.Process(search.pid).children()
            return any("libtorch" in region.path for child in children for region in child.memory_maps())

        wait_until(is_importing_torch, "the workers' server")
        os.killpg(search.pid, signal.SIGINT)
        assert (search.stderr.read().strip(), search.wait()) == ("", 130)
