"""From a data frame to documents: which columns hold the text, the id, the label and the title."""

import math
import warnings
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd

from octis_atm.corpus.columns import Columns, ColumnTexts, cell_text, count_words, is_list
from octis_atm.corpus.documents import Documents
from octis_atm.corpus.values import from_values
from octis_atm.errors import InputError
from octis_atm.formats import column_names as usual
from octis_atm.formats.column_names import heading_key, name_key, unique_names
from octis_atm.text.tokens import Tokens
from octis_atm.text.word_sets import PREFIXES, set_of_column

_ROWS_TO_SAMPLE, _ROWS_IN_A_RUN = 1000, 50
_CLEARLY_LONGER = 4  # times as many words
_WORDS_OF_RUNNING_TEXT = 3
_UNNAMED_INDEX = ["column1", "unnamed:0"]


def _listed(names: Iterable[str], most: int = 40) -> str:
    names = list(names)
    return ", ".join(map(repr, names[:most])) + ", ..." * (len(names) > most)


def _sample(column: pd.Series) -> list[Any]:
    """Cells from all over the column that hold text."""
    # In runs, since pandas copies a whole column of Arrow's to pick single rows from it.
    step = max(_ROWS_IN_A_RUN, math.ceil(len(column) * _ROWS_IN_A_RUN / _ROWS_TO_SAMPLE))
    runs = (column.iloc[start : start + _ROWS_IN_A_RUN].tolist() for start in range(0, len(column), step))
    return [cell for run in runs for cell in run if (isinstance(cell, str | bytes) or is_list(cell)) and len(cell)]


def _holds_tokens(column: pd.Series) -> bool:
    """A list in a cell holds tokens, unless its items are as long as sentences."""
    items = [cell_text(item) for cell in _sample(column) if is_list(cell) for item in cell[:20]]
    return sum(map(count_words, items)) < _WORDS_OF_RUNNING_TEXT * len(items)


class _Table:
    def __init__(self, frame: pd.DataFrame, asked: Columns, source: str) -> None:
        self.frame, self.asked, self.source = frame, asked, source
        self.names: list[str] = list(frame.columns)

    def matching(self, name: str) -> list[str]:
        """A column without a heading also answers to its number."""
        keys = name_key(name), name_key(f"column {name}")
        return [name] if name in self.names else [other for other in self.names if name_key(other) in keys]

    def find(self, name: str) -> str:
        if len(matches := self.matching(name)) != 1:
            raise InputError(f"{self.source} has no column {name!r}; its columns are {_listed(self.names)}")
        return matches[0]

    def called(self, keys: list[str]) -> list[str]:
        return [name for key in keys for name in self.names if heading_key(name) == key]

    def role(self, given: str | None, keys: list[str]) -> str | None:
        return self.find(given) if given else next(iter(self.called(keys)), None)

    @cached_property
    def lengths(self) -> dict[str, float]:
        """The usual number of words in each column that could be the text, longest first."""
        taken = {name_key(name) for name in (self.asked.id, self.asked.label) if name}
        taken.update(usual.ID, usual.LABEL, usual.NEVER_TEXT)
        lengths = {}
        for name in self.names:
            if name_key(name) not in taken and self.frame[name].dtype.kind in "OSU":
                words = sum(count_words(cell_text(cell)) for cell in _sample(self.frame[name]))
                lengths[name] = words / min(len(self.frame), _ROWS_TO_SAMPLE)
        return {name: length for name, length in sorted(lengths.items(), key=lambda item: -item[1]) if length}

    def longest(self, names: list[str]) -> list[str]:
        """Those that no other of them is clearly longer than."""
        most = max((self.lengths.get(name, 0) for name in names), default=0)
        return [name for name in names if self.lengths.get(name, 0) * _CLEARLY_LONGER > most]

    def body(self, title: str | None) -> str:
        """The column with a usual name, or else the only one of running text."""
        named, candidates = self.called(usual.BODY), [name for name in self.lengths if name != title]
        if len(named) == 1 and (title or len(self.names) == 1):
            return named[0]
        if named and not self.longest(named):
            raise InputError(f"{self.source}: the column {named[0]!r} is empty; choose another with --text-column")
        if not self.lengths:
            raise InputError(f"{self.source} has no column of text; its columns are {_listed(self.names)}")
        rivals = self.longest(list(self.lengths))
        choices = [
            [name for name in self.longest(named) if name in rivals or self.lengths[name] >= _WORDS_OF_RUNNING_TEXT],
            [name for name in self.called(usual.PERHAPS_BODY) if name in rivals],
        ]
        # Single words are more likely codes or names than documents.
        if not named and (max(self.lengths.values()) >= 2 or len(self.names) == 1):
            beside_title = title in rivals and candidates and self.lengths[candidates[0]] > self.lengths[title]
            choices.append([name for name in rivals if not (beside_title and name == title)])
        if len(choice := next(filter(None, choices), [])) == 1:
            return choice[0]
        raise InputError(
            f"{self.source}: which column is the text? Choose with --text-column (text_column=): "
            f"{_listed(self.lengths)}"
        )

    def is_headline(self, title: str) -> bool:
        """A column called title or subject may hold a few kinds instead, such as job titles."""
        cells = list(map(cell_text, _sample(self.frame[title])))
        return title in self.lengths and 4 * len(set(cells)) >= len(cells)

    def guessed_text(self, title: str | None) -> list[str]:
        tags = [name for name in self.names if set_of_column(name) in PREFIXES]
        if len(tags) >= len(PREFIXES):  # tagged for events, and perhaps with no text
            return self.called([*usual.BODY, *usual.PERHAPS_BODY])[:1] or tags
        title = title if title and self.is_headline(title) else None
        body = self.body(title)
        return [body] if title in (None, body) or _holds_tokens(self.frame[body]) else [str(title), body]

    def fitted_text(self) -> list[str]:
        """The columns that a model was fitted on. Only a table that leaves no doubt may do without them."""
        fitted = self.asked.fitted_text
        present = [matches[0] for name in fitted if len(matches := self.matching(name)) == 1]
        if len(present) == len(fitted):
            return present
        titles = self.called(usual.TITLE)[:1] if name_key(fitted[0]) in usual.TITLE else []
        instead = list(dict.fromkeys(titles + present + self.called(usual.BODY)))
        lacks = f"{self.source} lacks a column that the model was fitted on ({_listed(fitted)})"
        if not instead or len(instead) > len(fitted) or not set(self.longest(list(self.lengths))) <= set(instead):
            raise InputError(f"{lacks}; choose with --text-column (text_column=): {_listed(self.names)}")
        warnings.warn(f"{lacks}; its text is taken from {_listed(instead)}", stacklevel=6)
        return instead

    def columns(self) -> Columns:
        asked = self.asked
        title = self.role(asked.title, usual.TITLE)
        if asked.text:
            text = list(map(self.find, asked.text))
        else:
            text = self.fitted_text() if asked.fitted_text else self.guessed_text(title)
        id_holds_keywords = {"PT", "TI"} <= set(self.names)  # in Web of Science
        id_name = self.role(asked.id, [key for key in usual.ID if not (key == "id" and id_holds_keywords)])
        if id_name is None and name_key(first := self.names[0]) in _UNNAMED_INDEX and first not in text:
            id_name = first
        return Columns(text, id_name, self.role(asked.label, usual.LABEL), title, text_is_guessed=not asked.text)


