"""What the page says about each theme and topic."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from octis_atm.analysis import edits, hierarchy
from octis_atm.corpus.documents import Documents
from octis_atm.fitted.documents import DocumentTopics, count_by_topic
from octis_atm.fitted.model import Fitted
from octis_atm.fitted.ranking import largest
from octis_atm.metrics.index import WHOLE_DOCUMENT, CoherenceIndex
from octis_atm.metrics.measures import GENSIM
from octis_atm.parallel import in_threads
from octis_atm.report.quotes import Quote
from octis_atm.text.tokens import spans
from octis_atm.text.word_sets import NAME_PART, PREFIXES

WORDS_SHOWN = 15
_THEMES_AT_A_GLANCE, _MANY_THEMES = 12, 20
_TOPICS_THAT_A_NAME_COVERS = 8
_NEIGHBOURS = 3
_EVENT_PREFIX = re.compile(rf"\b(?:{'|'.join(filter(None, [NAME_PART, *PREFIXES.values()]))})")


class Word(NamedTuple):
    text: str
    weight: float  # beside the topic's first word


@dataclass(eq=False)
class Topic:
    number: int
    name: str
    words: list[Word]
    share: float  # of the documents, or in a report without any, of the words
    documents: int | None
    word_share: float
    steadiness: float | None
    coherence: float | None
    neighbours: list[int]  # the nearest first
    quotes: list[Quote] = field(default_factory=list)


@dataclass(eq=False)
class Theme:
    name: str
    topics: list[Topic]  # the largest first

    @property
    def share(self) -> float:
        return sum(topic.share for topic in self.topics)

    @property
    def documents(self) -> int:
        return sum(topic.documents or 0 for topic in self.topics)


def shown_columns(fitted: Fitted) -> np.ndarray:
    return fitted.top_columns(min(WORDS_SHOWN, int(fitted.seen.sum())))


def coherences(fitted: Fitted, documents: Documents, found: DocumentTopics) -> list[float | None]:
    """Each topic's NPMI among the words that the model knows; by whole documents, if they have no order.

    It is counted in some documents at a time, since an index of them all would double the report's memory.
    """
    measure, topics = GENSIM["c_npmi"], fitted.top_words()
    if documents.counts is None:
        indexes = (CoherenceIndex(part) for part in fitted.text.apply_in_parts(documents.readable))
        window = measure.window
    else:
        parts = (found.counts[start:end] for start, end in spans(found.counts.indptr))
        indexes, window = (CoherenceIndex.from_counts(part, fitted.vocabulary) for part in parts), WHOLE_DOCUMENT
    together, windows = np.zeros((len(topics), len(topics[0]), len(topics[0]))), 0
    for counts, more in in_threads(lambda index: index.in_windows(topics, window, forget_repeats=True), indexes):
        together += counts
        windows += more

    def score(joint: np.ndarray) -> float | None:
        present = np.flatnonzero(joint.diagonal())  # a few documents may lack nearly all of a topic's words
        return float(measure.score(joint[None, present][..., present], 1)[0]) if len(present) > 1 else None

    return list(map(score, together / windows))


def describe_topics(fitted: Fitted, documents: Documents | None, found: DocumentTopics | None) -> list[Topic]:
    """In the order of their numbers."""
    unknown: list[Any] = [None] * fitted.num_topics
    if documents is None or found is None:
        counts, shares, word_shares, coherence = unknown, fitted.shares, fitted.shares, unknown
    else:
        counts = count_by_topic(found.strongest(), fitted.num_topics).tolist()
        shares, word_shares = np.divide(counts, len(found.fit)), found.shares()
        coherence = coherences(fitted, documents, found)
    steadiness = unknown if fitted.steadiness is None else fitted.steadiness.tolist()
    similarity = hierarchy.similarities(fitted)

    def describe(topic: int, columns: np.ndarray) -> Topic:
        weights = fitted.topic_words[topic, columns] / fitted.topic_words[topic, columns[0]]
        nearest = [other for other in largest(similarity[topic], _NEIGHBOURS + 1).tolist() if other != topic]
        return Topic(
            number=topic,
            name=fitted.names[topic],
            words=[Word(fitted.vocabulary[column], weight) for column, weight in zip(columns, weights, strict=True)],
            share=float(shares[topic]),
            documents=counts[topic],
            word_share=float(word_shares[topic]),
            steadiness=steadiness[topic],
            coherence=coherence[topic],
            neighbours=nearest[:_NEIGHBOURS],
        )

    return [describe(topic, columns) for topic, columns in enumerate(shown_columns(fitted))]


def _groups(fitted: Fitted) -> list[list[int]]:
    """The hierarchy's joins, but for the last few, and those that make a group too large for a name to describe."""
    count = fitted.num_topics
    largest_group = max(_TOPICS_THAT_A_NAME_COVERS, count // _MANY_THEMES)
    fewest_groups = count if count <= _THEMES_AT_A_GLANCE else min(_THEMES_AT_A_GLANCE, count // 2)
    groups = {topic: [topic] for topic in range(count)}
    joins = hierarchy.hierarchy(fitted)[: count - fewest_groups]
    for node, (left, right, _, size) in enumerate(joins.astype(int).tolist(), count):
        if size <= largest_group:
            groups[node] = groups.pop(left) + groups.pop(right)
    return sorted(map(sorted, groups.values()))


def group_into_themes(fitted: Fitted, topics: list[Topic]) -> list[Theme]:
    """The largest first. A few topics can be taken in at a glance, so each is then a theme of its own."""
    groups, themes = _groups(fitted), []
    merged = edits.regroup(fitted, [group for group in groups if len(group) > 1])
    for name, group in zip(merged.names, groups, strict=True):
        members = sorted((topics[number] for number in group), key=lambda topic: -topic.share)
        if len(members) == 1:
            name = members[0].name
        elif name in fitted.names:  # one name must not stand for two different shares
            name += " and related"
        themes.append(Theme(name, members))
    return sorted(themes, key=lambda theme: -theme.share)


def main_themes(themes: list[Theme]) -> list[Theme]:
    """Those that get a row and a colour of their own. The page folds the others into one row."""
    return themes if len(themes) <= _THEMES_AT_A_GLANCE else themes[: _THEMES_AT_A_GLANCE - 2]


def as_events(topics: list[Topic]) -> list[Theme]:
    """Each event stands alone, and its words lose their prefixes: a reader needs "Paris", and not "loc:Paris"."""
    for topic in topics:
        topic.name = _EVENT_PREFIX.sub("", topic.name)
        topic.words = [Word(_EVENT_PREFIX.sub("", text), weight) for text, weight in topic.words]
    return [Theme(topic.name, [topic]) for topic in sorted(topics, key=lambda topic: -topic.share)]
