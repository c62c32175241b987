import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from corpora import THEMES, planted, python, wait_until
from hypothesis import given
from hypothesis import strategies as st

import octis_atm
from octis_atm import ETM, InputError, compare
from octis_atm.experiments.comparison.config import read_config
from octis_atm.experiments.comparison.results import Comparison, winner
from octis_atm.metrics import Backing, LabelAgreement, Steadiness

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"


@pytest.fixture
def write(folder):
    def write(**changes):
        config = {
            "datasets": {"planted": str(folder)},
            "models": {"short ETM": {"name": "ETM", "num_epochs": 2}, "NMF": "sklearn.NMF"},
            "num_topics": [3, 4], "seeds": 3, "output": "out",
        }  # fmt: skip
        Path("compare.yaml").write_text(yaml.safe_dump(config | changes, sort_keys=False))
        return "compare.yaml"

    return write


def scores(folder="out"):
    return pd.read_csv(f"{folder}/runs.csv").drop(columns="seconds")


def saved_runs():
    return {path.name: path.stat().st_mtime_ns for path in Path("out/runs").glob("[!.]*")}


def test_the_tables_hold_what_the_models_score(cli, write, folder):
    status, out, _ = cli("compare", write())
    assert (status, out) == (0, Path("out/tables.md").read_text(encoding="utf-8"))
    documents, rows = octis_atm.read(folder), scores().query("model == 'short ETM' and K == 3")
    outputs = []
    for seed in range(3):
        model = ETM(3, 2, seed=seed).fit(documents)
        theta = model.transform(documents).T
        matrices = {"topic-document-matrix": theta[:, :160], "test-topic-document-matrix": theta[:, 200:]}
        outputs.append({"topics": model.top_words(), **matrices})
    for metric in (Backing, LabelAgreement):
        assert rows[metric.__name__].tolist() == pytest.approx(list(map(metric(documents).score, outputs)))
    assert rows["Steadiness"].tolist() == list(map(Steadiness(documents).score, outputs[-1:] + outputs))[1:]

    mean, deviation = rows["TopicQuality"].mean(), rows["TopicQuality"].std()
    first = pd.read_csv("out/summary.csv").iloc[0]
    assert first[["seeds", "TopicQuality", "TopicQuality_sd"]].tolist() == pytest.approx([3, mean, deviation])
    assert re.search(rf"\| 3 +\| short ETM \| \**{mean:.3f}\** ± {deviation:.3f}", out)
    assert re.search(rf"3 & short ETM & .*{mean:.3f}}}? \\pm {deviation:.3f}", Path("out/tables.tex").read_text())
    assert pd.read_csv("out/topics.csv")["words"][0].split() == outputs[0]["topics"][0]
    assert Path("out/against-k.pdf").read_bytes().startswith(b"%PDF")

    before = saved_runs()
    assert cli("compare", write(models={"renamed": "sklearn.NMF"}, num_topics=4, seeds=4))[0] == 0
    assert (len(saved_runs()), before.items() <= saved_runs().items()) == (13, True)
    assert not Path("out/against-k.png").exists()
    assert cli("compare", write(models=["sklearn.NMF"], num_topics=4, sample=0.5))[0] == 0
    assert len(saved_runs()) == 16


def test_killed_half_way_it_resumes_to_the_same_table(cli, write):
    pytest.importorskip("tomotopy")
    write(models=[{"name": "ETM", "num_epochs": 30, "patience": 99}, "tomotopy.LDA"], sample=0.9)
    with subprocess.Popen([sys.executable, "-m", "octis_atm", "compare", "compare.yaml"]) as process:
        wait_until(lambda: len(saved_runs()) >= 4, "some runs")
        assert "another comparison is running" in cli("compare", "compare.yaml")[2]
        process.kill()
    before = saved_runs()
    assert len(before) < 12
    assert cli("compare", "compare.yaml")[0] == cli("compare", "compare.yaml", "--workers", 2, "-o", "whole")[0] == 0
    assert before.items() <= saved_runs().items()
    pd.testing.assert_frame_equal(scores(), scores("whole"))

    damaged = Path("out/runs", next(iter(before)))
    damaged.write_text("{}")
    assert f"{damaged.name} is damaged; delete it" in cli("compare", "compare.yaml")[2]


def test_on_ray(cli, write, cluster):
    assert cli("compare", write(num_topics=4), "-o", "local")[0] == 0
    subprocess.run([sys.executable, "-m", "octis_atm", "compare", "compare.yaml", "--ray", cluster[0]], check=True)
    pd.testing.assert_frame_equal(scores(), scores("local"))


