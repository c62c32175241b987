"""Where a table's header is, judged by the shape of its first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from octis_atm.corpus.columns import Columns, count_words
from octis_atm.errors import InputError
from octis_atm.formats.column_names import BODY, PERHAPS_BODY, name_key, unique_names

Row = Sequence[str]

ROWS_TO_EXAMINE = 200
MOST_COLUMNS = 16_384
_MOST_ROWS_ABOVE = 20
_MOST_WORDS_IN_A_NAME = 6
_YEAR = re.compile(r"(19|20)\d\d")


@dataclass(frozen=True)
class Header:
    cells: Row
    start: int  # the place of the first row of data
    has_rows_above: bool
    is_named: bool  # it names a column of text
    looks_like_data: bool

    def names(self, source: str) -> list[str]:
        if not self.cells:
            raise InputError(f"{source} is empty")
        if len(self.cells) > MOST_COLUMNS:
            raise InputError(f"{source} has {len(self.cells):,} columns; the limit is {MOST_COLUMNS:,}")
        if self.looks_like_data:
            raise InputError(
                f"{source} looks like a table with no header row; choose its text by number, as in "
                f"--text-column {len(self.cells)}, or pass --format lines if each whole line is a document"
            )
        return unique_names([cell.strip() for cell in self.cells])


def _width(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _is_number(cell: str) -> bool:
    """Or a date."""
    return any(map(str.isdigit, cell)) and not any(map(str.isalpha, cell))


def _is_sentence(cell: str) -> bool:
    """A survey's headings are long too, but they ask."""
    return count_words(cell) > _MOST_WORDS_IN_A_NAME and "?" not in cell and not cell.endswith(":")


def _looks_like_data(row: Row, below: list[Row]) -> bool:
    """It holds numbers or sentences, and in no column does it stand out from the cells below it."""
    cells = {place: cell.strip() for place, cell in enumerate(row) if cell.strip()}
    if list(cells.values()) == [str(number) for number in range(len(cells))]:  # pandas' own headings
        return False
    if not below or not any(_is_number(cell) or _is_sentence(cell) for cell in cells.values()):
        return False
    only_years = all(_YEAR.fullmatch(cell) for cell in cells.values() if _is_number(cell))

    def stands_out(place: int, cell: str) -> bool:
        column = [other[place] for other in below if place < len(other) and other[place].strip()]
        if not column or _is_number(cell) or _is_sentence(cell):
            return False
        is_much_shorter = 2 * count_words(cell) < median(map(count_words, column))
        return all(map(_is_number, column)) or (only_years and is_much_shorter)

    return not any(stands_out(place, cell) for place, cell in cells.items())


def _continues_header(header: Row, row: Row) -> bool:
    """Qualtrics and SurveyMonkey write up to three rows of headings."""
    repeated = sum(bool(cell) and name_key(cell) == name_key(name) for name, cell in zip(header, row, strict=False))
    return repeated > 1 or any(cell.startswith('{"ImportId":') or cell == "Open-Ended Response" for cell in row)


def _are_numbered(names: Sequence[str], width: int) -> bool:
    """Such as "3" or "column 3", which is how the columns of a table with no header are asked for."""
    asked = {name_key(name).removeprefix("column") for name in names}
    return bool(asked) and asked <= set(map(str, range(1, width + 1)))


def find_header(rows: list[Row], columns: Columns) -> Header:
    """The header is the first row that is as wide as the table, since titles and notes above it are narrower."""
    widths = {place: width for place, row in enumerate(rows) if (width := _width(row))}
    if not widths:
        return Header([], 0, False, False, False)
    places = list(widths)
    several = [width for width in widths.values() if width > 1]
    usual = Counter(several).most_common(1)[0][0] if len(several) > 1 else 1

    def is_wide(place: int) -> bool:
        has_index = not rows[place][0].strip()  # whose column has no heading
        return widths[place] + has_index >= usual

    def is_data(place: int) -> bool:
        return _looks_like_data(rows[place], [rows[other] for other in places if other > place])

    def is_named(place: int) -> bool:
        keys = set(map(name_key, rows[place]))
        if columns.text or (columns.fitted_text and name_key(columns.fitted_text[0]) in keys):
            return not keys.isdisjoint(map(name_key, columns.text or columns.fitted_text))
        return not keys.isdisjoint([*BODY, *PERHAPS_BODY]) and not any(map(_is_sentence, rows[place]))

    leading = places[:_MOST_ROWS_ABOVE]
    chosen = next(filter(is_wide, leading), places[0])
    if 2 * widths.get(chosen - 1, 0) >= usual and is_data(chosen):  # the header has blank headings, or too few
        chosen -= 1
    if _are_numbered(columns.text or columns.fitted_text, len(rows[chosen])) and is_data(chosen):
        return Header(unique_names([""] * len(rows[chosen])), chosen, chosen > places[0], False, False)
    # Notes can be as wide as a narrow table. Then the shape leaves a choice of rows that each begin a block.
    beginnings = [place for place in leading if place - 1 not in widths and widths[place] >= min(2, usual)]
    chosen = next(filter(is_named, sorted({chosen, *beginnings})), chosen)

    start = chosen + 1
    for place in range(chosen + 1, min(chosen + 3, len(rows))):
        if _continues_header(rows[chosen], rows[place]):
            start = place + 1
    named = is_named(chosen)
    return Header(rows[chosen], start, chosen > places[0], named, not (named or columns.text) and is_data(chosen))
