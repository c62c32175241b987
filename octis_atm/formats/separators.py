"""What separates the cells of a text file, if anything does."""

import csv
import io
import itertools
import re
from collections.abc import Iterable
from typing import NamedTuple

from octis_atm.corpus.columns import Columns
from octis_atm.formats.headers import ROWS_TO_EXAMINE, Header, Row, find_header

SEPARATORS = ",;\t|"
NO_SEPARATOR = "\x1f"  # for a table of one column, whose commas are part of its text
_CHARACTERS_TO_EXAMINE = 2**21
DECLARATION = re.compile(r'"?sep=([ -~\t])"?\n')  # Excel's convention


class Layout(NamedTuple):
    separator: str
    header: Header
    regularity: float  # the share of rows that are as wide as the header


def split_rows(lines: Iterable[str], separator: str, **options: bool | int) -> "csv._reader":  # type: ignore[name-defined]
    csv.field_size_limit(2**31 - 1)
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator in ",;|", **options)  # type: ignore[arg-type]


def _layout(start: str, separator: str, columns: Columns) -> Layout:
    rows: list[Row] = list(itertools.islice(split_rows(io.StringIO(start), separator), ROWS_TO_EXAMINE))
    header = find_header(rows, columns)
    body = [row for row in rows[header.start :] if row]
    width = len(header.cells)
    as_wide = sum(len(row) >= width and not any(row[width:]) for row in body)
    return Layout(separator, header, as_wide / len(body) if body else 1.0)


def _is_a_table(layout: Layout, start: str) -> bool:
    header = layout.header
    if len(header.cells) < 2:
        return False
    if header.is_named:
        return True
    # One heading over sentences with commas has the shape of a title over a table. Prose puts a space after them.
    is_prose = header.looks_like_data or f"{header.cells[0]}{layout.separator} " in start
    return layout.regularity > 0.5 and not (header.has_rows_above and is_prose)


def find_layout(start: str, usual_separator: str, columns: Columns) -> Layout:
    """The separator that gives the start of a file the most regular rows."""
    start = start[:_CHARACTERS_TO_EXAMINE]
    layouts = (_layout(start, separator, columns) for separator in SEPARATORS if separator in start)
    tables = [layout for layout in layouts if _is_a_table(layout, start)]
    if not tables:
        return _layout(start, NO_SEPARATOR, columns)

    def merit(table: Layout) -> tuple[bool, bool, float, bool]:
        is_named_at_the_top = table.header.is_named and not table.header.has_rows_above
        return table.header.is_named, is_named_at_the_top, table.regularity, table.separator == usual_separator

    return max(tables, key=merit)