@pytest.mark.parametrize("model", ["tomotopy.LDA", "sklearn.NMF", "sklearn.KMeans", "octis.NMF_scikit"])
def test_a_peer_finds_the_planted_themes(model):
    pytest.importorskip(model.partition(".")[0])
    documents, labels = planted()
    # The partitions are interleaved, and one document is empty.
    dataset = octis_atm.Documents(texts=[*map(" ".join, documents[1:]), ""]).tokenized()
    dataset = octis_atm.Documents(tokens=dataset, partitions=np.arange(240) % 3).described(label=[*labels[1:], "ant"])
    metrics = ["LabelAgreement", "Backing", "ShareError", "MixError", "Perplexity"]
    comparison = compare(datasets=[dataset], models=[model], num_topics=4, seeds=1, sample=0.8, metrics=metrics)
    (run,) = comparison.runs.itertuples()
    assert {words[:3] for words in comparison.topics["words"]} == set(THEMES)
    assert (run.LabelAgreement > 0.9, run.Backing > 0.8, run.ShareError < 0.1, run.Perplexity < 45) == (True,) * 4
    assert run.MixError < (0.51 if "KMeans" in model else 0.2)


def test_every_octis_model_that_needs_no_download(folder):
    pytest.importorskip("octis")
    pytest.importorskip("tomotopy")
    networks = [{"name": name, "num_epochs": 1} for name in ("octis.ETM", "NeuralLDA", "ProdLDA")]
    models = [*networks, "LDA", "LDA_tomopy", "LSI", "NMF", {"name": "HDP", "T": 5}]
    runs = compare(datasets=[folder], models=models, num_topics=5, seeds=1, sample=0.8).runs
    assert runs["topics_found"].tolist() == [5] * 8
    assert runs["Backing"].between(0, 1).all()


def test_a_failing_model_and_a_dataset_without_labels(cli, write, folder, texts):
    pytest.importorskip("octis")
    Path("stories.txt").write_text("\n".join(texts))
    failing = {"name": "octis.ETM", "activation": "glu", "num_epochs": 1, "t_hidden_size": 8}
    write(datasets=[str(folder), "stories.txt"], models={"bad": failing, "LDA": "LDA"}, num_topics=4)
    status, out, error = cli("compare", "compare.yaml", "--json")
    assert (status, "6 of 12 runs failed; the first, of bad on planted" in error) == (0, True)
    summary = pd.DataFrame(json.loads(out)["summary"])
    assert summary["seeds"].tolist() == [0, 3, 0, 3]
    assert summary["LabelAgreement"].notna().tolist() == [False, True, False, False]
    assert set(summary["wins"]) == {""}
    assert json.loads(out)["means"][1]["LabelAgreement"] == pytest.approx(summary["LabelAgreement"][1])


def test_a_script_with_its_own_model_and_no_main_guard(folder):
    pytest.importorskip("octis")
    Path("script.py").write_text(f"""
import octis_atm

class FirstWords:
    hyperparameters = {{"num_topics": 1}}

    def train_model(self, dataset, hyperparameters, top_words):
        return {{"topics": [dataset.get_vocabulary()[:top_words]] * hyperparameters["num_topics"]}}

print("started")
result = octis_atm.compare(
    datasets={{"mine": octis_atm.load_dataset({str(folder)!r})}}, models=[FirstWords(), octis_atm.ETM(num_epochs=2)],
    num_topics=4, seeds=3, metrics=["TopicDiversity"],
)
print(result.summary["model"].tolist(), result.summary["TopicDiversity"][0], result.summary["wins"][1])
""")
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, check=True)
    assert done.stdout == "started\n['FirstWords', 'ETM'] 0.25 TopicDiversity\n"
    assert [path.name for path in Path().iterdir()] == ["script.py"]


def test_it_needs_no_octis(write):
    code = "import sys; sys.modules['octis'] = None; from octis_atm.cli import main; sys.exit(main(sys.argv[1:]))"
    assert "It has 12 runs" in python(code, "compare", write(), "--check").stdout
    assert "pip install" in python(code, "compare", write(models=["ProdLDA"]), "--check", check=False).stderr


