"""What the columns of a user's table are for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from octis_atm.text.tokens import is_missing


@dataclass(frozen=True)
class Columns:
    """Column names. `text` may list several, which are joined."""

    text: Sequence[str] = ()
    id: str | None = None
    label: str | None = None
    title: str | None = None


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return " ".join(map(cell_text, value))
    if isinstance(value, float) and value.is_integer():  # as a spreadsheet holds whole numbers
        return str(int(value))
    return "" if is_missing(value) else str(value)
