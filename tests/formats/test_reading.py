import gzip
import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from octis_atm import InputError, read
from octis_atm.formats.octis_folder import write_octis_folder
from octis_atm.text.pipeline import GivenWords
from octis_atm.text.tokens import Vocabulary

TEXTS = ['Ça va, "très" bien; merci à vous', "null", "", "two\nlines of text in one cell"]
IDS, LABELS = ["007", "b", "c", "4"], ["x", "NA", "y", "x"]
FRAME = pd.DataFrame({"id": IDS, "text": TEXTS, "label": LABELS})
CSV = FRAME.to_csv(index=False)


def workbook(path, *rows_above):
    book = openpyxl.Workbook()
    for row in [*rows_above, ["ID", "Text", "Label"], *zip([*IDS[:3], 4], TEXTS, LABELS, strict=True)]:
        book.active.append(row)
    book.create_sheet("Empty")
    book.save(path)


SAVED_AS = {
    "clean.csv": CSV.encode(),
    "bom.csv": CSV.encode("utf-8-sig"),
    "crlf.CSV": CSV.replace("\n", "\r\n").encode(),
    "cr.csv": CSV.replace("\n", "\r").encode(),
    "semicolons.csv": FRAME.to_csv(index=False, sep=";").encode(),
    "declared.csv": ("sep=|\n" + FRAME.to_csv(index=False, sep="|")).encode(),
    "fenced.csv": f"```csv\n{CSV}```\n".encode(),
    "tabs.csv": FRAME.to_csv(index=False, sep="\t").encode(),
    "table.tsv": FRAME.to_csv(index=False, sep="\t").encode(),
    "empty_rows.csv": ("\n" + CSV.replace("b,null", ",,\n\nb,null") + ",,\n\n").encode(),
    "title.csv": ("Survey answers, 2026\n\n" + CSV).encode(),
    "padded_title.csv": ("Text,,\n,,\n" + CSV).encode(),
    "header_case.csv": CSV.replace("id,text,label", " ID , TEXT,Label").encode(),
    "index.csv": FRAME.to_csv().encode(),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "lines.jsonl": ("\ufeff" + FRAME.to_json(orient="records", lines=True) + "\n\n").encode(),
    "list.json": FRAME.to_json(orient="records", indent=1).encode(),
    "table.parquet": FRAME.to_parquet(),
    "clean.xlsx": workbook,
    "title.xlsx": lambda path: workbook(path, ["Survey answers"], []),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_table_however_it_was_saved(name):
    content = SAVED_AS[name]
    content(name) if callable(content) else Path(name).write_bytes(content)
    documents = read(name)
    assert (list(documents), documents.ids, documents.labels) == (TEXTS, IDS, LABELS)


def reading(name, content, **options):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read(name, **options)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_other_encodings_must_be_named(name, encoding):
    with pytest.raises(InputError, match="--encoding"):
        list(reading(name, CSV.encode(encoding)))
    assert "très" in " ".join(read(name, encoding=encoding))


def test_every_line_keeps_its_place():
    assert list(reading("a.txt", '\ufeff"one\r\n\r\nnull\u2028too\x0c\r\n')) == ['"one', "", "null\u2028too\x0c"]


def test_one_column_keeps_its_commas():
    assert list(reading("a.csv", 'Text\nYes, quite, really\n"No, never"\n')) == ["Yes, quite, really", "No, never"]


def test_a_quote_in_unquoted_tsv_merges_nothing():
    assert list(reading("a.tsv", 'id\ttext\n1\t"It begins\n2\tand ends"\n')) == ['"It begins', 'and ends"']


def test_choosing_columns():
    table = "Key,Question,Long Answer,Score\nq1,why is the sky blue,because air scatters light,3\n"
    with pytest.raises(InputError, match=r"which column is the text.*'Question', 'Long Answer'"):
        reading("a.csv", table)
    documents = read("a.csv", text_column=["question", "long_answer"], id_column="KEY", label_column="score")
    assert (list(documents), documents.ids, documents.labels) == (
        ["why is the sky blue\nbecause air scatters light"],
        ["q1"],
        ["3"],
    )
    with pytest.raises(InputError, match=r"no column 'body'; its columns are 'Key'"):
        read("a.csv", text_column="body")
    assert list(reading("b.csv", "document,Comment\n17,the wait was far too long\n")) == ["the wait was far too long"]


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "id,text\n", "no rows"),
        ("a.csv", "id,text\n1,fine\n2,fine\n3,not, quoted\n", "row starting '3' has more cells"),
        ("a.csv", 'id,text\n1,"never closed\n2,next\n', "line 2: a cell opens with a double quote"),
        ("a.csv", "1,the first story\n2,the second story\n", "no header row"),
        ("a.csv", "a,b\n1,2\n", "no column of text"),
        ("a.csv", "text,label\n,sport and games\n", "'text' is empty"),
        ("a.csv", "score,city\n1,Oslo\n2,Rome\n", "which column is the text"),
        ("a.jsonl", '{"text": "a"}\n{"text": oops}\n', "line 2: not valid JSON"),
        ("a.xlsx", "id,text", "not an xlsx workbook"),
        ("a.parquet", "id,text", "not a Parquet file"),
        ("a.txt.gz", gzip.compress(b"some text" * 99)[:-9], "cut short"),
        ("a.doc", b"\xd0\xcf\x11\xe0", "cannot be read"),
        ("docword.a.txt", "1\n1\n1\n1 1 1\n", "vocab.a.txt"),
    ],
)
def test_bad_files_name_the_cause(name, content, problem):
    with pytest.raises(InputError, match=problem):
        list(reading(name, content))


