"""UCI bag-of-words: docword.NAME.txt, with its words in vocab.NAME.txt beside it."""

import itertools
from pathlib import Path

import numpy as np
from scipy import sparse

from octis_atm.corpus.documents import Documents
from octis_atm.errors import InputError
from octis_atm.formats.lines import COMPRESSED, read_lines

MOST_EMPTY_DOCUMENTS = 1_000_000


def vocabulary_paths(path: Path) -> list[Path]:
    """Where its words may be: under UCI's name for them, or gensim's."""
    name = path.stem if path.suffix in COMPRESSED else path.name
    names = [name.replace("docword", "vocab", 1)] * ("docword" in name) + [f"{name}.vocab", f"{path.name}.vocab"]
    return [path.with_name(name + suffix) for name in names for suffix in ("", *COMPRESSED)]


def read_uci(path: Path, encoding: str) -> Documents:
    words_path = next(filter(Path.exists, vocabulary_paths(path)), None)
    if words_path is None:
        raise InputError(f"{path} needs its words beside it, in {vocabulary_paths(path)[0].name}")
    vocabulary = [word.strip() for word in read_lines(words_path, encoding) if word.strip()]
    lines = read_lines(path, encoding)
    try:
        num_documents, num_words, num_entries = map(int, itertools.islice(filter(str.strip, lines), 3))
        entries = np.loadtxt(lines, dtype="int32, int32, float32", ndmin=1)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{path} is not three sizes and then 'document word count' lines: {error}") from None
    if ".vocab" in words_path.suffixes:  # gensim counts only up to the last word that is used
        num_words = max(num_words, len(vocabulary))
    if (num_words, num_entries) != (len(vocabulary), len(entries)):
        raise InputError(
            f"{path} announces {num_words:,} words and {num_entries:,} entries, "
            f"but there are {len(vocabulary):,} and {len(entries):,}"
        )
    if not 0 < num_documents <= num_entries + MOST_EMPTY_DOCUMENTS:
        raise InputError(f"{path} announces {num_documents:,} documents, but has only {num_entries:,} entries")
    rows, columns, counts = entries["f0"], entries["f1"], entries["f2"]
    if not (np.all((rows >= 1) & (rows <= num_documents)) and np.all((columns >= 1) & (columns <= num_words))):
        raise InputError(f"{path} has a document or word number out of range; both count from 1")
    rows -= 1
    columns -= 1
    matrix = sparse.coo_matrix((counts, (rows, columns)), shape=(num_documents, num_words))
    return Documents(counts=matrix, vocabulary=vocabulary)
