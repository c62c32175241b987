"""Tagged bibliographies: RIS, and the plain text of Web of Science and PubMed.

rispy has no reader for PubMed's, and drops a repeated field and a last record that lacks its end mark.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from octis_atm.errors import InputError
from octis_atm.formats.lines import Source


class _Style(NamedTuple):
    opening: re.Pattern[str]  # of the file
    field: re.Pattern[str]
    first_tag: str  # of a record


_STYLES = [
    _Style(re.compile(r"(.*\n){0,10}TY  ?- \w+ *\n"), re.compile(r"([A-Z][A-Z0-9])  ?-(?: |$)(.*)"), "TY"),
    _Style(re.compile(r"\s*PMID- \d"), re.compile(r"(?=.{4}-)([A-Z]{2,4}) *- ?(.*)"), "PMID"),
    _Style(re.compile(r"\s*(FN .*\nVR .*\n\s*)?PT [A-Z]\n"), re.compile(r"([A-Z][A-Z0-9])(?: |$)(.*)"), "PT"),
]
_SYNONYMS = {"T1": "TI", "N2": "AB"}
_DATES = ["PY", "Y1", "DP", "DA"]
_YEAR = re.compile(r"\b\d{4}\b")


def is_bibliography(start: str) -> bool:
    return any(style.opening.match(start) for style in _STYLES)


def _tagged_records(source: Source, style: _Style) -> Iterator[dict[str, list[str]]]:
    """Each tag's lines. A line without a tag continues the field above it."""
    record: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in source.lines():
        field = style.field.match(line.removeprefix("\ufeff"))  # joined exports each bring a byte order mark
        if not field:
            lines.append(line)
            continue
        tag, lines = field[1], []
        if tag in (style.first_tag, "ER") and record:
            yield record
            record = {}
        if record or tag == style.first_tag:
            lines = record.setdefault(tag, [])
            lines += [";", field[2]] if lines else [field[2]]
    if record:
        yield record


def read_bibliography(source: Source) -> Iterator[dict[str, str | int | None]]:
    """A record for each work, with a field for each tag and one for its year."""
    start = next(source.blocks(), "")
    style = next((style for style in _STYLES if style.opening.match(start)), None)
    if style is None:
        raise InputError(f"{source.name} is not RIS, nor the tagged text of Web of Science or PubMed")
    for record in _tagged_records(source, style):
        fields = {tag: " ".join(" ".join(lines).split()).replace(" ; ", "; ") for tag, lines in record.items()}
        for synonym, tag in _SYNONYMS.items():
            if synonym in fields and tag not in fields:
                fields[tag] = fields.pop(synonym)
        year = _YEAR.search(" ".join(fields.get(tag, "") for tag in _DATES))
        yield {"TI": "", "AB": "", **fields, "year": int(year[0]) if year else None}
