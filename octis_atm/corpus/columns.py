"""What the columns of a user's table are for, and the text of its cells."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from octis_atm.text.tokens import is_missing

if TYPE_CHECKING:
    import pandas as pd

_ROWS_AT_ONCE = 10_000
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
# Scripts without spaces have about two characters a word.
_WORD = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff]{1,2}|(?<!\S)[^\w\s]{0,3}[^\W\d_]")
_CHARACTERS_TO_COUNT = 3000
_PLACEHOLDER = re.compile(
    r"\W*(n/?a|n\.a|nan|null|none|not (applicable|available)|no abstract( is)?( available| provided)?"
    r"|abstract (not |un)available)\W*|\s*[\[(<](deleted|removed)( by \w+)?[\])>]\s*",
    re.IGNORECASE,
)
_LONGEST_PLACEHOLDER = 40


@dataclass(frozen=True)
class Columns:
    """Column names, as asked for or as found. `text` may list several, which are joined."""

    text: Sequence[str] = ()
    id: str | None = None
    label: str | None = None
    title: str | None = None
    fitted_text: Sequence[str] = ()  # a trained model's, to be used unless `text` names others
    text_is_guessed: bool = False


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | np.ndarray)


def is_blank(value: Any) -> bool:
    return is_missing(value) or type(value).__name__ == "NaTType"


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if is_list(value):
        return " ".join(map(cell_text, value))
    if isinstance(value, float) and value.is_integer():  # as a spreadsheet holds whole numbers
        return str(int(value))
    return "" if is_blank(value) else str(value)


def whole_characters(text: str) -> str:
    """A program that cuts a text short can leave half of an emoji, which is not valid Unicode."""
    return text if text.isascii() else _HALF_CHARACTER.sub("\ufffd", text)


def count_words(text: str) -> int:
    """Roughly, and only so far as to tell names, titles and running text apart."""
    return len(_WORD.findall(text, 0, _CHARACTERS_TO_COUNT))


def without_placeholder(text: str) -> str:
    """Exports write "N/A" or "[deleted]" where there is no text."""
    return "" if len(text) <= _LONGEST_PLACEHOLDER and _PLACEHOLDER.fullmatch(text) else text


class ColumnTexts(Sequence[str]):
    """The texts of a table's rows, made as they are needed so that the table is not held twice."""

    def __init__(self, columns: "list[pd.Series]") -> None:
        self.columns = columns

    def __len__(self) -> int:
        return len(self.columns[0])

    def __getitem__(self, rows: Any) -> Any:
        if not isinstance(rows, slice):
            row = range(len(self))[rows]
            return self[row : row + 1][0]
        parts = [
            [cell if type(cell) is str else cell_text(cell) for cell in column.iloc[rows].tolist()]
            for column in self.columns
        ]
        if len(parts) == 1:
            return parts[0]
        return ["\n".join(filter(without_placeholder, cells)) for cells in zip(*parts, strict=True)]

    def __iter__(self) -> Iterator[str]:
        for start in range(0, len(self), _ROWS_AT_ONCE):
            yield from self[start : start + _ROWS_AT_ONCE]
