"""Word vectors from a user's file."""

import functools
import pickle
import re
import struct
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from octis_atm.errors import InputError
from octis_atm.formats.container import read_arrays, starts_like_ours, stored_vocabulary
from octis_atm.formats.lines import Source
from octis_atm.settings import ETMSettings
from octis_atm.text.characters import underscored
from octis_atm.text.tokens import Vocabulary, fold

_PICKLE_START = re.compile(rb"\x80[\x02-\x05]")
_SIZES = re.compile(rb"\s*\d+[ \t]+\d+\s*")
_TEXT_ROW = re.compile(rb"\S+([ \t]+[-+.\deEnaif]+)+\s*")
_ENDS_IN_A_NUMBER = re.compile(rb"\s-?[\d.]*\d$")


class Vectors(NamedTuple):
    words: Vocabulary
    matrix: np.ndarray
    subwords: Any = None  # fastText's model, which can spell out a vector for any word

    def lookup(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """The words' vectors, and which words have one. A phrase that has none gets the mean of its words'."""
        matrix = np.zeros((len(words), self.matrix.shape[1]), np.float32)
        for row, word in zip(matrix, words, strict=True):
            parts = [word] if self._place(word) is not None else word.replace("_", " ").split() or [word]
            vectors = [self._vector(part) for part in parts]
            row[:] = np.mean(vectors, axis=0) if len(parts) > 1 else vectors[0]
        return matrix, np.count_nonzero(matrix, axis=1) > 0

    def _place(self, word: str) -> int | None:
        """Letter case matters only as a preference, and "New York" may be "new_york"."""
        place = self.words.places.get(word)
        return self.words.folded_places.get(underscored(fold(word))) if place is None else place

    def _vector(self, word: str) -> np.ndarray:
        if (place := self._place(word)) is not None:
            return self.matrix[place]
        return np.zeros(self.matrix.shape[1]) if self.subwords is None else self.subwords[word]


def read_vectors(settings: ETMSettings) -> Vectors:
    """The last file read is kept, so that a loop over models reads it once."""
    path = Path(settings.embeddings_path or "").expanduser().absolute()
    if not path.is_file():
        raise InputError(f"embeddings_path: {path} is not a file")
    return _read(path, (path.stat().st_mtime_ns, path.stat().st_size), *format_options(settings))


def format_options(settings: ETMSettings) -> tuple[str, bool | None, bool | None]:
    given = settings.model_dump(exclude_unset=True)
    return settings.embeddings_type, given.get("binary_embeddings"), given.get("headerless_embeddings")


@functools.lru_cache(maxsize=1)
def _read(path: Path, version: tuple[int, int], kind: str, binary: bool | None, headerless: bool | None) -> Vectors:
    try:
        with Source.at(path).open() as file:
            first, second = file.readline(1 << 20), file.readline(1 << 20)
        if kind == "auto":
            kind = _recognise(path, first + second)
        headerless = not _SIZES.fullmatch(first) if headerless is None else headerless
        binary = not (headerless or _TEXT_ROW.fullmatch(second)) if binary is None else binary and not headerless
        is_fasttext_model = kind == "fasttext" and _is_fasttext_model(first + second)
        vectors = _load(path, "word2vec" if kind == "fasttext" and not is_fasttext_model else kind, binary, headerless)
    except InputError:
        raise
    except (
        ValueError,
        EOFError,
        TypeError,
        IndexError,
        AttributeError,
        AssertionError,
        NotImplementedError,
        struct.error,
        pickle.PickleError,
    ) as error:
        raise InputError(f"embeddings_path: {path} cannot be read as {kind} vectors ({error})") from error
    if not vectors.matrix.size or not np.isfinite(vectors.matrix.sum(dtype=np.float64)):
        raise InputError(f"embeddings_path: {path} holds no vectors, or some that are not finite")
    return vectors


def _is_fasttext_model(start: bytes) -> bool:
    """It opens with small binary integers, where the other formats have text."""
    return start[6:8] == b"\0\0"


def _recognise(path: Path, start: bytes) -> str:
    if starts_like_ours(start):
        return "model"
    if _PICKLE_START.match(start):
        raise InputError(
            f"embeddings_path: {path} is a pickle, and loading one can run code. If you trust it, set "
            "embeddings_type to keyedvectors (gensim's) or pickle (OCTIS's)"
        )
    return "fasttext" if _is_fasttext_model(start) else "word2vec"


def _read_text(path: Path, headerless: bool) -> Vectors:
    """A word and its numbers on each line. gensim refuses tabs, blank lines and GloVe's words with spaces."""
    words, rows = [], []
    with Source.at(path).open() as file:
        count, width = (None, 0) if headerless else map(int, file.readline().split())
        for number, line in enumerate(file, 1 if headerless else 2):
            if line.isspace():
                continue
            width = width or len(line.split()) - 1
            word, *numbers = line.rsplit(None, width)
            if len(numbers) != width or _ENDS_IN_A_NUMBER.search(word):
                raise ValueError(f"line {number} does not have {width} numbers")
            words.append(word.decode("utf-8-sig", "replace"))  # word2vec cuts long words, even inside a character
            rows.append(np.array(numbers, dtype=np.float32))
    if not words:
        raise ValueError("it is empty")
    if count is not None and count > len(words):
        raise ValueError(f"it announces {count:,} words, and has {len(words):,}")
    return Vectors(Vocabulary(words), np.array(rows))


def _load(path: Path, kind: str, binary: bool, headerless: bool) -> Vectors:
    if kind == "model":
        arrays = read_arrays(path, "model")[1]
        return Vectors(stored_vocabulary(arrays), arrays["word_embeddings"])
    if kind == "pickle":  # a list of "word 0.1 0.2 ..." lines
        with Source.at(path).open() as file:
            rows = [line.split() for line in pickle.load(file)]
        words = [row[0].decode() if isinstance(row[0], bytes) else row[0] for row in rows]
        return Vectors(Vocabulary(words), np.array([row[1:] for row in rows], dtype=np.float32))

    if kind == "word2vec" and not binary:
        return _read_text(path, headerless)

    from gensim.models import KeyedVectors
    from gensim.models.fasttext import load_facebook_vectors

    if kind == "fasttext":
        loaded = load_facebook_vectors(str(path))
    elif kind == "keyedvectors":
        loaded = KeyedVectors.load(str(path))
        loaded = getattr(loaded, "wv", loaded)
    else:
        loaded = KeyedVectors.load_word2vec_format(str(path), binary=True, unicode_errors="replace")
    words = [str(word) for word in loaded.index_to_key if word is not None]  # a repeated word leaves a gap
    return Vectors(Vocabulary(words), loaded.vectors[: len(words)], loaded if getattr(loaded, "bucket", 0) else None)
