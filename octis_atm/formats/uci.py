"""UCI bag-of-words: docword.NAME.txt, with its words in vocab.NAME.txt beside it."""

import itertools
from pathlib import Path

import numpy as np
from scipy import sparse

from octis_atm.corpus.documents import Documents
from octis_atm.counts import as_counts
from octis_atm.errors import InputError
from octis_atm.formats.lines import COMPRESSED, open_lines, read_lines

MOST_DOCUMENTS = 100_000_000


def _read_vocabulary(path: Path, encoding: str) -> list[str]:
    name = path.stem if path.suffix in COMPRESSED else path.name
    names = [name.replace("docword", "vocab", 1), f"{name}.vocab"]  # the second is gensim's
    for candidate in (path.with_name(name + suffix) for name in names for suffix in ("", *COMPRESSED)):
        if candidate != path and candidate.exists():
            return [word.strip() for word in read_lines(candidate, encoding) if word.strip()]
    raise InputError(f"{path} needs its words beside it, in {names[0] if 'docword' in name else names[1]}")


def read_uci(path: Path, encoding: str) -> Documents:
    vocabulary = _read_vocabulary(path, encoding)
    with open_lines(path, encoding) as lines:
        try:
            num_documents, num_words, num_entries = map(int, itertools.islice(filter(str.strip, lines), 3))
            entries = np.loadtxt(lines, dtype="int32, int32, float32", ndmin=1)
        except (InputError, UnicodeError):
            raise
        except ValueError as error:
            raise InputError(f"{path} is not three sizes and then 'document word count' lines: {error}") from None
    if not 0 < num_documents <= MOST_DOCUMENTS:
        raise InputError(f"{path} announces {num_documents:,} documents; the limit is {MOST_DOCUMENTS:,}")
    if (num_words, num_entries) != (len(vocabulary), len(entries)):
        raise InputError(
            f"{path} announces {num_words:,} words and {num_entries:,} entries, "
            f"but there are {len(vocabulary):,} and {len(entries):,}"
        )
    rows, columns, counts = entries["f0"], entries["f1"], entries["f2"]
    if not (np.all((rows >= 1) & (rows <= num_documents)) and np.all((columns >= 1) & (columns <= num_words))):
        raise InputError(f"{path} has a document or word number out of range; both count from 1")
    rows -= 1
    columns -= 1
    matrix = sparse.coo_matrix((counts, (rows, columns)), shape=(num_documents, num_words))
    return Documents(counts=as_counts(matrix), vocabulary=vocabulary)
