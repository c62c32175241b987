import csv
import io
import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from corpora import python, themes_found, wait_until
from gensim.models import KeyedVectors

import octis_atm
from octis_atm.cli import _COMMANDS
from octis_atm.formats.table_writing import write_table
from octis_atm.metrics import Coherence

QUICK = "-k", 4, "--seed", 0, "--num-iterations", 100


@pytest.fixture
def stories(texts):
    ids = ["=cmd()", "-5", "@é", *range(3, len(texts) + 1)]
    pd.DataFrame({"ID": ids, "Text": ["nothing known", *texts], "Label": "+x"}).to_csv("stories.csv", index=False)
    return "stories.csv"


@pytest.fixture
def model(cli, stories):
    assert cli("fit", stories, *QUICK, "-o", "news.model")[0] == 0
    return "news.model"


def test_fit_and_topics(cli, folder, texts):
    Path("lines.txt").write_text("\n".join(texts))
    for source, options in (
        ("lines.txt", QUICK),
        (folder, ["--model", "ETM", "--num-topics", 4, "--bow-norm", "true"]),
    ):
        status, printed, notes = cli("fit", source, *options, "--output", "a.model", "--force")
        assert (status, cli("topics", "a.model")[1]) == (0, printed)
        assert len(themes_found(line.split()[2:] for line in printed.splitlines())) == 4
    assert "on 160 documents" in notes
    listed = json.loads(cli("topics", "a.model", "--json", "-n", 3)[1])["topics"]
    assert [topic["words"] for topic in listed] == octis_atm.load("a.model").top_words(3)
    assert cli("fit", "lines.txt", *QUICK, "-q")[2] == ""


def test_transform_keeps_every_row_and_runs_no_formula(cli, model, stories):
    status, printed, notes = cli("transform", model, stories)
    rows = list(csv.DictReader(io.StringIO(printed)))
    assert (status, len(rows), "1 of 241 documents" in notes) == (0, 241, True)
    assert [row["id"] for row in rows[:3]] == ["'=cmd()", "-5", "'@é"]
    assert [rows[0][name] for name in ("label", "empty", "topic", "topic_0")] == ["'+x", "true", "", "0.25"]
    expected = octis_atm.load(model).transform(Path(stories))
    readers = {"csv": pd.read_csv, "xlsx": pd.read_excel, "parquet": pd.read_parquet, "json": pd.read_json}
    for suffix, reader in readers.items():
        assert cli("transform", model, stories, "-o", f"out.{suffix}")[0] == 0
        np.testing.assert_allclose(reader(f"out.{suffix}").filter(regex=r"^topic_\d"), expected, atol=1e-9)
    cell = openpyxl.load_workbook("out.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=cmd()", "s")
    assert json.loads(cli("transform", model, stories, "--json")[1])[0]["id"] == "=cmd()"


def test_standard_input_and_no_octis(model, texts):
    hide_octis = "import sys; sys.modules['octis'] = None; from octis_atm.cli import main; sys.exit(main())"

    def run(*arguments):
        command = [sys.executable, "-c", hide_octis, *map(str, arguments)]
        return subprocess.run(command, input="\n".join(texts), capture_output=True, text=True)

    assert len(run("fit", "-", *QUICK).stdout.splitlines()) == 4
    assert "pip install --no-deps octis==1.14.0" in run("search", "a.yaml").stderr


def test_export(cli, model, stories):
    status, printed, _ = cli("export", model, stories, "-o", "out")
    loaded = octis_atm.load(model)
    assert (status, len(printed.split())) == (0, 5)
    vectors = KeyedVectors.load_word2vec_format("out/word-vectors.txt")
    np.testing.assert_allclose(vectors[loaded.vocabulary_], loaded.word_embeddings_, rtol=1e-6)
    np.testing.assert_allclose(pd.read_csv("out/topic-word-matrix.csv", index_col=0).T, loaded.components_)
    view = json.loads(Path("out/pyldavis.json").read_text())
    assert np.shape(view["doc_topic_dists"]) == (len(view["doc_lengths"]), len(view["topic_term_dists"]))
    assert view["vocab"] == loaded.vocabulary_
    assert "exists" in cli("export", model, "-o", "out")[2]


