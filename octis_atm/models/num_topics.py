"""Choosing the number of topics: as many as two independent runs can agree on."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from scipy.special import entr

from octis_atm.corpus.copies import rarities
from octis_atm.corpus.encoded import Corpus
from octis_atm.counts import column_totals, row_totals, without_empty_rows
from octis_atm.fitted.mixture import distributions
from octis_atm.fitted.ranking import largest
from octis_atm.models.atm.trainer import ATMTrainer
from octis_atm.models.layers import whole_vectors
from octis_atm.models.settling.em import Settler, Topics
from octis_atm.models.settling.merging import merged
from octis_atm.models.settling.steps import Found
from octis_atm.models.spectral import one_blas_thread
from octis_atm.parallel import in_threads
from octis_atm.progress import progress
from octis_atm.settings import ATMSettings
from octis_atm.training.loop import take_steps

_MOST_TRAINED, _DOCUMENTS_FOR_A_TRAINED_TOPIC = 112, 20
_MOST_DOCUMENTS = 10_000
_MOST_ENTRIES = 300_000
_DOCUMENTS_OF_A_THEME = 6
_RATIO_OF_LEVELS = 1.18
_COST_OF_DISAGREEMENT = 6.0
_SCARCE_DOCUMENTS = 100  # with this many for each topic, disagreement costs one nat more
_NEGLIGIBLE_INFORMATION = 0.03
_LEAST_SHARED_INFORMATION = 0.58
# Of about three even topics. Runs agree on a division that leaves nearly everything in one topic, and it tells nothing.
_LEAST_INFORMATION = 1.0
_FEWEST_TOPICS, _USUAL_TOPICS = 3, 10


class Choice(NamedTuple):
    num_topics: int
    why: str


class Level(NamedTuple):
    """Two runs, each merged down to the same number of topics."""

    num_topics: int
    information: float  # the entropy of a document's main topic
    shared: float  # the part of it that the other run has too
    agreement: float  # the share of documents with the same main topic, once the topics are paired

    @classmethod
    def of(cls, first: np.ndarray, second: np.ndarray) -> "Level":
        """From each run's proportions."""
        from scipy.optimize import linear_sum_assignment  # slow to import, and most fits are given their number

        count = first.shape[1]
        pairs = first.argmax(axis=1) * count + second.argmax(axis=1)
        joint = np.bincount(pairs, minlength=count**2).reshape(count, count) / len(pairs)
        information = (entr(joint.sum(axis=0)).sum() + entr(joint.sum(axis=1)).sum()) / 2
        shared = 2 - entr(joint).sum() / max(information, 1e-9) if information else 0.0
        return cls(count, information, shared, joint[linear_sum_assignment(-joint)].sum())

    def merit(self, documents: int) -> float:
        """In nats. The last term grows as the runs near full agreement, which is the mark of a natural division."""
        disagreement = 1 - self.agreement
        cost = _COST_OF_DISAGREEMENT + _SCARCE_DOCUMENTS * self.num_topics / documents
        return self.information - cost * disagreement - 0.25 * np.log(disagreement + 0.04)


def _revived(topics: Topics, settler: Settler) -> Topics:
    """One run misses some small themes. Its idle topics start again, each from a document that nothing explains."""
    led = np.bincount(topics.tokens.argmax(axis=1), minlength=len(topics.support))
    idle = np.flatnonzero(led < _DOCUMENTS_OF_A_THEME / 2)
    counts, anchors, tokens = settler.counts, topics.anchors.copy(), topics.tokens.copy()
    gains = settler.mixture(topics).estimate(counts, 1, tokens, gains=True).gains
    assert gains is not None
    explained, rarity = gains[:, 0] / row_totals(counts), rarities(counts) ** 2
    for topic in idle:
        likeness = counts @ (counts[explained.argmin()].toarray()[0] * rarity)
        neighbours = largest(likeness, _DOCUMENTS_OF_A_THEME)
        anchors[:, topic] = distributions(column_totals(counts[neighbours]))
        explained[likeness >= likeness[neighbours[-1]] / 2] = np.inf
    words = np.where(np.isin(np.arange(len(led)), idle), settler.start(anchors, topics.support).words, topics.words)
    tokens[:, idle] = 1
    return settler.settle(Topics(words, anchors, topics.support, tokens), 3) if len(idle) else topics


