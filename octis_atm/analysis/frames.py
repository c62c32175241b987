"""A model's topics and documents as pandas tables."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from octis_atm.analysis.results import summary_columns
from octis_atm.corpus.documents import Documents
from octis_atm.fitted.documents import DocumentTopics
from octis_atm.fitted.inference import topics_of
from octis_atm.fitted.model import Fitted


def topics_frame(fitted: Fitted, count: int) -> pd.DataFrame:
    table = pd.DataFrame({"name": fitted.names, "share": fitted.shares})
    table["documents"] = pd.Series(fitted.document_counts, dtype="Int64")
    table["steadiness"] = np.nan if fitted.steadiness is None else fitted.steadiness
    table["words"] = [fitted.vocabulary.joined(topic) for topic in fitted.top_words(count)]
    return table.rename_axis("topic")


def unused_name(name: str, taken: Collection[str | None]) -> str:
    """For a user's column that has the name of one of ours."""
    while name in taken:
        name += "_input"
    return name


def results_frame(fitted: Fitted, documents: Documents, found: DocumentTopics) -> pd.DataFrame:
    """What the model finds in each document, with its id and label but nothing else of the input."""
    about = pd.DataFrame(summary_columns(fitted, documents, found)).astype({"topic": "Int64"})
    table = pd.concat([about, pd.DataFrame(found.proportions, columns=fitted.topic_columns, copy=False)], axis=1)
    return table.set_axis(documents.index)


def documents_frame(fitted: Fitted, documents: Documents, found: DocumentTopics | None = None) -> pd.DataFrame:
    """The input's own columns, and then the results. `found` is the documents' topics, if they are at hand."""
    results = results_frame(fitted, documents, found or topics_of(fitted, documents))
    if documents.frame is None:
        return results
    already_there = [role for role in ("id", "label") if getattr(documents.columns, role) == role]
    results, own = results.drop(columns=already_there), documents.frame
    # The proportions of an earlier model with more topics must not pass for this one's either.
    clashes = [name for name in own if name in results or re.fullmatch(r"topic_\d+", name)]
    own = own.rename(columns={name: unused_name(name, {*own, *results}) for name in clashes})
    first = results.columns.get_loc("words")
    parts = [results.iloc[:, :first], own, results.iloc[:, first:]]
    return pd.concat([part.reset_index(drop=True) for part in parts], axis=1).set_axis(documents.index)


def with_texts(table: pd.DataFrame, documents: Documents, rows: np.ndarray) -> pd.DataFrame:
    """Some rows of `documents_frame`, with their text if no column has it."""
    table = table.take(rows)
    if not documents.columns.text and "text" not in table:
        texts = documents.texts_at(rows)
        table.insert(table.columns.get_loc("words"), "text", [texts[row] for row in rows])
    return table


def topic_documents(fitted: Fitted, documents: Documents, topic: int | str) -> pd.DataFrame:
    number, found = fitted.check_topic(topic), topics_of(fitted, documents)
    return with_texts(documents_frame(fitted, documents, found), documents, found.members(number))


def typical_documents(fitted: Fitted, documents: Documents, topic: int | str | None, count: int) -> pd.DataFrame:
    topics = range(fitted.num_topics) if topic is None else [fitted.check_topic(topic)]
    found = topics_of(fitted, documents)
    chosen = {k: found.typical(k, count) for k in topics}
    texts = documents.texts_at(np.concatenate(list(chosen.values())))
    rows = [
        (k, documents.name_of(row), found.proportions[row, k], texts[row], fitted.names[k])
        for k in topics
        for row in chosen[k]
    ]
    return pd.DataFrame(rows, columns=["topic", "id", "proportion", "text", "topic_name"])
