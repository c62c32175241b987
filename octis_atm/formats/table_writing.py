"""Writing a table in the format that its name asks for. Users' text stays text in a spreadsheet."""

import datetime
import io
import itertools
import numbers
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from octis_atm.corpus.columns import is_blank
from octis_atm.errors import InputError
from octis_atm.files import PathLike, replacing
from octis_atm.formats.csv_writing import Table, is_ascii, write_csv, written

if TYPE_CHECKING:
    import pandas as pd

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".json", ".parquet")
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_575, 16_384, 32_767
_ROWS_AT_ONCE = 100_000


def _has_one_type(column: "pd.Series") -> bool:
    import pyarrow

    try:
        pyarrow.array(column, from_pandas=True)
    except (pyarrow.ArrowException, OverflowError):
        return False
    return True


def _write_parquet(table: "pd.DataFrame", path: Path) -> None:
    """In pieces, between which Ctrl-C is heard. Proportions never repeat, so a dictionary would be wasted on them."""
    import pyarrow
    import pyarrow.parquet

    # A sheet's column may hold cells of several kinds, and Parquet's may not.
    mixed = [name for name, column in table.items() if column.dtype == object and not _has_one_type(column)]
    table = table.assign(**{str(name): table[name].map(written) for name in mixed})
    arrow = pyarrow.Table.from_pandas(table, preserve_index=False)
    repeating = [str(name) for name, column in table.items() if column.dtype.kind != "f"]
    with pyarrow.parquet.ParquetWriter(path, arrow.schema, use_dictionary=repeating) as writer:
        for piece in arrow.to_batches(_ROWS_AT_ONCE):
            writer.write_batch(piece)


def _workbook(table: "pd.DataFrame", name: PathLike) -> bytes:
    import xlsxwriter

    if len(table) > _SHEET_ROWS or table.shape[1] > _SHEET_COLUMNS:
        raise InputError(
            f"{name}: a sheet holds {_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns; write CSV or Parquet"
        )
    packed = io.BytesIO()
    with tempfile.TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
        workbook = xlsxwriter.Workbook(packed, options | {"remove_timezone": True, "nan_inf_to_errors": True})
        sheet = workbook.add_worksheet()
        for row, values in enumerate(itertools.chain([table.columns], table.astype(object).itertuples(index=False))):
            for column, value in enumerate(values):
                if _is_number_or_date(value):
                    sheet.write(row, column, value)
                elif len(text := written(value)) > _CELL_CHARACTERS:
                    raise InputError(
                        f"{name}, row {row + 1}: a cell holds {_CELL_CHARACTERS:,} characters, and this "
                        f"{table.columns[column]} has {len(text):,}; write CSV or Parquet"
                    )
                elif text:
                    sheet.write_string(row, column, text)  # even if it starts with =
        try:
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    return packed.getvalue()


def _is_number_or_date(value: Any) -> bool:
    if isinstance(value, numbers.Integral):  # a spreadsheet would round a longer id
        return abs(int(value)) < 10**15
    return isinstance(value, numbers.Real | datetime.date) and not is_blank(value)


def check_table_name(path: Path) -> None:
    if path.suffix.lower() not in ("", *TABLE_SUFFIXES):
        raise InputError(f"{path}: a table's name must end in one of {', '.join(TABLE_SUFFIXES)}")


def is_delimited(path: PathLike) -> bool:
    return Path(path).suffix.lower() in ("", ".csv", ".tsv")


def write_table(table: Table, path: PathLike) -> None:
    """In the format that the name's ending says. Only a delimited file can be written from plain columns."""
    check_table_name(Path(path))
    suffix = Path(path).suffix.lower()
    with replacing(path) as temporary:
        if is_delimited(path):
            with temporary.open("wb") as file:
                if not is_ascii(table):  # without the mark, Excel garbles the rest
                    file.write("\ufeff".encode())
                write_csv(table, file, "\t" if suffix == ".tsv" else ",")
            return
        assert not isinstance(table, Mapping)
        if suffix == ".parquet":
            _write_parquet(table, temporary)
        elif suffix == ".xlsx":
            temporary.write_bytes(_workbook(table, path))
        else:
            table.to_json(temporary, orient="records", lines=suffix == ".jsonl", force_ascii=False, date_format="iso")
