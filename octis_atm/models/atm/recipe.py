"""The settings that follow from K, and from the number and length of the documents."""

import numpy as np

from octis_atm.counts import Counts
from octis_atm.models.layers import whole_vectors
from octis_atm.settings import ATMSettings

# Distinct words in a title, and in the shortest text that counts as an article.
_TITLE, _ARTICLE = 8, 30
_WORDS_IN_A_REAL_BATCH = 60_000
_SMALL_CORPUS, _LARGE_CORPUS = 3_000, 15_000
_SCARCE, _AMPLE = 30, 70  # documents for each topic


def adapt(settings: ATMSettings, counts: Counts) -> ATMSettings:
    topics = settings.num_topics
    if settings.preset == "paper":
        return settings.adapted(alpha=0.5 / topics, real_batch_size=settings.batch_size, focus=0.0)
    size, length = counts.shape[0], counts.nnz / counts.shape[0]

    def by_length(for_titles: float, for_articles: float) -> float:
        return float(np.interp(length, [_TITLE, _ARTICLE], [for_titles, for_articles]))

    def by_evidence(if_scarce: float, if_ample: float) -> float:
        """With few documents for each topic, a rare word or an unusual document is mostly chance."""
        return float(np.interp(size / topics, [_SCARCE, _AMPLE], [if_scarce, if_ample]))

    return settings.adapted(
        num_iterations=int(np.interp(size, [_SMALL_CORPUS, _LARGE_CORPUS], [300, 600])),
        alpha=by_length(0.05, 0.5) / topics,
        tf_power=by_evidence(1.0, 0.5),
        idf_power=by_evidence(1.0, by_length(1.85, 1.5)),
        focus=by_evidence(0.5, by_length(0.25, 0.7)),
        # Without it the critic learns a small corpus by heart, and topics become single documents.
        critic_decay=by_evidence(1.5, min(5.0, by_length(20_000, 8_000) / size)),
        batch_size=whole_vectors(topics, least=64),
        real_batch_size=int(np.clip(min(size, _WORDS_IN_A_REAL_BATCH / length), 512, 2048)),
        generator_size=whole_vectors(1.5 * topics, least=96),
        critic_size=whole_vectors(1.5 * topics, least=128),
    )