def _decoded(column: pd.Series, encoding: str, source: str) -> pd.Series:
    """Parquet can hold text as bytes."""
    if column.dtype != object or not any(isinstance(cell, bytes) for cell in _sample(column)):
        return column
    texts = []
    for row, cell in enumerate(column, 1):
        try:
            texts.append(cell.decode(encoding) if isinstance(cell, bytes) else cell)
        except UnicodeError:
            raise InputError(f"{source}, row {row}: not {encoding} text; name its encoding with --encoding") from None
    return pd.Series(texts, dtype=object)


def _holding(documents: Documents, parts: list[pd.Series]) -> Documents:
    if len(parts) == 1 and _holds_tokens(parts[0]):
        lists = (list(map(cell_text, cell)) if is_list(cell) else cell_text(cell).split() for cell in parts[0])
        return replace(documents, tokens=Tokens.from_lists(lists))
    return replace(documents, texts=ColumnTexts(parts))


def has_own_index(table: pd.DataFrame | pd.Series) -> bool:
    return not table.index.equals(pd.RangeIndex(len(table)))


def from_frame(frame: pd.DataFrame, asked: Columns, source: str, encoding: str = "utf-8") -> Documents:
    """The frame is kept as it is, but for column names that are not distinct strings."""
    if frame.empty:
        raise InputError(f"{source} has no rows")
    frame = frame.copy(deep=False)
    frame.columns = unique_names(list(map(str, frame.columns)))
    id_is_index = asked.id is not None and asked.id not in frame and name_key(asked.id) == name_key(frame.index.name)
    columns = _Table(frame, replace(asked, id=None) if id_is_index else asked, source).columns()
    columns = replace(columns, id=None) if id_is_index else columns
    documents = Documents(frame=frame, columns=columns, index_is_id=id_is_index or has_own_index(frame))
    return _holding(documents, [_decoded(frame[name], encoding, source) for name in columns.text])


def from_pandas(table: pd.DataFrame | pd.Series, asked: Columns, encoding: str) -> Documents:
    """A series of documents, a frame of counts, or a frame with text."""
    if isinstance(table, pd.Series):
        documents = from_values(_decoded(table, encoding, "the series").tolist())
        frame = table.to_frame("text" if table.name is None else str(table.name))
        return replace(documents, frame=frame, index_is_id=has_own_index(table))
    if not asked.text and all(dtype.kind in "biuf" for dtype in table.dtypes):
        is_by_position = table.columns.equals(pd.RangeIndex(table.shape[1]))
        words = None if is_by_position else list(map(str, table.columns))
        counts = from_values(table.to_numpy(dtype="float32"))
        return replace(counts, vocabulary=words, frame=table.iloc[:, :0], index_is_id=has_own_index(table))
    return replace(from_frame(table, asked, "the data frame", encoding), index_is_id=True)
