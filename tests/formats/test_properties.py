"""Random tables come back as they were written, and random damage gives nothing worse than an InputError."""

import contextlib
import csv
import io
import warnings
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from octis_atm import InputError, read

SAMPLES = [path for path in sorted((Path(__file__).parent / "samples").rglob("*")) if path.is_file()]
AWKWARD = ['"', '""', ",", ";", "\t", "|", "\n", " ", "'", "\\", "=1", "007", "NA", "text", "Article", "é", "書", "😀"]
CELLS = st.lists(st.sampled_from([*AWKWARD, "word", "two words"]), max_size=6).map("".join)
HEADINGS = st.sampled_from(["2023", "a,b", 'say "x"', "Why; or why not?", "two\nlines", "Größe", "notes", "a|b"])
ROWS = st.lists(st.tuples(st.from_regex(r"[0-9a-f]{1,20}", fullmatch=True), CELLS, CELLS), min_size=1, max_size=8)

WRITERS = {
    "a.csv": lambda table, name: table.to_csv(name, index=False),
    "quoted.csv": lambda table, name: table.to_csv(name, index=False, quoting=csv.QUOTE_ALL, lineterminator="\r\n"),
    "semicolons.csv.gz": lambda table, name: table.to_csv(name, index=False, sep=";", encoding="utf-8-sig"),
    "a.tsv": lambda table, name: table.to_csv(name, index=False, sep="\t"),
    "a.jsonl": lambda table, name: table.to_json(name, orient="records", lines=True),
    "a.json": lambda table, name: table.to_json(name),
    "split.json": lambda table, name: table.to_json(name, orient="split"),
    "a.parquet": lambda table, name: table.to_parquet(name),
    "a.xlsx": lambda table, name: table.to_excel(
        name, index=False, engine="xlsxwriter", engine_kwargs={"options": {"strings_to_formulas": False}}
    ),
}


@pytest.mark.parametrize("name", WRITERS)
@given(rows=ROWS, heading=HEADINGS, order=st.permutations(range(3)), named=st.booleans())
def test_a_table_comes_back(name, rows, heading, order, named):
    table = pd.DataFrame(rows, columns=["id", "text", heading])
    table.loc[0, "text"] = "a first text of several words" + table.loc[0, "text"]
    WRITERS[name](table.iloc[:, list(order)], name)
    documents = read(name, text_column="text" if named else ())
    assert (list(documents), documents.ids) == (table["text"].tolist(), table["id"].tolist())


@given(st.lists(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\n\ufeff"))))
def test_lines_come_back(texts):
    content = "".join(f"{text}\r\n" for text in texts).encode()
    assert list(read(io.BytesIO(content), format="lines")) == texts


PIECES = st.sampled_from([*AWKWARD, *"{}[]:\r\0", "null", "\\ud83d", "ER  - \n", "sep=", "\u0301"]).map(str.encode)
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 300), PIECES | st.binary(max_size=3)), max_size=6)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
@given(edits=EDITS, renamed=st.booleans())
def test_a_damaged_sample_is_read_or_refused(sample, edits, renamed):
    content = bytearray(sample.read_bytes()[:8000])
    for share, length, piece in edits:
        start = int(share**2 * len(content))  # mostly near the header
        content[start : start + length] = piece
    path = Path("renamed.txt" if renamed else sample.name)
    path.write_bytes(content)
    with contextlib.suppress(InputError), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        documents = read(path)
        assert len(documents) == len(documents.names()) == len(list(documents)) == len(documents.tokenized())