def test_a_workbook_with_two_sheets():
    with pd.ExcelWriter("a.xlsx") as book:
        FRAME.to_excel(book, sheet_name="All", index=False)
        FRAME[:1].to_excel(book, sheet_name="First", index=False)
    with pytest.raises(InputError, match=r"--sheet: \['All', 'First'\]"):
        read("a.xlsx")
    assert list(read("a.xlsx", sheet="first")) == TEXTS[:1]


def test_a_folder_of_files():
    for name in ("news/sport/b.TXT", "news/art/101", "news/.hidden/c.txt", "news/art/logo.png"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(f"about\n{name}")
    with pytest.warns(UserWarning, match="passed over 1 files"):
        documents = read("news")
    assert list(documents) == ["about\nnews/art/101", "about\nnews/sport/b.TXT"]
    assert (documents.ids, documents.labels) == (["art/101", "sport/b.TXT"], ["art", "sport"])


def test_uci_bag_of_words():
    Path("vocab.a.txt").write_text("apple\npear\nfig\n")
    documents = reading("docword.a.txt.gz", gzip.compress(b"3\n3\n3\n1 1 2\n1 3 5\n3 2 1\n"))
    assert documents.counts.toarray().tolist() == [[2, 0, 5], [0, 0, 0], [0, 1, 0]]
    assert list(documents) == ["fig apple", "", "pear"]
    for content, problem in [
        ("1\n3\n2\n1 1 2\n", "announces"),
        ("1\n3\n1\n1 0 2\n", "out of range"),
        ("x\n", "three sizes"),
    ]:
        with pytest.raises(InputError, match=problem):
            reading("docword.a.txt", content)


def octis_folder(rows):
    Path("set").mkdir(exist_ok=True)
    Path("set/corpus.tsv").write_text(rows, encoding="utf-8")
    return read("set")


def test_octis_rows_that_octis_misreads():
    documents = octis_folder(
        'null\tTrain\ta\n"quoted NASA\ttraining\tb\n\nnan\tvalidation\tc\n\ttest\td\ne-mail हिन्दी"\tTEST \te\n'
    )
    assert list(documents.tokens) == [["null"], ['"quoted', "NASA"], ["nan"], [], ["e-mail", 'हिन्दी"']]
    assert (documents.partitions.tolist(), documents.labels) == ([0, 0, 1, 2, 2], list("abcde"))
    assert octis_folder("a b\nc d\n").partitions.tolist() == [0, 0]
    with pytest.raises(InputError, match="line 2: the partition 'holdout'"):
        octis_folder("a\ttrain\nb\tholdout\n")
    with pytest.raises(InputError, match="line 2: no partition"):
        octis_folder("a\ttrain\nb\n")


def test_a_prepared_folder_loads_alike_in_octis():
    rows = [
        {"text": words, "label": "a\tb", "id": f"d{n}"}
        for n, words in enumerate([["null"], [], ['"x', "y"], ["y"]] * 5)
    ]
    documents = reading("a.jsonl", "\n".join(map(json.dumps, rows)))
    assert (
        write_octis_folder(Path("set"), documents, GivenWords(Vocabulary(["null", '"x', "y"])), 0.2, 0.2, seed=0) == 5
    )
    ours, theirs = read("set"), pytest.importorskip("octis.dataset.dataset").Dataset()
    theirs.load_custom_dataset_from_folder("set")
    assert list(ours.tokens) == theirs.get_corpus() == [rows[int(name[1:])]["text"] for name in ours.ids]
    assert list(map(len, theirs.get_partitioned_corpus())) == [9, 3, 3]
    assert ours.labels == theirs.get_labels()