def _merging_down(found: Found, settler: Settler) -> Iterator[np.ndarray]:
    """The documents' proportions under ever fewer topics."""
    count = found.runs[0].shape[1]
    topics = _revived(settler.settle(settler.start(*found.anchors(len(found.columns), count)), 4), settler)
    while count > _FEWEST_TOPICS - 1:
        count = min(count - 1, round(count / _RATIO_OF_LEVELS))
        topics = settler.settle(merged(topics, count), 2)
        yield topics.tokens / (topics.tokens.sum(axis=1, keepdims=True) + 1e-9)


def _scouts(documents: int, seed: int) -> ATMSettings:
    """Two runs with as many topics as the documents can bear, and smaller networks than a fit would give those."""
    trained = int(np.clip(documents / _DOCUMENTS_FOR_A_TRAINED_TOPIC, 10, _MOST_TRAINED)) // 2 * 2
    sizes = {
        "core_words": int(np.clip(32 * trained, 1000, 3500)),
        "generator_size": min(64, whole_vectors(0.75 * trained, least=32)),
        "critic_size": min(96, whole_vectors(trained, least=48)),
    }
    runs = {"runs": 2, "num_topics": trained // 2, "oversampling": 2, "max_documents": _MOST_DOCUMENTS, "seed": seed}
    return ATMSettings.parse(runs | sizes)


def _levels(corpus: Corpus, seed: int) -> list[Level]:
    scouts = ATMTrainer(corpus, _scouts(corpus.train.shape[0], seed), torch.device("cpu"))
    with progress("Choosing the number of topics", scouts.total_steps) as report:
        take_steps(scouts, report)
    found = scouts.found()
    core = without_empty_rows(scouts.counts[:, found.columns])
    rows = np.random.default_rng(seed).permutation(core.shape[0])[: core.shape[0] * _MOST_ENTRIES // core.nnz + 1]
    settler = Settler.of(core[np.sort(rows)], pull=0.1)
    alone = [Found([run], np.arange(len(run)), found.word_weights) for run in found.runs]
    with one_blas_thread():
        paths = in_threads(lambda run: list(_merging_down(run, settler)), alone)
        return [Level.of(*pair) for pair in zip(*paths, strict=True)]


def _smoothed(values: list[float]) -> np.ndarray:
    """A level's neighbours count too, since one level can agree by luck."""
    return np.convolve(np.pad(values, 1, "edge"), [0.25, 0.5, 0.25], "valid")


def choose_num_topics(corpus: Corpus, seed: int) -> Choice:
    levels = _levels(corpus.for_training, seed)
    documents = min(corpus.for_training.train.shape[0], _MOST_DOCUMENTS)
    merits = _smoothed([level.merit(documents) for level in levels])
    tried = f"from {_FEWEST_TOPICS} to {levels[0].num_topics}"
    informative = np.array([level.information >= _LEAST_INFORMATION for level in levels])
    steady = informative & (_smoothed([level.shared for level in levels]) >= _LEAST_SHARED_INFORMATION)
    # Nearly any corpus splits steadily in two or three, which shows little.
    if not any(level.num_topics > _FEWEST_TOPICS for level in itertools.compress(levels, steady)):
        count = min(_USUAL_TOPICS, max(_FEWEST_TOPICS, levels[0].num_topics // 2))
        return Choice(count, f"No number of topics {tried} divided these documents steadily, so {count} were used.")
    place = int(np.where(steady, merits, -np.inf).argmax())
    # Topics that hold next to no documents neither help nor hurt, so take the fewest that tell as much.
    least = levels[place].information - _NEGLIGIBLE_INFORMATION
    best = [level for level in levels[place:-1] if level.information > least][-1]
    return Choice(
        best.num_topics,
        f"Of the numbers of topics {tried}, {best.num_topics} gave the best balance of detail and steadiness: two "
        f"independent runs gave {best.agreement:.0%} of the documents the same main topic.",
    )
