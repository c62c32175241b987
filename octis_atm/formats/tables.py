"""Finding the documents in a table: its header row and its columns."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from octis_atm.corpus.columns import Columns, cell_text
from octis_atm.corpus.documents import Documents
from octis_atm.errors import InputError
from octis_atm.text.tokens import Tokens
from octis_atm.text.word_sets import PREFIXES, set_of_column

Table = dict[str, list[Any]]

_TEXT_NAMES = {"text", "texts", "body", "content", "contents", "document", "documents", "fulltext", "article"}
_ID_NAMES = ["id", "docid", "documentid", "identifier"]
_LABEL_NAMES = ["label", "category", "class"]
_TITLE_NAMES = ["title", "headline", "subject"]
ROWS_TO_EXAMINE = 200
_LONGEST_HEADING = 300  # survey questions are long


def names_text(columns: Columns, headings: Iterable[object]) -> bool:
    return not (set(map(name_key, columns.text)) or _TEXT_NAMES).isdisjoint(map(name_key, headings))


def name_key(name: object) -> str:
    return re.sub(r"[\s_-]+", "", str(name)).casefold()


def filled(row: Sequence[Any]) -> list[str]:
    return [text for value in row if (text := cell_text(value).strip())]


def find_header(rows: list[Sequence[Any]], columns: Columns) -> int:
    """Rows above the header are titles and notes: narrower than the table."""
    usual = Counter(len(filled(row)) for row in rows).most_common(1)[0][0]
    leading = [(place, row, filled(row)) for place, row in enumerate(rows[:20])]
    # An index column has no heading.
    wide = [place for place, row, cells in leading if len(cells) + (len(cells) > 1 and not filled(row[:1])) >= usual]
    named = [place for place, _, cells in leading if len(cells) >= min(2, usual) and names_text(columns, cells)]
    return next((place for place in named if not wide or place <= wide[0] + 4), wide[0] if wide else 0)


def table_from_rows(rows: Iterable[Sequence[Any]], columns: Columns, source: str) -> Table:
    """Rows with nothing in any cell are not documents."""
    remaining = (row for row in rows if any(cell_text(value).strip() for value in row))
    leading = list(itertools.islice(remaining, ROWS_TO_EXAMINE))
    if not leading:
        raise InputError(f"{source} is empty")
    place = find_header(leading, columns)
    header = [cell_text(value).strip() for value in leading[place]]
    if _looks_like_data(header, leading[place + 1 :], columns):
        raise InputError(f"{source} seems to have no header row; add one that names the text column 'text'")
    names: list[str] = []
    for number, name in enumerate(header, 1):
        names.append(f"{name} (column {number})" if name in names else name or f"column {number}")
    table: Table = {name: [] for name in names}
    for row in itertools.chain(leading[place + 1 :], remaining):
        if len(row) > len(names) and filled(row[len(names) :]):
            raise InputError(
                f"{source}: the row starting {filled(row)[0][:40]!r} has more cells than the header's "
                f"{len(names)}; text that holds the separator must be in double quotes"
            )
        for values, value in itertools.zip_longest(table.values(), row[: len(names)]):
            values.append(value)
    return table


def _looks_like_data(header: list[str], rows: list[Sequence[Any]], columns: Columns) -> bool:
    if columns.text or names_text(columns, header):  # a name that is missing gets its own error
        return False
    sentences = [name for name in header if len(name.split()) > 6 and not name.endswith(("?", ":"))]
    numbers = [name for name in header if name.isdigit()]
    return bool(rows) and bool(sentences or numbers or max(map(len, header)) > _LONGEST_HEADING)


def table_from_records(records: Iterable[Any]) -> Table:
    table: Table = {}
    for count, record in enumerate(records, 1):
        for name, value in (record if isinstance(record, dict) else {"text": record}).items():
            if name not in table:
                table[name] = [None] * (count - 1)
            table[name].append(value)
        for values in table.values():
            values.extend([None] * (count - len(values)))
    return table


def table_from_frame(frame: Any) -> Table:
    table = {str(name): column.tolist() for name, column in frame.items()}
    if not any(name_key(name) in _ID_NAMES for name in table):
        table["id"] = frame.index.tolist()
    return table


def find_column(table: Table, name: str, source: str) -> str:
    matches = [name] if name in table else [column for column in table if name_key(column) == name_key(name)]
    if len(matches) != 1:
        raise InputError(f"{source} has no column {name!r}; its columns are {', '.join(map(repr, table))}")
    return matches[0]


def _words_per_row(values: list[Any]) -> float:
    sample = values[:: max(1, len(values) // 1000)]
    texts = [cell_text(value) for value in sample if isinstance(value, str | list)]
    return sum(word[:1].isalpha() for words in Tokens.from_texts(texts) for word in words) / max(1, len(sample))


def _obvious_text_column(table: Table, columns: Columns, source: str) -> str:
    taken = {name_key(name) for name in (columns.id, columns.label, columns.title, *_ID_NAMES, *_LABEL_NAMES) if name}
    lengths = {name: _words_per_row(values) for name, values in table.items() if name_key(name) not in taken}
    candidates = sorted((name for name in lengths if lengths[name] > 0), key=lambda name: -lengths[name])
    if empty := [name for name in lengths if name_key(name) == "text" and not filled(table[name])]:
        raise InputError(f"{source}: the column {empty[0]!r} is empty; choose another with --text-column")
    if not candidates:
        raise InputError(f"{source} has no column of text; its columns are {', '.join(map(repr, table))}")
    # A column called "document" may hold file names, so a name alone does not settle it.
    named = [name for name in candidates if name_key(name.partition(" (column ")[0]) in _TEXT_NAMES]
    rivals = [name for name in candidates if lengths[name] * 4 > lengths[candidates[0]]]
    # Single words are more likely codes or names than documents.
    unnamed = [] if "text" in map(name_key, named) or (lengths[candidates[0]] < 2 and len(table) > 1) else rivals
    for choice in ([name for name in named if name in rivals], unnamed):
        if len(choice) == 1:
            return choice[0]
    listed = ", ".join(map(repr, candidates))
    raise InputError(f"{source}: which column is the text? Choose with --text-column (text_column=): {listed}")


def from_table(table: Table, columns: Columns, source: str) -> Documents:
    if not any(table.values()):
        raise InputError(f"{source} has no rows")
    text_names = [find_column(table, name, source) for name in columns.text]
    tag_names = [name for name in table if set_of_column(name) in PREFIXES]
    if not text_names and len(tag_names) >= len(PREFIXES):  # tagged for events, and perhaps with no text
        text_names = [name for name in table if name_key(name) in _TEXT_NAMES][:1] or tag_names
    text_names = text_names or [_obvious_text_column(table, columns, source)]

    def chosen(given: str | None, usual_names: list[str]) -> str | None:
        usual = (name for key in usual_names for name in table if name_key(name) == key)
        return find_column(table, given, source) if given else next(usual, None)

    import pandas as pd

    roles = chosen(columns.id, _ID_NAMES), chosen(columns.label, _LABEL_NAMES), chosen(columns.title, _TITLE_NAMES)
    documents = Documents(frame=pd.DataFrame(table, dtype=object), columns=Columns(text_names, *roles))
    parts = [table[name] for name in text_names]
    if len(parts) == 1 and any(isinstance(value, list) for value in parts[0][:ROWS_TO_EXAMINE]):
        documents.tokens = Tokens.from_lists(v if isinstance(v, list) else cell_text(v).split() for v in parts[0])
    else:
        documents.texts = ["\n".join(filter(None, map(cell_text, row))) for row in zip(*parts, strict=True)]
    return documents
