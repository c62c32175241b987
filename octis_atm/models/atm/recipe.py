"""The settings that follow from K and from the documents' length."""

import numpy as np

from octis_atm.corpus.counts import Counts
from octis_atm.models.layers import whole_vectors
from octis_atm.settings import ATMSettings

# Distinct words in a title, and in the shortest text that counts as an article.
_TITLE, _ARTICLE = 8, 30
_WORDS_IN_A_REAL_BATCH = 60_000
_USUAL_ITERATIONS = ATMSettings.model_fields["num_iterations"].default


def adapt(settings: ATMSettings, counts: Counts) -> ATMSettings:
    topics = settings.num_topics
    if settings.preset == "paper":
        return settings.adapted(alpha=0.5 / topics, real_batch_size=settings.batch_size, focus=0.0)
    length = counts.nnz / counts.shape[0]

    def by_length(for_titles: float, for_articles: float) -> float:
        return float(np.interp(length, [_TITLE, _ARTICLE], [for_titles, for_articles]))

    return settings.adapted(
        alpha=by_length(0.05, 0.5) / topics,
        idf_power=by_length(1.85, 1.5),
        focus=by_length(0.25, 0.7),
        # The same total decay over a longer fit, where more would blur the topics.
        embedding_decay=by_length(1.0, 2.5) * min(1.0, _USUAL_ITERATIONS / settings.num_iterations),
        batch_size=whole_vectors(topics, least=64),
        real_batch_size=int(np.clip(_WORDS_IN_A_REAL_BATCH / length, 512, 4096)),
        generator_size=whole_vectors(1.5 * topics, least=96),
        critic_size=whole_vectors(1.25 * topics, least=64),
    )
