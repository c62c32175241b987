"""From the rows of a sheet or a delimited file to a data frame."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from octis_atm.corpus.columns import Columns, cell_text
from octis_atm.errors import InputError
from octis_atm.formats.headers import ROWS_TO_EXAMINE, find_header

MOST_CELLS = 100_000_000


def typed_column(values: Sequence[Any]) -> pd.Series:
    """With the type that its values share. Whole numbers stay exact beside missing ones."""
    column = pd.Series(values, dtype=object)
    kind = pd.api.types.infer_dtype(column)
    try:
        if kind in ("date", "datetime"):
            return pd.to_datetime(column)
        if kind in ("floating", "mixed-integer-float"):
            numbers = column.astype(float)
            is_whole = ((numbers % 1 == 0) & (numbers.abs() < 2**53) | numbers.isna()).all()  # a sheet has only floats
            return numbers.astype("Int64") if is_whole else numbers
        return column.astype("Int64") if kind == "integer" else column.infer_objects()
    except (OverflowError, TypeError, ValueError):  # beyond what pandas' types hold
        return column


def _is_blank(row: Sequence[Any]) -> bool:
    for value in row:  # noqa: SIM110 (a generator for each row is slow)
        if value is not None and not (isinstance(value, str) and not value.strip()):
            return False
    return True


def frame_from_rows(rows: Iterable[Sequence[Any]], columns: Columns, source: str) -> pd.DataFrame:
    """A row with nothing in any cell is skipped, but the empty cell of a single column keeps its place."""
    remaining = iter(rows)
    leading = list(itertools.islice(remaining, ROWS_TO_EXAMINE))
    header = find_header([list(map(cell_text, row)) for row in leading], columns)
    names = header.names(source)
    width, kept = len(names), []
    for number, row in enumerate(itertools.chain(leading[header.start :], remaining), header.start + 1):
        if not row or (width > 1 and _is_blank(row)):
            continue
        if len(row) > width and not _is_blank(row[width:]):
            raise InputError(
                f"{source}, row {number}: the row starting {cell_text(row[0])[:40]!r} has more cells than the "
                f"header's {width}; text that holds the separator must be in double quotes"
            )
        kept.append(row)
        if len(kept) * width > MOST_CELLS:
            raise InputError(f"{source}, row {number}: the table has more than {MOST_CELLS:,} cells")
    cells = itertools.zip_longest(names, *kept)
    return pd.DataFrame({name: typed_column(values) for name, *values in itertools.islice(cells, width)})
