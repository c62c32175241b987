import os
import resource
import signal
import stat
import warnings
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from corpora import python

from octis_atm import ATM, ETM, InputError, read
from octis_atm.files import check_output, replacing, together, write_text
from octis_atm.formats.table_writing import write_table
from octis_atm.models.variational import VariationalTrainer

QUICK = "-k", 4, "--seed", 0, "--num-iterations", 20


@contextmanager
def disk_with_room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents(folder="."):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def model(texts):
    pd.DataFrame({"text": texts}).to_csv("data.csv", index=False)
    ATM(num_topics=4, seed=0, num_iterations=20).fit(texts).save("a.model")
    return "a.model"


@pytest.mark.parametrize(
    "arguments",
    [
        "transform a.model data.csv --output=~/data.csv",
        "transform a.model ~/data.csv --output=link.csv --force",
        "transform a.model data.csv --output=hard.csv --force",
        "fit data.csv --stop-words auto,notes/a.txt -o notes/a.txt --force",
        "fit data.csv --model etm --embeddings-path ~/notes/a.txt -o notes/a.txt --force",
        "fit notes -o notes/a.txt --force",
        "events data.csv --cache data.csv",
    ],
)
def test_no_input_is_overwritten_under_any_name(cli, model, monkeypatch, arguments):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    Path("link.csv").symlink_to("data.csv")
    os.link("data.csv", "hard.csv")
    write_text("notes/a.txt", "mine")
    before = contents()
    status, _, error = cli(*arguments.split())
    assert (status, "would be overwritten" in error, contents()) == (1, True, before)


def test_odd_outputs(cli, model):
    Path("loop").symlink_to("loop")
    assert cli("fit", "data.csv", "-o", "loop")[2] == "Error: loop: Too many levels of symbolic links\n"
    assert cli("transform", model, "data.csv", "-o", "-")[1] == cli("transform", model, "data.csv")[1]
    for command in (["fit", "data.csv"], ["export", model], ["prepare", "data.csv"], ["report", model]):
        assert "standard output" in cli(*command, "-o", "-")[2]
    assert not Path("-").exists()


@pytest.mark.parametrize("command", [["prepare", "data.csv"], ["export", "a.model", "data.csv"]])
def test_a_full_disk_leaves_the_old_folder_whole(cli, model, texts, command):
    assert cli(*command, "-o", "out")[0] == 0
    before = contents("out")
    pd.DataFrame({"id": np.arange(len(texts)) + 7, "text": texts[::-1]}).to_csv("data.csv", index=False)
    ATM(num_topics=3, seed=1, num_iterations=20).fit(texts).save(model)
    with disk_with_room_for(8000):
        status, _, error = cli(*command, "-o", "out", "--force", "--quiet")
    assert (status, contents("out")) == (1, before)
    assert error.startswith("Error: out/") and error.endswith(": File too large\n")


def test_an_export_keeps_nothing_of_the_last_one(cli, model):
    cli("export", model, "data.csv", "-o", "out")
    write_text("out/notes.txt", "mine")
    assert cli("export", model, "-o", "out", "--force")[0] == 0
    assert (Path("out/document-topics.csv").exists(), Path("out/notes.txt").exists()) == (False, True)


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet", "a.jsonl"])
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_failed_write_names_the_file(name):
    with disk_with_room_for(2000), pytest.raises(OSError) as raised:
        write_table(pd.DataFrame({"share": np.random.default_rng(0).random(5000)}), name)
    assert (raised.value.filename, raised.value.strerror, contents()) == (name, "File too large", {})


def test_files_written_together_wait_for_each_other():
    with together():
        write_text("a", "first")
        assert not Path("a").exists()
        write_text("b", "second")
    assert contents() == {Path("a"): b"first", Path("b"): b"second"}


