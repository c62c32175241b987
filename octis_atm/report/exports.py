"""A model's results, as files for other programs."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic_core import to_json

from octis_atm import _text
from octis_atm.analysis.frames import results_frame
from octis_atm.corpus.documents import Documents
from octis_atm.files import PathLike, write_text
from octis_atm.fitted.documents import DocumentTopics
from octis_atm.fitted.inference import topics_of
from octis_atm.fitted.model import Fitted
from octis_atm.formats.table_writing import write_table
from octis_atm.text.characters import underscored


def topics_table(fitted: Fitted, count: int) -> pd.DataFrame:
    """A word's probability is how often the topic uses it. It is ranked by weight, which rewards being distinctive."""
    probabilities = fitted.word_probabilities()
    rows = [
        (
            topic,
            fitted.shares[topic],
            rank,
            fitted.vocabulary[column],
            probabilities[topic, column],
            fitted.topic_words[topic, column],
            fitted.names[topic],
        )
        for topic, columns in enumerate(fitted.top_columns(count))
        for rank, column in enumerate(columns, 1)
    ]
    return pd.DataFrame(rows, columns=["topic", "share", "rank", "word", "probability", "weight", "name"])


def topic_word_table(fitted: Fitted) -> pd.DataFrame:
    table = pd.DataFrame(fitted.topic_words.T, columns=fitted.topic_columns)
    table.insert(0, "word", list(fitted.vocabulary))
    return table


def write_word_vectors(fitted: Fitted, path: PathLike) -> None:
    """word2vec's text format, which has no room for a space in a word: it becomes an underscore."""
    seen = np.flatnonzero(fitted.seen)
    vectors = fitted.word_embeddings[seen]
    rows = (
        f"{underscored(fitted.vocabulary[column])} {numbers}\n"
        for column, numbers in zip(seen, _text.number_rows(vectors, " "), strict=True)
    )
    write_text(path, f"{len(seen)} {vectors.shape[1]}\n" + "".join(rows))


def pyldavis_input(fitted: Fitted, found: DocumentTopics | None) -> dict[str, Any]:
    """The arguments of `pyLDAvis.prepare`, with which it keeps our topics' numbers.

    It uses documents only for the topics' sizes, so without them the corpus stands as one document.
    """
    word_counts = fitted.word_counts.astype(np.float64)
    sizes = fitted.shares + 1e-12
    theta, lengths = sizes[None] / sizes.sum(), word_counts.sum(keepdims=True) * sizes.sum()
    if found is not None:
        theta, lengths = found.proportions, found.lengths * found.weights()
    return {
        "topic_term_dists": fitted.word_probabilities().tolist(),
        "doc_topic_dists": theta.tolist(),
        "doc_lengths": lengths.tolist(),
        "vocab": list(fitted.vocabulary),
        "term_frequency": word_counts.tolist(),
        "sort_topics": False,
        "start_index": 0,
    }


def exports(fitted: Fitted, documents: Documents | None, top_words: int) -> dict[str, Callable[[Path], None]]:
    """Each file's name, and the function that writes it. None of them holds the documents' text."""
    found = None if documents is None else topics_of(fitted, documents)
    files: dict[str, Callable[[Path], None]] = {
        "topics.csv": lambda path: write_table(topics_table(fitted, top_words), path),
        "topic-word-matrix.csv": lambda path: write_table(topic_word_table(fitted), path),
        "word-vectors.txt": lambda path: write_word_vectors(fitted, path),
        "pyldavis.json": lambda path: write_text(path, to_json(pyldavis_input(fitted, found)).decode()),
    }
    if documents is not None and found is not None:
        files["document-topics.csv"] = lambda path: write_table(results_frame(fitted, documents, found), path)
    return files
