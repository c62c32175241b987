"""The settings that follow from K, and from the number and length of the documents."""

import numpy as np

from octis_atm.counts import Counts
from octis_atm.models.layers import whole_vectors
from octis_atm.settings import ATMSettings

# Distinct words in a title, and in the shortest text that counts as an article.
_TITLE, _ARTICLE = 8, 30
_FEW_TOPICS = 10
_MANY_TOPICS = 500  # pooling is quadratic in them
_SCARCE, _AMPLE = 30, 70  # documents for each topic


def adapt_networks(settings: ATMSettings, short_texts: bool = False) -> ATMSettings:
    """What follows from K. A narrower critic is quicker, but misses small themes among longer texts."""
    if settings.num_topics < _FEW_TOPICS:  # a small theme needs a spare topic
        settings = settings.adapted(oversampling=2.0)
    trained = settings.trained_topics
    if settings.preset == "paper":
        return settings.adapted(alpha=0.5 / trained, real_batch_size=settings.batch_size, focus=0.0)
    return settings.adapted(
        runs=4 if settings.num_topics <= _MANY_TOPICS else 1,
        core_words=int(np.clip(70 * settings.num_topics, 2500, 10_000)),
        batch_size=whole_vectors(trained, least=64),
        real_batch_size=int(np.clip(6 * trained, 384, 2048)),
        generator_size=whole_vectors(0.75 * trained, least=48),
        critic_size=whole_vectors(0.85 * trained, least=48) if short_texts else whole_vectors(trained, least=64),
    )


def adapt(settings: ATMSettings, counts: Counts) -> ATMSettings:
    """What follows from the documents too."""
    topics = settings.num_topics
    size, length = counts.shape[0], counts.nnz / counts.shape[0]

    def by_length(for_titles: float, for_articles: float) -> float:
        return float(np.interp(length, [_TITLE, _ARTICLE], [for_titles, for_articles]))

    def by_evidence(if_scarce: float, if_ample: float) -> float:
        """With few documents for each topic, a rare word or an unusual document is mostly chance."""
        return float(np.interp(size / topics, [_SCARCE, _AMPLE], [if_scarce, if_ample]))

    return settings.adapted(
        alpha=by_length(0.05, 0.5) / settings.trained_topics,
        tf_power=by_evidence(1.0, 0.5),
        idf_power=by_evidence(1.0, by_length(1.85, 1.5)),
        focus=by_evidence(0.5, by_length(0.25, 0.7)),
        # Without it the critic learns a small corpus by heart, and topics become single documents.
        critic_decay=by_evidence(1.5, min(5.0, by_length(20_000, 8_000) / size)),
    )
