"""Writing CSV. pandas and Arrow take longer to import than a small job lasts, and are slower with numbers."""

import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from typing import IO, TYPE_CHECKING, Any, TypeAlias

import numpy as np

from octis_atm import _text
from octis_atm.corpus.columns import cell_text, is_blank, is_list
from octis_atm.parallel import in_threads

if TYPE_CHECKING:
    import pandas as pd

Table: TypeAlias = "pd.DataFrame | Mapping[str, np.ndarray]"

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@]")
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_CELLS_AT_ONCE = 200_000


def inert(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula, behind the apostrophe that keeps it text."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value


def written(value: Any) -> str:
    """A list, such as a document's labels, has semicolons between its items."""
    return "; ".join(map(cell_text, value)) if is_list(value) else cell_text(value)


def _is_numeric(column: Any) -> bool:
    return column.dtype.kind in "biuf"


def _array(column: Any) -> Any:
    """numpy's for plain numbers, and otherwise pandas' own, which keeps dates and gaps as they are."""
    is_plain = _is_numeric(column) and isinstance(column.dtype, np.dtype)
    return np.asanyarray(column) if is_plain else getattr(column, "array", column)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _float_type(column: Any) -> Any:
    return column.dtype.type if isinstance(column, np.ndarray) and column.dtype.char in "fd" else None


def _cells(column: Any, as_text: Callable[[str], str]) -> list[str]:
    if _is_numeric(column):
        return ["" if is_blank(value) else str(value).lower() for value in column.tolist()]
    return [
        _quoted(as_text(value)) if type(value) is str else "" if is_blank(value) else _quoted(as_text(written(value)))
        for value in np.asarray(column, dtype=object).tolist()
    ]


def _parts(columns: list[Any], separator: str, as_text: Callable[[str], str]) -> Iterator[list[str]]:
    """Columns of text. Neighbouring columns of floats make one."""
    for float_type, neighbours in itertools.groupby(columns, _float_type):
        if float_type:
            yield _text.number_rows(np.stack(list(neighbours)).T, separator)
        else:
            yield from (_cells(column, as_text) for column in neighbours)


def is_ascii(table: Table) -> bool:
    texts = (np.asarray(column, dtype=object).tolist() for _, column in table.items() if not _is_numeric(column))
    return all(all(map(str.isascii, map(str, values))) for values in itertools.chain([table.keys()], texts))


def write_csv(table: Table, file: IO[bytes], separator: str = ",", as_text: Callable[[str], str] = inert) -> None:
    """Text is always quoted, and a missing value is an empty cell."""
    columns = [_array(column) for _, column in table.items()]
    step = max(1, _CELLS_AT_ONCE // max(20, len(columns)))

    def lines(start: int) -> bytes:
        parts = _parts([column[start : start + step] for column in columns], separator, as_text)
        return "\n".join([*map(separator.join, zip(*parts, strict=True)), ""]).encode()

    file.write(f"{separator.join(_quoted(as_text(str(name))) for name in table)}\n".encode())
    for block in in_threads(lines, range(0, max(map(len, columns), default=0), step)):
        file.write(block)