def test_a_killed_write_shows_nothing_and_is_cleared_up():
    write_text("secret.csv", "old")
    Path("secret.csv").chmod(0o640)
    python("""
        import os
        from octis_atm.files import replacing
        if not os.fork():
            with replacing("secret.csv") as partial:
                partial.write_text("half")
                os.kill(os.getpid(), 9)
        os.wait()
    """)
    (left,) = Path().glob(".*")
    assert stat.S_IMODE(left.stat().st_mode) == 0o600
    with replacing("secret.csv") as running:
        write_text("secret.csv", "new")
        assert (left.exists(), running.exists()) == (False, True)
    assert (list(contents()), stat.S_IMODE(Path("secret.csv").stat().st_mode)) == ([Path("secret.csv")], 0o640)


def test_a_folder_that_cannot_be_written_is_found_before_training(texts):
    write_text("old.model", "old")
    with disk_with_room_for(0):
        with pytest.raises(InputError, match=r"cannot write old\.model"):
            check_output("old.model", force=True)
        with pytest.raises(InputError, match="cannot write state"):
            ATM(num_iterations=10**6).fit(texts, checkpoint="state")


def test_a_failed_checkpoint_does_not_end_the_fit(texts):
    with disk_with_room_for(1000), pytest.warns(UserWarning, match="checkpoint state was not saved"):
        model = ATM(num_topics=4, seed=0, num_iterations=20).fit(texts, checkpoint="state")
    np.testing.assert_array_equal(model.components_, ATM(**model.get_params()).fit(texts).components_)


def test_a_checkpoint_belongs_to_its_embeddings(documents):
    def fit(seed):
        words = sorted({word for tokens in documents for word in tokens})
        vectors = np.random.default_rng(seed).random((len(words), 2))
        write_text("a.vec", "".join(f"{word} {x} {y}\n" for word, (x, y) in zip(words, vectors, strict=True)))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ETM(num_topics=4, num_epochs=1, embeddings_path="a.vec").fit(documents, checkpoint="state")

    np.testing.assert_array_equal(fit(0).components_, fit(0).components_)
    with pytest.raises(InputError, match="other embeddings"):
        fit(1)


def test_ctrl_c_in_the_first_epoch_keeps_what_was_learned(folder, monkeypatch):
    step = VariationalTrainer.step

    def stopped_after(steps):
        def interrupted(trainer):
            step(trainer)
            if trainer.steps_taken + 1 == steps:
                signal.raise_signal(signal.SIGINT)

        monkeypatch.setattr(VariationalTrainer, "step", interrupted)
        model = ETM(num_topics=4, seed=0, batch_size=8)
        with pytest.raises(KeyboardInterrupt):
            model.fit(folder)
        return model.components_

    assert not np.allclose(stopped_after(1), stopped_after(10))


def test_a_workbook_holds_any_text_or_says_so():
    ids = ["a\uffffb", "bell\x07", "=1+1", 10**18 + 1]
    write_table(pd.DataFrame({"id": ids}), "a.xlsx")
    assert pd.read_excel("a.xlsx", engine="calamine", dtype=str)["id"].tolist()[1:] == list(map(str, ids[1:]))
    assert len(pd.read_excel("a.xlsx", engine="openpyxl")) == 4
    with pytest.raises(InputError, match=r"a\.xlsx, row 2: a cell holds 32,767 characters"):
        write_table(pd.DataFrame({"text": ["long " * 7000]}), "a.xlsx")


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet", "a.jsonl"])
def test_any_table_that_was_read_can_be_written(name):
    rows = [
        {"id": 7, "text": "fresh bread", "label": ["x", "y"]},
        {"id": "b", "text": "late train", "day": pd.Timestamp(0)},
    ]
    write_table(read(rows).frame, name)
    assert (list(read(name)), read(name).ids) == (["fresh bread", "late train"], ["7", "b"])


def test_no_escape_sequence_reaches_the_terminal(cli, model, texts):
    name = "a\x1b[2J.csv"
    pd.DataFrame({"id": ["\x1b]0;x\x07"], "label": ["\x9b2J"], "text\x1b[0m": texts[:1]}).to_csv(name, index=False)
    runs = [("transform", model, name), ("transform", model, name, "-o", f"b{name}"), ("fit", f"no{name}")]
    for arguments in runs:
        _, printed, notes = cli(*arguments)
        assert (printed + notes).replace("\n", "").isprintable()
