"""Writing a table in the format that its name asks for. Users' text stays text in a spreadsheet."""

import re
from pathlib import Path
from typing import IO, Any

import pandas as pd

from octis_atm.errors import InputError
from octis_atm.files import PathLike, replacing

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".json", ".parquet")
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@]")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_SHEET_ROWS, _SHEET_COLUMNS = 1_048_575, 16_384
_ROWS_AT_ONCE = 20_000


def inert(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula, behind the apostrophe that keeps it text."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value


def write_csv(table: pd.DataFrame, file: IO[bytes], separator: str = ",") -> None:
    """By Arrow, which formats numbers ten times as fast as pandas."""
    import pyarrow
    import pyarrow.csv

    for start in range(0, max(1, len(table)), _ROWS_AT_ONCE):
        columns = [
            pyarrow.array(column, from_pandas=True)
            if column.dtype.kind in "biuf"
            else pyarrow.array([None if pd.isna(value) else inert(str(value)) for value in column], pyarrow.string())
            for _, column in table.iloc[start : start + _ROWS_AT_ONCE].items()
        ]
        options = pyarrow.csv.WriteOptions(include_header=start == 0, delimiter=separator)
        pyarrow.csv.write_csv(pyarrow.table(columns, [inert(str(name)) for name in table.columns]), file, options)


def _write_parquet(table: pd.DataFrame, path: Path) -> None:
    """In pieces, between which Ctrl-C is heard. Proportions never repeat, so a dictionary would be wasted on them."""
    import pyarrow
    import pyarrow.parquet

    arrow = pyarrow.Table.from_pandas(table, preserve_index=False)
    repeating = [str(name) for name, column in table.items() if column.dtype.kind != "f"]
    with pyarrow.parquet.ParquetWriter(path, arrow.schema, use_dictionary=repeating) as writer:
        for piece in arrow.to_batches(5 * _ROWS_AT_ONCE):
            writer.write_batch(piece)


def _write_workbook(table: pd.DataFrame, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    if len(table) > _SHEET_ROWS or table.shape[1] > _SHEET_COLUMNS:
        raise InputError(f"a sheet holds {_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns; write CSV or Parquet")
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return None if pd.isna(value) else value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
        text.data_type = "s"  # even if it starts with =
        return text

    sheet.append(list(map(cell, table.columns)))
    for row in table.astype(object).itertuples(index=False):
        sheet.append(list(map(cell, row)))
    workbook.save(path)


def check_table_name(path: Path) -> None:
    if path.suffix.lower() not in ("", *TABLE_SUFFIXES):
        raise InputError(f"{path}: a table's name must end in one of {', '.join(TABLE_SUFFIXES)}")


def write_table(table: pd.DataFrame, path: PathLike) -> None:
    """In the format that the name's ending says."""
    check_table_name(Path(path))
    suffix = Path(path).suffix.lower()
    with replacing(path) as temporary:
        if suffix == ".parquet":
            _write_parquet(table, temporary)
        elif suffix == ".xlsx":
            _write_workbook(table, temporary)
        elif suffix in (".jsonl", ".json"):
            table.to_json(temporary, orient="records", lines=suffix == ".jsonl", force_ascii=False)
        else:
            with temporary.open("wb") as file:
                # Without the mark, Excel garbles all but ASCII.
                texts = (column.astype(str) for _, column in table.items() if column.dtype.kind not in "biuf")
                if not all("".join(map(str, values)).isascii() for values in (table.columns, *texts)):
                    file.write("\ufeff".encode())
                write_csv(table, file, "\t" if suffix == ".tsv" else ",")