def test_evaluate_any_file_of_topics(cli, model, folder, dataset):
    topics = octis_atm.load(model).top_words()
    cli("export", model, "-o", "out")
    Path("printed.txt").write_text(cli("topics", model)[1])
    Path("printed.json").write_text(cli("topics", model, "--json")[1])
    Path("typed.txt").write_text("".join(f"Topic {k}: {', '.join(words)}\r\n\n" for k, words in enumerate(topics)))
    np.savez("output.npz", topics=topics)
    expected = json.loads(cli("evaluate", model, folder, "--json", "--per-topic")[1])
    assert expected["c_v"] == pytest.approx(Coherence(dataset.get_corpus(), measure="c_v").score({"topics": topics}))
    for name in ("out/topics.csv", "printed.txt", "printed.json", "typed.txt", "output.npz"):
        assert json.loads(cli("evaluate", name, folder, "--json", "--per-topic")[1]) == expected
    assert cli("evaluate", model, folder, "-m", "C_P")[1].split()[:2] == ["C_P", f"{expected['C_P']:.4f}"]


def test_prepare(cli, stories):
    summary = json.loads(cli("prepare", stories, "-o", "set", "--json")[1])
    assert summary == {"output": "set", "documents": 240, "empty": 1, "words": 80}
    assert np.bincount(octis_atm.read("set").partitions).tolist() == [168, 36, 36]
    assert "named twice" in cli("prepare", "set", "-o", "set", "--force")[2]


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ("fit nowhere.txt", "nowhere.txt: no such file"),
        ("fit stories.csv -k many", "num_topics: input should be a valid integer"),
        ("fit stories.csv --lr 0.1", "--lr is not an option of ATM"),
        ("fit stories.csv --topics 3", "No such option"),
        ("fit stories.csv -o news.model", "news.model exists; pass --force"),
        ("fit stories.csv -o stories.csv --force", "named twice"),
        ("fit stories.csv -o stories.csv/a.model", "not a writable folder"),
        ("fit stories.csv --encoding klingon", "unknown encoding"),
        ("topics stories.csv", "not an octis_atm model"),
        ("topics nowhere", "nowhere: No such file"),
        ("transform news.model stories.csv -o out.doc", "must end in"),
        ("report news.model stories.csv -k 3", "--num-topics has no effect"),
        ("evaluate news.model stories.csv -m npmi", "unknown measure"),
        ("summarise", "No such command"),
    ],
)
def test_errors_are_one_line(cli, model, arguments, problem):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    status, printed, error = cli(*arguments.split())
    assert (status > 0, printed, error.count("\n")) == (True, "", 1)
    assert problem in error
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_help_imports_nothing_heavy():
    code = """
        import sys
        from octis_atm.cli import main
        assert not any(main([name, "--help"]) for name in sys.argv[1:]) and not main([])
        assert not {"torch", "numpy", "pandas"} & set(sys.modules)
    """
    assert set(re.findall(r"Usage: octis-atm (\w+)", python(code, *_COMMANDS).stdout)) == set(_COMMANDS)


def test_info_names_the_path(cli, kernels):
    path = json.loads(cli("info", "--json")[1])["cpu_path"]
    assert path == ("PyTorch twins" if kernels == "torch" else f"compiled kernels ({kernels})")


def test_ctrl_c_keeps_the_model_so_far_and_the_old_one(model, stories):
    before = Path(model).read_bytes()
    command = [sys.executable, "-m", "octis_atm", "fit", stories, "--num-iterations", "9000000", "-o", model, "-f"]
    with Path("log").open("w") as log, subprocess.Popen(command, stderr=log) as fit:
        wait_until(lambda: "Training" in Path("log").read_text(), "progress")
        fit.send_signal(signal.SIGINT)
    assert (fit.returncode, Path(model).read_bytes()) == (130, before)
    assert len(octis_atm.load("news.interrupted.model").history_["generator_loss"]) > 10


def test_transform_of_lines_gives_the_table_that_python_does(cli, model, texts):
    Path("lines.txt").write_text("\n".join(["nothing known", *texts]))
    write_table(octis_atm.load(model).documents_frame(Path("lines.txt")), "expected.csv")
    assert cli("transform", model, "lines.txt")[1] == Path("expected.csv").read_text()
