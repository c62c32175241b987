"""Which format a file has: by its name, or by its start where the name leaves that open."""

import os
import re
from pathlib import Path

from octis_atm.corpus.columns import Columns
from octis_atm.errors import InputError
from octis_atm.formats.bibliographies import is_bibliography
from octis_atm.formats.lines import Source, ending
from octis_atm.formats.separators import DECLARATION, NO_SEPARATOR, find_layout

_ENDINGS = {
    "csv": ".csv",
    "tsv": ".tsv .tab",
    "xlsx": ".xlsx .xlsm .xlsb .xls .ods",
    "jsonl": ".jsonl .ndjson .json",
    "parquet": ".parquet .pq",
    "ris": ".ris .nbib .ciw",
    "mbox": ".mbox",
    "folder": ".eml .pdf .docx .html .htm",
    "uci": ".uci",
}
_FORMATS = {suffix: name for name, suffixes in _ENDINGS.items() for suffix in suffixes.split()}

# With its date, since not every program escapes a line of a message that starts with "From".
MAILBOX_SEPARATOR = rb"(?m)^From \S+ +\w{3},? .*\d\d:\d\d.*\n"
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*"[^\n]*"\s*[,\]]')

_AS_A_TABLE = "save its documents as CSV, xlsx or plain text"
_AS_RIS = "export the records as RIS or CSV"
_UNREADABLE = [
    (rb"PK\x03\x04", "a zip archive or an Office file", "unpack it, or give it its proper ending"),
    (rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ", "a compressed file", "unpack it, or end its name in .gz, .bz2 or .xz"),
    (rb"(?s:.{257})ustar", "a tar archive", "unpack it"),
    (rb"PAR1\x15", "Parquet", "pass --format parquet"),
    (rb"%PDF-", "a PDF", "end its name in .pdf"),
    (rb"\xd0\xcf\x11\xe0|\{\\rtf", "an old Office file", "save it as docx or xlsx"),
    (rb"SQLite format 3", "an SQLite database", _AS_A_TABLE),
    (rb'(?s:.{8})\{"__metadata__"', "a saved model", "documents belong here"),
    (rb"\x80[\x02-\x05]", "a Python pickle", _AS_A_TABLE),
    (rb"\s*<(?i:\?xml|!doctype|html[ >])", "XML or a web page", f"{_AS_A_TABLE}, or pass --format lines"),
    (rb"\s*(%.*\n\s*)*@\w+\{[^\s,]*,\s+\w+ *=", "BibTeX", _AS_RIS),
    (rb"\s*%0 \w", "EndNote's tagged text", _AS_RIS),
    (rb"Scopus\s+EXPORT DATE", "Scopus's plain text", _AS_RIS),
    (rb"\s*1[.:] (?s:.*)\sPMID: \d+", "PubMed's text for reading", "export the records in the format named PubMed"),
    (rb"WEBVTT|1\s+\d\d:\d\d:\d\d,\d+ -->", "subtitles", _AS_A_TABLE),
    (rb"%%MatrixMarket", "a Matrix Market file", "in Python, pass scipy.io.mmread(path) and a vocabulary"),
]
_START = 2**14


def format_of_path(path: Path) -> str | None:
    """For the formats that are read by their path: folders, their documents, and files with companions."""
    named = _FORMATS.get(ending(path.name))
    if path.is_dir():
        return "octis" if (path / "corpus.tsv").exists() else "parquet" if named == "parquet" else "folder"
    if path.name == "corpus.tsv" and path.with_name("vocabulary.txt").exists():
        return "octis"
    if path.name.lower().startswith("docword") or (named is None and os.path.exists(f"{path}.vocab")):  # noqa: PTH110
        return "uci"
    return named if named in ("folder", "uci") else None


def _check_readable(source: Source) -> None:
    start = source.read_bytes(_START).removeprefix(b"\xef\xbb\xbf")
    for pattern, kind, advice in _UNREADABLE:
        if re.match(pattern, start):
            raise InputError(f"{source.name} looks like {kind}, which cannot be read as documents; {advice}")


def _is_table(start: str, columns: Columns) -> bool:
    """Lines of prose never all have the same tabs, and seldom the same commas under a row of bare names."""
    separator, header, regularity = find_layout(start, "\t", columns)
    if separator == NO_SEPARATOR or start.strip().count("\n") < 1:
        return False
    if header.is_named:
        return regularity > 0.5
    if separator == "\t":
        return regularity > 0.9 and sum(map(bool, header.cells)) > 1
    return regularity == 1 and not header.looks_like_data and f"{header.cells[0]}{separator} " not in start


def format_of(source: Source, columns: Columns) -> str:
    named = _FORMATS.get(ending(source.name))
    if named in (None, "csv", "tsv"):
        _check_readable(source)
    if named:
        return named
    if re.match(MAILBOX_SEPARATOR, source.read_bytes(_START)):  # each message has its own encoding
        return "mbox"
    start = next(source.blocks(), "")
    if is_bibliography(start):
        return "ris"
    if _JSON.match(start):
        return "jsonl"
    return "csv" if columns.text or DECLARATION.match(start) or _is_table(start, columns) else "lines"
