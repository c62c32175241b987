from numpy import ndarray

class Kernels:
    def estimate(
        self,
        indptr: ndarray,
        words: ndarray,
        values: ndarray,
        lifts: ndarray,
        topics: int,
        prior: ndarray,
        steps: int,
        tokens: ndarray,
        weights: ndarray | None,
        gains: ndarray | None,
        threads: int,
    ) -> None: ...
    def gather(
        self,
        indptr: ndarray,
        documents: ndarray,
        values: ndarray,
        weights: ndarray,
        topics: int,
        lifts: ndarray,
        word_tokens: ndarray,
        threads: int,
    ) -> None: ...
    def maximize(
        self,
        frequencies: ndarray,
        anchors: ndarray,
        topics: int,
        pulls: ndarray,
        background: float,
        smoothing: float,
        word_tokens: ndarray,
        lifts: ndarray,
    ) -> None: ...

PADDING: int
variants: dict[str, Kernels]  # by instruction set, slowest first

def originals(
    indptr: ndarray, words: ndarray, values: ndarray, word_weights: ndarray, least_cosines: ndarray
) -> ndarray: ...
