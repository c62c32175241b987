"""A model's results, as files for other programs."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic_core import to_json

from octis_atm.files import PathLike, write_text
from octis_atm.fitted.model import Fitted
from octis_atm.formats.table_writing import write_table


def topics_table(fitted: Fitted, count: int) -> pd.DataFrame:
    rows = [
        (
            topic,
            fitted.shares[topic],
            rank,
            fitted.vocabulary[column],
            fitted.topic_words[topic, column],
        )
        for topic, columns in enumerate(fitted.top_columns(count))
        for rank, column in enumerate(columns, 1)
    ]
    return pd.DataFrame(rows, columns=["topic", "share", "rank", "word", "probability"])


def topic_word_table(fitted: Fitted) -> pd.DataFrame:
    table = pd.DataFrame(fitted.topic_words.T, columns=fitted.topic_columns)
    table.insert(0, "word", list(fitted.vocabulary))
    return table


def write_word_vectors(fitted: Fitted, path: PathLike) -> None:
    """word2vec's text format, which has no room for a space in a word: it becomes an underscore."""
    seen = np.flatnonzero(fitted.seen)
    vectors = fitted.word_embeddings[seen]
    row_format = "%s" + " %.7g" * vectors.shape[1] + "\n"
    rows = (
        row_format % ("_".join(fitted.vocabulary[c].split()), *row)
        for c, row in zip(seen, vectors.tolist(), strict=True)
    )
    write_text(path, f"{len(seen)} {vectors.shape[1]}\n" + "".join(rows))


def pyldavis_input(fitted: Fitted, documents: pd.DataFrame | None) -> dict[str, Any]:
    """The arguments of `pyLDAvis.prepare`.

    It uses documents only for the topics' sizes, so without them the corpus stands as one document.
    """
    word_counts = fitted.word_counts.astype(np.float64)
    theta, lengths = fitted.shares[None], word_counts.sum(keepdims=True)
    if documents is not None:
        theta, lengths = documents[fitted.topic_columns].to_numpy(), documents["words"].to_numpy()
    return {
        "topic_term_dists": fitted.topic_words.tolist(),
        "doc_topic_dists": theta.tolist(),
        "doc_lengths": lengths.tolist(),
        "vocab": list(fitted.vocabulary),
        "term_frequency": word_counts.tolist(),
    }


def exports(fitted: Fitted, documents: pd.DataFrame | None, top_words: int) -> dict[str, Callable[[Path], None]]:
    """Each file's name, and the function that writes it. `documents` is the model's `documents_frame`."""
    files: dict[str, Callable[[Path], None]] = {
        "topics.csv": lambda path: write_table(topics_table(fitted, top_words), path),
        "topic-word-matrix.csv": lambda path: write_table(topic_word_table(fitted), path),
        "word-vectors.txt": lambda path: write_word_vectors(fitted, path),
        "pyldavis.json": lambda path: write_text(path, to_json(pyldavis_input(fitted, documents)).decode()),
    }
    if documents is not None:
        files["document-topics.csv"] = lambda path: write_table(documents, path)
    return files
