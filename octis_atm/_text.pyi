from collections.abc import Callable, Iterable
from typing import ClassVar

from numpy import ndarray

class Character:
    SEPARATOR: ClassVar[Character]
    MARK: ClassVar[Character]
    JOINER: ClassVar[Character]
    LETTER: ClassVar[Character]
    SYLLABLE: ClassVar[Character]
    UNSPACED: ClassVar[Character]

class PositionIndex:
    def __init__(self, ids: ndarray, offsets: ndarray, num_words: int) -> None: ...
    def window_counts(self, topics: ndarray, window: int, forget_repeats: bool) -> ndarray: ...
    def context_counts(self, topics: ndarray, reach: int) -> ndarray: ...

def number_tokens(documents: Iterable[Iterable[str]]) -> tuple[ndarray, ndarray, list[str]]: ...
def number_words(texts: Iterable[str], classify: Callable[[int], Character]) -> tuple[ndarray, ndarray, list[str]]: ...
def count_words(ids: ndarray, offsets: ndarray, columns: ndarray) -> tuple[ndarray, ndarray, ndarray]: ...
