"""Damaged and outsized files give one line that names them, soon and in little memory."""

import bz2
import gzip
import io
import json
import lzma
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from corpora import python

from octis_atm import InputError, read
from octis_atm.formats import lines

TEXT = b"".join(b"line %d of some text\n" % number for number in range(500))


def damaged(content):
    return content[:40] + bytes(40) + content[80:]


def workbook(rows=""):
    """With this XML after its two rows."""
    plain, changed = io.BytesIO(), io.BytesIO()
    pd.DataFrame({"text": ["fresh bread"]}).to_excel(plain, index=False, engine="xlsxwriter")
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(changed, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</sheetData>", f"{rows}</sheetData>".encode()))
    return changed.getvalue()


def cell_at(column, row):
    return f'<row r="{row}"><c r="{column}{row}"><v>1</v></c></row>'


BAD = {
    "a.txt.gz": (TEXT, "Not a gzipped file"),
    "b.txt.gz": (damaged(gzip.compress(TEXT)), "damaged"),
    "a.csv.xz": (damaged(lzma.compress(TEXT)), "damaged"),
    "a.jsonl.bz2": (damaged(bz2.compress(TEXT)), "damaged"),
    "a.xlsx": (workbook("<row><<"), "damaged"),
    "b.xlsx": (workbook()[:-30], "damaged"),
    "a.json": (b'{"text": "a"}\n' + b"[" * 100_000, "line 2: nested more than 100 deep"),
    "b.json": (b'{"a":' * 150 + b"1" + b"}" * 150, "line 1: nested more than 100 deep"),
    "a.csv": (b"text\n" + TEXT + b"caf\xe9\n", "line 502: not utf-8"),
    "b.csv": (b'id,text\n1,"opens\n2,she said "no" to it\n', "line 2: a cell opens with a double quote"),
}


@pytest.mark.parametrize("name", BAD)
def test_an_error_names_the_file_and_the_cause(name):
    content, cause = BAD[name]
    Path(name).write_bytes(content)
    with pytest.raises(InputError, match=f"^{name}.*{cause}"):
        list(read(name))


def test_a_line_without_end_is_refused(monkeypatch):
    monkeypatch.setattr(lines, "LONGEST_LINE", 1000)
    Path("a.txt").write_text("short\n" + "a" * 2_000_000)
    with pytest.raises(InputError, match=r"a\.txt, line 2: longer than 1,000 characters"):
        list(read("a.txt"))


def test_outsized_files_in_two_gigabytes():
    files = {
        "cell.tsv": (b'id\ttext\n1\t"' + b'a ""b"" ' * 1_250_000 + b'"\n', "1"),
        "keys.jsonl": ("\n".join(json.dumps({"text": "a b", f"key{n}": n}) for n in range(30_000)).encode(), "30000"),
        "wide.xlsx": (workbook("".join(f'<row r="{n}"><c r="XFD{n}" s="0"/></row>' for n in range(3, 9000))), "1"),
        "tall.xlsx": (workbook(cell_at("A", 2_000_000_000)), "refused"),
        "corner.xlsx": (workbook(cell_at("XFD", 1_000_000)), "refused"),
        "sparse.xlsx": (workbook(cell_at("XFD", 6_000)), "refused"),
        "ragged.csv": (b"text," + b",".join(b"c%d" % n for n in range(16_000)) + b"\na b" * 100_000, "refused"),
        "docword.a.txt": (b"100000000\n2\n2\n1 1 1\n2 2 1\n", "refused"),
    }
    Path("vocab.a.txt").write_text("ant\nbee\n")
    for name, (content, _) in files.items():
        Path(name).write_bytes(content)
    code = """
        import resource, sys
        resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
        from octis_atm import InputError, read
        for name in sys.argv[1:]:
            try:
                print(len(read(name)))
            except InputError as error:
                print("refused" if name in str(error) else error)
    """
    assert python(code, *files).stdout.split() == [result for _, result in files.values()]
