"""The documents and words that a model learns from."""

import numpy as np

from octis_atm.corpus.copies import originals
from octis_atm.counts import Counts, document_frequencies, without_empty_rows
from octis_atm.fitted.ranking import largest
from octis_atm.settings.settling import SettlingSettings

_FEWEST_ORIGINALS_FOR_A_TOPIC = 2


def rows_to_learn_from(counts: Counts, settings: SettlingSettings) -> np.ndarray:
    """A sample of a huge corpus, without near-copies."""
    rows = np.arange(counts.shape[0])
    if len(rows) > settings.max_documents:
        rows = np.sort(np.random.default_rng([settings.seed, 2]).choice(rows, settings.max_documents, replace=False))
        counts = counts[rows]
    if settings.skip_copies:
        distinct = originals(counts)
        if len(distinct) >= _FEWEST_ORIGINALS_FOR_A_TOPIC * settings.num_topics:
            return rows[distinct]
    return rows


def documents_to_learn_from(counts: Counts, settings: SettlingSettings) -> Counts:
    rows = rows_to_learn_from(counts, settings)
    return counts if len(rows) == counts.shape[0] else counts[rows]


def core_words(counts: Counts, most: int) -> tuple[np.ndarray, Counts]:
    """The columns of the most widespread words, and the documents that have any of them."""
    holders = document_frequencies(counts)
    columns = np.sort(largest(holders, min(most, int(np.count_nonzero(holders)))))
    return columns, counts if len(columns) == counts.shape[1] else without_empty_rows(counts[:, columns])
