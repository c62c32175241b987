"""The whole way from the runs' topics to the model's. docs/models.md explains each step."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from octis_atm.counts import Counts, document_frequencies
from octis_atm.fitted.mixture import Mixture, distributions
from octis_atm.fitted.model import Learned
from octis_atm.models.settling.em import Settler, Topics
from octis_atm.models.settling.merging import merged
from octis_atm.models.settling.pooling import pool
from octis_atm.models.settling.short import are_short, with_whole_documents
from octis_atm.parallel import in_threads

_FIRST_ROUNDS, _ROUNDS_BETWEEN_MERGES, _LAST_ROUNDS = 4, 2, 10
_MERGING_STAGES = 3
_HOLDERS_FOR_HALF_THE_WEIGHT = (30, 60, 60_000), (10, 36, 1235)  # by the topic's documents
_ENTRIES_TO_JUDGE_STEADINESS = 400_000


class Found(NamedTuple):
    """What the runs of training found, on some of the words."""

    runs: list[np.ndarray]  # each (len(columns), topics)
    columns: np.ndarray
    word_weights: np.ndarray  # what training multiplied those words' counts by

    def anchors(self, num_words: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The pooled topics as plain frequencies of all the words, and their support."""
        topics, support = pool(self.runs, count)
        anchors = np.zeros((num_words, len(support)), np.float32)
        anchors[self.columns] = distributions(
            topics / np.where(self.word_weights > 0, self.word_weights, np.inf)[:, None]
        )
        return anchors, support

    def halves(self) -> list["Found"]:
        """None, if there was one run."""
        half = len(self.runs) // 2
        return [self._replace(runs=runs) for runs in (self.runs[:half], self.runs[half:]) if half]


class Settled(NamedTuple):
    word_weights: np.ndarray  # (K, V): the topic-word matrix
    mixture: Mixture
    steadiness: np.ndarray | None


def _by_sharpness(sharpness: float, fullest: float, usual: float, sharpest: float) -> float:
    return float(np.interp(sharpness, [0, 0.5, 1], [fullest, usual, sharpest]))


def _settler(counts: Counts, sharpness: float) -> Settler:
    return Settler.of(counts, pull=_by_sharpness(sharpness, 0.0, 0.1, 1.0))


def _settled(found: Found, settler: Settler, count: int, sharpness: float) -> Topics:
    trained = found.runs[0].shape[1]
    parts = round(_by_sharpness(sharpness, trained, trained, count))
    topics = settler.settle(settler.start(*found.anchors(len(settler.frequencies), parts)), _FIRST_ROUNDS)
    for size in np.geomspace(parts, count, _MERGING_STAGES + 1)[1:-1].round().astype(int):
        topics = settler.settle(merged(topics, size), _ROUNDS_BETWEEN_MERGES)
    topics = settler.settle(merged(topics, count), _LAST_ROUNDS)
    return with_whole_documents(topics, settler) if are_short(settler.counts) else topics


def word_weights_of(topics: Topics, settler: Settler, sharpness: float) -> np.ndarray:
    """A word weighs more if the topic uses it often, if it sets the topic apart, and if training chose it."""
    frequencies, holders = settler.frequencies[:, None], document_frequencies(settler.counts)[:, None]
    apart = np.log(topics.words / frequencies).clip(1e-4) ** _by_sharpness(sharpness, 1, 0.5, 0.5)
    # Without a limit, a niche's rare names would stand for the whole of a topic that settling has widened.
    # A small topic's own words are that much rarer elsewhere, so its limit is higher.
    limits = np.interp(topics.sizes / topics.sizes.sum(), [0.01, 0.02], [500, _by_sharpness(sharpness, 42, 42, 500)])
    chosen = np.minimum(1 + topics.anchors / frequencies, limits.astype(np.float32))
    chosen **= _by_sharpness(sharpness, 0, 1.3, 1.5)
    # A word of few documents is more likely chance, and cannot stand for a large topic.
    documents = topics.sizes / topics.sizes.sum() * len(topics.tokens)
    half_weight = np.interp(documents, *_HOLDERS_FOR_HALF_THE_WEIGHT).astype(np.float32)
    weights = topics.words * apart * chosen * (holders + 0.1) / (holders + half_weight)
    return np.ascontiguousarray(distributions(weights).T, np.float32)


def steadiness_against(ours: np.ndarray, others: list[np.ndarray]) -> np.ndarray | None:
    """How much of each topic's text other models also give to one topic, and to little else. All are tokens."""
    lengths, overlaps = ours.sum(axis=1, keepdims=True) + 1e-9, []
    for theirs in others:
        candidates = theirs[
            :, ((ours / lengths).T @ theirs / np.sqrt((theirs**2 / lengths).sum(axis=0) + 1e-9)).argmax(axis=1)
        ]
        overlaps.append(2 * np.minimum(ours, candidates).sum(axis=0) / ((ours + candidates).sum(axis=0) + 1e-9))
    return np.array(overlaps, np.float64).mean(axis=0) if others else None


def _steadiness(found: Found, settler: Settler, topics: Topics, sharpness: float) -> np.ndarray | None:
    """Against a model from each half of the runs."""
    rows, count = slice(None, None, 1 + settler.counts.nnz // _ENTRIES_TO_JUDGE_STEADINESS), len(topics.support)
    sample = settler.on_rows(rows)
    halves = list(in_threads(lambda half: _settled(half, sample, count, sharpness).tokens, found.halves()))
    return steadiness_against(topics.tokens[rows], halves)


def settle(found: Found, counts: Counts, count: int, sharpness: float) -> Settled:
    """`count` topics that cover the documents, the largest first."""
    settler = _settler(counts, sharpness)
    topics = _settled(found, settler, count, sharpness)
    topics = topics.reordered(np.argsort(-topics.sizes, kind="stable"))
    steadiness = _steadiness(found, settler, topics, sharpness)
    return Settled(word_weights_of(topics, settler, sharpness), settler.final_mixture(topics), steadiness)


def refine(learned: Learned, counts: Counts, sharpness: float) -> Learned:
    """Settle topics that are word probabilities, in place of their own inference. They keep their order."""
    sharpness /= 2  # such topics are broad, so leaning on them sharpens little
    settler = _settler(counts, sharpness)
    # What a topic shares with the whole corpus is the background's.
    own = learned.topics.T * np.log(learned.topics.T / settler.frequencies[:, None] + 1e-30).clip(1e-4)
    start = settler.start(distributions(own), np.ones(own.shape[1]))
    topics = settler.settle(start, _FIRST_ROUNDS + _LAST_ROUNDS)
    word_weights = word_weights_of(topics, settler, sharpness)
    return replace(learned, topics=word_weights, mixture=settler.final_mixture(topics), inference=None)


def explain(found: Found, counts: Counts, count: int) -> Settled:
    """The topics as training found them, with a mixture that stays near them."""
    settler = Settler.of(counts, pull=1.0)
    topics = settler.settle(settler.start(*found.anchors(counts.shape[1], count)), _FIRST_ROUNDS)
    word_weights = np.zeros((count, counts.shape[1]), np.float32)
    word_weights[:, found.columns] = pool(found.runs, count)[0].T
    return Settled(word_weights, settler.final_mixture(topics), None)
