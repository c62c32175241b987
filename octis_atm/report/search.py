"""The index that the page searches: each word's forms, and the topics that it is typical of."""

import re
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from octis_atm.fitted.documents import NO_TOPIC, DocumentTopics, count_by_topic
from octis_atm.fitted.model import Fitted
from octis_atm.fitted.ranking import largest
from octis_atm.parallel import in_threads
from octis_atm.report.marking import Forms
from octis_atm.text.languages import all_function_words, function_words
from octis_atm.text.pipeline import RawText
from octis_atm.text.tokens import spans

_MOST_TERMS = 20_000
_MOST_TOPICS_FOR_A_TERM = 8
_LEAST_USES = 3  # in a topic. Fewer are chance, and might give away a rare name
_LEAST_RATIO = 2  # of a term's rate in a topic to its rate elsewhere
_LEAST_PART_OF_THE_BEST = 0.25
_ENGLISH_ENDINGS = {"s": [""], "es": [""], "ies": ["y"], "ied": ["y"], "ed": ["e", ""], "ing": ["e", ""]}


def forms_by_column(fitted: Fitted) -> list[Forms]:
    """With the user's own "new_york", and the tagged "loc:New York", as the words that a reader sees."""
    forms = fitted.text.forms()
    if isinstance(fitted.text, RawText):
        return [forms[entry] for entry in fitted.vocabulary]
    return [
        [[part] for (word,) in forms[entry] for part in re.split("[_:]", word) if part] for entry in fitted.vocabulary
    ]


def _terms(forms: list[Forms]) -> tuple[list[list[str]], sparse.csr_matrix]:
    """The words and phrases, and (columns, terms): which of them each column holds. "Crude oil" holds "oil" too.

    A word is listed as its forms. A phrase is listed as the first forms of its words, joined by spaces.
    """
    places: dict[tuple[str, ...], int] = {}
    columns, terms = [], []
    for column, words in enumerate(forms):
        phrase = [[" ".join(word[0] for word in words)]] if len(words) > 1 else []
        for term in map(tuple, words + phrase):
            columns.append(column)
            terms.append(places.setdefault(term, len(places)))
    holds = sparse.csr_matrix((np.ones(len(terms), np.float32), (columns, terms)), (len(forms), len(places)))
    return list(map(list, places)), holds.sign()


def _uses(fitted: Fitted, found: DocumentTopics | None, holds: sparse.csr_matrix) -> tuple[np.ndarray, np.ndarray]:
    """(topics, terms): how many of each topic's documents have the term. Also each topic's number of documents.

    Without documents, both are the numbers of tokens that the model expects.
    """
    if found is None:
        sizes = fitted.shares * fitted.word_counts.sum()
        return (fitted.word_probabilities() * sizes[:, None]) @ holds, sizes
    counts, main = found.counts, found.strongest()

    def uses_in(span: tuple[int, int]) -> sparse.csr_matrix:
        part = slice(*span)
        rows, has_term = np.flatnonzero(main[part] != NO_TOPIC), counts[part] @ holds
        has_term.data[:] = 1
        shape = fitted.num_topics, has_term.shape[0]
        return sparse.csr_matrix((np.ones(len(rows), np.float32), (main[part][rows], rows)), shape) @ has_term

    uses = np.zeros((fitted.num_topics, holds.shape[1]), np.float32)
    for more in in_threads(uses_in, spans(counts.indptr)):
        uses += more.toarray()
    return uses, count_by_topic(main, fitted.num_topics)


def _relevance(uses: np.ndarray, sizes: np.ndarray, is_shown: np.ndarray) -> np.ndarray:
    """The geometric mean of the topic's part of the term and the term's part of the topic, or 0 for no match."""
    totals, sizes = uses.sum(axis=0), sizes[:, None]
    scores = uses / np.sqrt(np.maximum(totals * sizes, 1))
    is_typical = uses * (sizes.sum() - sizes) >= _LEAST_RATIO * (totals - uses) * sizes
    is_strong = (uses >= _LEAST_USES) & (scores >= _LEAST_PART_OF_THE_BEST * scores.max(axis=0))
    return np.where(is_typical & (is_shown | is_strong), np.maximum(scores, 1e-3), 0)


def _matches(relevance: np.ndarray, uses: np.ndarray) -> list[list[list[int]]]:
    """For each term, its best topics: each one's number, relevance in thousandths, and uses."""
    terms, topics = np.nonzero(relevance.T)
    order = np.lexsort((-relevance[topics, terms], terms))
    terms, topics = terms[order], topics[order]
    rows = np.rint([topics, 1000 * relevance[topics, terms], uses[topics, terms]]).astype(int).T.tolist()
    bounds = np.searchsorted(terms, np.arange(relevance.shape[1] + 1)).tolist()
    return [rows[start:end][:_MOST_TOPICS_FOR_A_TERM] for start, end in pairwise(bounds)]


def _endings(fitted: Fitted) -> dict[str, list[str]]:
    """For a query's forms that the corpus lacks."""
    if not isinstance(fitted.text, RawText):
        return {}
    inflections = fitted.text.lexicon.inflections
    return {**inflections.endings, **(_ENGLISH_ENDINGS if inflections.english else {})}


def _fillers(fitted: Fitted) -> list[str]:
    """The function words that the model passed over, as a query should."""
    if not isinstance(fitted.text, RawText):
        return sorted(function_words("en") - fitted.vocabulary.folded_places.keys())
    return sorted(fitted.text.ignored & all_function_words())


def search_index(fitted: Fitted, forms: list[Forms], found: DocumentTopics | None, shown: np.ndarray) -> dict[str, Any]:
    """`shown` has the columns of the words that the page lists for each topic, which need less evidence."""
    terms, holds = _terms(forms)
    is_shown = np.array([holds[columns].getnnz(axis=0) > 0 for columns in shown])
    uses, sizes = _uses(fitted, found, holds)
    relevance = _relevance(uses, sizes, is_shown)
    priority = np.where(is_shown.any(axis=0), np.inf, uses.max(axis=0))
    chosen = largest(priority, _MOST_TERMS) if terms else np.empty(0, int)
    chosen = chosen[priority[chosen] >= _LEAST_USES]
    matches = _matches(relevance[:, chosen], uses[:, chosen])
    entries = [[terms[term], own] for term, own in zip(chosen.tolist(), matches, strict=True)]
    return {"terms": entries, "endings": _endings(fitted), "fillers": _fillers(fitted)}
