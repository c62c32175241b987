"""Tables from CSV, TSV, xlsx, JSON and Parquet files."""

import csv
import json
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from octis_atm.corpus.columns import Columns
from octis_atm.errors import InputError
from octis_atm.formats.lines import open_lines
from octis_atm.formats.tables import (
    ROWS_TO_EXAMINE,
    Table,
    filled,
    find_header,
    name_key,
    names_text,
    table_from_records,
    table_from_rows,
)

_SEPARATORS = [",", ";", "\t", "|"]
_LONGEST_CELL = 2**31 - 1


def _choose_separator(lines: list[str], default: str, columns: Columns) -> str | None:
    """The separator that gives rows of one width, or None for a single column."""

    def merit(separator: str) -> tuple[bool, float, bool]:
        rows: list[Sequence[Any]] = [row for row in csv.reader(lines, delimiter=separator) if filled(row)]
        header = rows[find_header(rows, columns)] if rows else []
        if len(header) < 2:
            return False, 0.0, False
        share_as_wide = sum(len(row) == len(header) for row in rows) / len(rows)
        return names_text(columns, header), share_as_wide, separator == default

    best = max(_SEPARATORS, key=merit)
    is_named, share_as_wide, _ = merit(best)
    alone = names_text(columns, [line.strip('"\n') for line in lines[:5]])
    return best if is_named or (share_as_wide > 0.5 and not alone) else None


def _delimited_rows(lines: Iterable[str], separator: str | None, source: str) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=separator or "\x1f", strict=True, skipinitialspace=separator != "\t")
    start = 1
    try:
        for row in reader:
            yield row
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{source}, line {start}: a cell opens with a double quote but does not end with one ({error}); "
            'write a quote inside a quoted cell as ""'
        ) from None


def read_delimited(path: Path, encoding: str, default_separator: str, columns: Columns) -> Table:
    csv.field_size_limit(_LONGEST_CELL)
    with open_lines(path, encoding) as file:
        lines = list(file)
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\n', lines[0])):  # Excel's convention
        separator: str | None = declared[1]
        lines[0] = "\n"
    else:
        separator = _choose_separator(lines[: 10 * ROWS_TO_EXAMINE], default_separator, columns)
    if separator == "\t":
        # Most programs write tab-separated text without quoting, and a quote in it is only a quote.
        unquoted = [line.removesuffix("\n").split("\t") for line in lines if line.strip()]
        every_line_is_a_row = len({len(row) for row in unquoted}) == 1
        cells = (cell for row in unquoted for cell in row if cell.startswith('"'))
        if every_line_is_a_row and not all(re.fullmatch(r'"([^"]|"")*"', cell) for cell in cells):
            return table_from_rows(unquoted, columns, str(path))
    return table_from_rows(_delimited_rows(lines, separator, str(path)), columns, str(path))


def read_workbook(path: Path, sheet: str | None, columns: Columns) -> Table:
    import openpyxl

    with path.open("rb") as file:
        try:
            workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
        except (zipfile.BadZipFile, KeyError) as error:
            raise InputError(f"{path} is not an xlsx workbook ({error})") from None
        sheets = {}
        for worksheet in workbook.worksheets:
            worksheet.reset_dimensions()  # some programs record a wrong size, which would drop rows
            wanted = name_key(worksheet.title) == name_key(sheet) if sheet else worksheet.sheet_state == "visible"
            if wanted and any(map(filled, worksheet.values)):
                sheets[worksheet.title] = worksheet
        if len(sheets) != 1:
            raise InputError(f"{path}: choose a sheet that holds the documents with --sheet: {workbook.sheetnames}")
        return table_from_rows(sheets.popitem()[1].values, columns, str(path))


def read_json(path: Path, encoding: str) -> Table:
    """JSON Lines, or one list of records."""
    with open_lines(path, encoding) as file:
        text = "".join(file)
    decoder, space, values = json.JSONDecoder(), re.compile(r"\s*"), []
    at = len(text) - len(text.lstrip())
    try:
        while at < len(text):
            value, at = decoder.raw_decode(text, at)
            values.append(value)
            at = space.match(text, at).end()  # type: ignore[union-attr]
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid JSON ({error.msg})") from None
    return table_from_records(values[0] if len(values) == 1 and isinstance(values[0], list) else values)


def read_parquet(path: Path) -> Table:
    import pyarrow
    import pyarrow.parquet

    try:
        return dict(pyarrow.parquet.read_table(path).to_pydict())
    except pyarrow.ArrowInvalid as error:
        raise InputError(f"{path} is not a Parquet file ({error})") from None
