"""A vocabulary, in any of the forms that users give one."""

import os
from collections.abc import Iterable, KeysView, Mapping, Set
from typing import Any

from octis_atm.errors import InputError


def _in_column_order(vocabulary: Mapping[Any, Any]) -> list[str]:
    """From scikit-learn's {word: column}, or gensim's {column: word}."""
    by_column = dict(vocabulary.items())
    if all(isinstance(key, str) for key in by_column):
        return sorted(by_column, key=by_column.__getitem__)
    if set(by_column) != set(range(len(by_column))):
        raise InputError("the vocabulary must number its words from 0, without gaps")
    return [by_column[column] for column in range(len(by_column))]


def word_list(vocabulary: Iterable[str] | Mapping[Any, Any], names_columns: bool) -> list[str]:
    if isinstance(vocabulary, str | bytes | os.PathLike):
        raise InputError("vocabulary takes the words themselves; for a file, pass Path(name).read_text().splitlines()")
    if isinstance(vocabulary, Set):
        if names_columns and not isinstance(vocabulary, KeysView):
            raise InputError("a set has no order, so it cannot name the columns of counts; pass a list")
        vocabulary = list(vocabulary) if isinstance(vocabulary, KeysView) else sorted(vocabulary)
    words = _in_column_order(vocabulary) if isinstance(vocabulary, Mapping) else vocabulary
    return [str(word) for word in words]
