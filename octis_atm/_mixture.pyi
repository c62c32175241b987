from collections.abc import Callable

from numpy import ndarray

PADDING: int
estimators: dict[str, Callable[..., None]]  # by instruction set, slowest first

def originals(
    indptr: ndarray, words: ndarray, values: ndarray, word_weights: ndarray, least_cosines: ndarray
) -> ndarray: ...
