from collections.abc import Callable, Iterable
from typing import ClassVar

from numpy import ndarray

class Character:
    SEPARATOR: ClassVar[Character]
    PAUSE: ClassVar[Character]
    STOP: ClassVar[Character]
    MARK: ClassVar[Character]
    JOINER: ClassVar[Character]
    LETTER: ClassVar[Character]
    SYLLABLE: ClassVar[Character]
    UNSPACED: ClassVar[Character]

class PositionIndex:
    def __init__(self, ids: ndarray, offsets: ndarray, num_words: int) -> None: ...
    def window_counts(self, topics: ndarray, window: int, forget_repeats: bool) -> ndarray: ...
    def context_counts(self, topics: ndarray, reach: int) -> ndarray: ...

class Recoder:
    def __init__(
        self,
        numbers: ndarray,
        width: int,
        phrases: list[tuple[list[int], int, list[int]]] = ...,
        overlapping: bool = False,
    ) -> None: ...
    def counts(self, ids: ndarray, offsets: ndarray) -> tuple[ndarray, ndarray, ndarray]: ...
    def frequencies(self, ids: ndarray, offsets: ndarray) -> tuple[ndarray, ndarray]: ...
    def tokens(self, ids: ndarray, offsets: ndarray) -> tuple[ndarray, ndarray]: ...

def word_totals(ids: ndarray, offsets: ndarray, num_words: int) -> ndarray: ...
def number_tokens(documents: Iterable[Iterable[str]]) -> tuple[ndarray, ndarray, list[str]]: ...
def number_words(texts: Iterable[str], classify: Callable[[int], Character]) -> tuple[ndarray, ndarray, list[str]]: ...
def number_spellings(
    texts: Iterable[str], classify: Callable[[int], Character], drop_addresses: bool
) -> tuple[ndarray, ndarray, list[str]]: ...
