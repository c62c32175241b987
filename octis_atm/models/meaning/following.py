"""Seed words and new documents change a model's topics by their words. Its vectors then follow."""

from dataclasses import replace

import numpy as np

from octis_atm.corpus.encoded import TRAIN, Corpus
from octis_atm.counts import Counts
from octis_atm.errors import InputError
from octis_atm.fitted.inference import STEPS
from octis_atm.fitted.meaning import Meaning, memberships
from octis_atm.fitted.mixture import distributions
from octis_atm.fitted.model import Fitted, Learned


def _by_words(learned: Learned, counts: Counts) -> np.ndarray:
    return distributions(learned.mixture.estimate(counts, STEPS).tokens.T).T


def _with_members(
    vectors: np.ndarray, groups: np.ndarray, by_words: np.ndarray, first: int
) -> tuple[np.ndarray, np.ndarray]:
    """The vectors that are not zero and their groups. From `first` on, an empty group gets its best document."""
    present = np.count_nonzero(vectors, axis=1) > 0
    empty = np.setdiff1d(np.arange(first, by_words.shape[1]), groups[present])
    best = (by_words[:, empty] * present[:, None]).argmax(axis=0)
    return np.vstack([vectors[present], vectors[best]]), np.append(groups[present], empty)


def after_seeding(learned: Learned, corpus: Corpus, seeded: int) -> Learned:
    """The last `seeded` topics take the documents that their words claim. The rest stay with their old group."""
    if learned.meaning is None or corpus.vectors is None:
        return learned
    vectors, by_words = corpus.vectors[corpus.in_partition(TRAIN)], _by_words(learned, corpus.train)
    before, claimed = learned.meaning.scores(vectors).argmax(axis=1), by_words.argmax(axis=1)
    successors = (memberships(before).T @ by_words).argmax(axis=1)
    groups = np.where(claimed >= by_words.shape[1] - seeded, claimed, successors[before])
    return replace(learned, meaning=Meaning.of(*_with_members(vectors, groups, by_words, first=0), corpus.encoder))


def after_updating(model: Fitted, counts: Counts, vectors: np.ndarray | None) -> Fitted:
    """New topics take the documents that their words claim. The rest join the old topic that is nearest."""
    if model.meaning is None or vectors is None:
        return model
    if not vectors.any():
        raise InputError("the new documents' embeddings are all zeros")
    by_words, old = _by_words(model, counts), len(model.meaning.sizes)
    claimed = by_words.argmax(axis=1) * (np.diff(counts.indptr) > 0)
    groups = np.where(claimed >= old, claimed, model.meaning.scores(vectors).argmax(axis=1))
    return replace(model, meaning=model.meaning.plus(*_with_members(vectors, groups, by_words, first=old)))
