"""ATM's runs propose narrow topics, and the documents' vectors decide how they join."""

from dataclasses import replace

import numpy as np
import torch

from octis_atm.corpus.encoded import TRAIN, Corpus
from octis_atm.counts import Counts
from octis_atm.errors import InputError
from octis_atm.fitted.meaning import Meaning, memberships
from octis_atm.fitted.mixture import Mixture, distributions
from octis_atm.fitted.model import Learned
from octis_atm.models.atm.trainer import ATMTrainer
from octis_atm.models.meaning.grouping import grouped
from octis_atm.models.meaning.neighbours import Neighbourhood
from octis_atm.models.settling.em import Settler, Topics
from octis_atm.models.settling.selection import rows_to_learn_from
from octis_atm.models.settling.steps import Found, Settled, steadiness_against, word_weights_of
from octis_atm.models.spectral import one_blas_thread
from octis_atm.parallel import in_threads
from octis_atm.settings import ATMSettings

# The vectors finish the topics, so more training adds little. Finding neighbours is quadratic in the documents.
_RECIPE = {"runs": 2, "num_iterations": 50, "core_words": 2000, "max_documents": 20_000}
_SETTLING_ROUNDS, _PULL = 4, 0.1


def _distinct(vectors: np.ndarray) -> np.ndarray:
    """The rows that have a vector, and are the first with it. Copies would be each other's only neighbours."""
    first = {vector.tobytes(): row for row, vector in reversed(list(enumerate(vectors))) if vector.any()}
    return np.array(sorted(first.values()), dtype=np.int64)


class MeaningTrainer(ATMTrainer):
    def __init__(self, corpus: Corpus, settings: ATMSettings, device: torch.device) -> None:
        if not settings.settle:
            raise InputError("an encoder or embeddings need settle=True, which preset='paper' turns off")
        super().__init__(corpus, settings.adapted(**_RECIPE), device)
        self.encoder = corpus.encoder

    def counts_to_learn_from(self, corpus: Corpus, settings: ATMSettings) -> Counts:
        assert corpus.vectors is not None
        rows = rows_to_learn_from(corpus.train, settings)
        vectors = corpus.vectors[np.flatnonzero(corpus.in_partition(TRAIN))[rows]]
        distinct = _distinct(vectors)
        if len(distinct) <= settings.num_topics:
            raise InputError(
                "num_topics must be below the number of documents that have both a known word and a vector of "
                f"their own, which is {len(distinct):,}"
            )
        self.own_counts = corpus.train[rows[distinct]]
        with one_blas_thread():
            self.near = Neighbourhood.of(vectors[distinct], settings.num_topics)
        return self.near.enriched(self.own_counts)

    def _topics(self, found: Found, settler: Settler) -> Topics:
        """Each holds whole documents."""
        on_enriched = Settler.of(self.counts, _PULL)
        start = on_enriched.start(*found.anchors(self.counts.shape[1], self.settings.trained_topics))
        narrow = on_enriched.settle(start, _SETTLING_ROUNDS)
        groups = grouped(self.near, distributions(narrow.tokens.T).T, self.settings.num_topics)
        return settler.of_members(memberships(groups), narrow)

    def result(self) -> Learned:
        found, settler = self.found(), Settler.of(self.own_counts, _PULL)
        with one_blas_thread():
            topics, *halves = in_threads(lambda runs: self._topics(runs, settler), [found, *found.halves()])
            topics = topics.reordered(np.argsort(-topics.sizes, kind="stable"))
            groups = topics.tokens.argmax(axis=1)
            settled = Settled(
                word_weights_of(topics, settler, self.settings.sharpness),
                Mixture.of_usage(settler.counts.T @ memberships(groups)),
                steadiness_against(topics.tokens, [half.tokens for half in halves]),
            )
            return replace(self.learned(settled), meaning=Meaning.of(self.near.vectors, groups, self.encoder))