def test_a_bag_of_words_needs_a_reference_corpus(folder):
    tokens = octis_atm.read(folder).tokenized()
    counts = octis_atm.Documents(counts=tokens.count(), vocabulary=tokens.words)
    options = {"models": ["sklearn.NMF"], "num_topics": 4, "seeds": 1, "use_partitions": False}
    with pytest.raises(InputError, match=r"TopicQuality, on dataset: .*reference corpus"):
        compare(datasets=[counts], **options)
    runs = compare(datasets={"bag": {"path": counts, "reference": folder}, "text": folder}, **options).runs
    assert runs["TopicQuality"][0] == pytest.approx(runs["TopicQuality"][1])


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"seed": 3}, "unknown key 'seed'; did you mean 'seeds'"),
        ({"datasets": ["nowhere"]}, "datasets.nowhere: .*no such file"),
        ({"datasets": []}, "datasets: "),
        ({"models": ["ATM", "ATM"]}, "models: two would be shown as 'ATM'"),
        ({"models": ["tomotopy.LAD"]}, "did you mean 'tomotopy.LDA'"),
        ({"models": [7]}, "models.int: give a model's name"),
        ({"models": {"a": {"name": "ETM", "epochs": 3}}}, "models.a: unknown hyperparameter 'epochs'"),
        ({"models": {"a": {"name": "ETM", "seed": 3}}}, "models.a: the comparison sets seed"),
        ({"models": {"a": {"name": "ETM", "embeddings_path": "none.vec"}}}, "models.a: .*none.vec"),
        ({"models": {"a": {"name": "sklearn.NMF", "max_iter": 0}}}, "models.a: max_iter"),
        ({"num_topics": [0]}, "num_topics.0: "),
        ({"seeds": [1, 1]}, "seeds: a repeated seed"),
        ({"seeds": 1, "metrics": ["Steadiness"]}, "at least 2"),
        ({"metrics": {"seconds": "Backing"}}, "column 'seconds'"),
        ({"metrics": ["F1Score"], "use_partitions": False}, "metrics.F1Score: .*(test partition|not installed)"),
        ({"metrics": ["ShareError"], "use_partitions": False}, "metrics.ShareError: .*test partition"),
    ],
    ids=str,
)
def test_a_bad_config_is_refused_before_anything_runs(cli, write, changes, problem):
    status, out, error = cli("compare", write(**changes))
    assert (status, out, error.count("\n"), Path("out").exists()) == (1, "", 1, False)
    assert re.search(problem, error), error


def test_files_that_no_comparison_made_are_spared(cli, write):
    Path("out").mkdir()
    Path("out/summary.csv").write_text("mine")
    assert "summary.csv, which no comparison made" in cli("compare", write())[2]
    assert [(path.name, path.read_text()) for path in Path("out").iterdir()] == [("summary.csv", "mine")]


def test_a_winner_must_lead_beyond_the_spread():
    steady = [1.0, 1.1, 0.9]
    assert winner({"a": steady, "b": [2.0, 2.1, 1.9], "c": [0, 0, 0]}, False) == "b"
    assert winner({"a": steady, "b": [2.0, 2.1, 1.9]}, True) == "a"
    assert winner({"a": steady, "b": [2.0, 2.1, 1.9], "c": [-2, 0.9, 3]}, False) is None
    assert winner({"a": steady * 99, "b": np.add(steady * 99, 0.1)}, False) is None  # sure, but within the spread
    assert winner({"a": [1, 1], "b": [2, 2]}, False) is None
    assert winner({"a": [0.1 + 0.2] * 3, "b": [0.3] * 3}, False) is None


@pytest.mark.parametrize("seeds", [3, 5, 10])
def test_equal_models_seldom_have_a_winner(seeds):
    draws = np.random.default_rng(0).normal(size=(1000, 2, seeds))
    assert sum(winner(dict(zip("ab", pair, strict=True)), False) is not None for pair in draws) <= 50


@given(st.text(r"a_%&#$|<>\{}^~*[]`" + "\n\x1b", min_size=1, max_size=8))
def test_labels_stay_text(label):
    from markdown_it import MarkdownIt

    label = f"x{label}x"
    runs = pd.DataFrame({"dataset": "d", "K": 2, "model": label, "seed": [0, 1], "seconds": 1.0, "error": None})
    comparison = Comparison(runs, pd.DataFrame(), {"seconds": True})
    cells = [t for t in MarkdownIt().enable("table").parse(comparison.markdown()) if t.content.startswith("x")]
    assert [(part.type, part.content) for part in cells[0].children] == [("text", re.sub("[\n\x1b]", " ", label))]
    (row,) = [line for line in comparison.latex().splitlines() if line.startswith("2 &")]
    assert re.fullmatch(r"2 & (\\[#$%&_{}]|\\text[a-z]+\{\}|\{[*[]\}|[ax `\]])+ & \$1.00 \\pm 0.00\$ \\\\", row)


@pytest.mark.parametrize("config", sorted(BENCHMARKS.glob("*.yaml")), ids=lambda path: path.name)
def test_a_benchmark_config_is_sound(config, folder, cli):
    pytest.importorskip("octis")
    pytest.importorskip("tomotopy")
    assert read_config(config, {}).datasets
    assert cli("compare", config, "--dataset", folder, "-o", "out", "--check")[0] == 0
