"""A short text is about one thing.

Settling gives each word its own topic, so on short texts a topic shrinks to one or two frequent words and a
document's main topic is a matter of chance. These rounds give every document to a topic as a whole.
"""

import numpy as np
from scipy.special import softmax

from octis_atm.corpus.copies import unit_tfidf
from octis_atm.counts import Counts
from octis_atm.fitted.mixture import distributions
from octis_atm.fitted.ranking import unit_rows
from octis_atm.models.settling.em import Settler, Topics

_MOST_WORDS = 10  # distinct ones, in the median document
_ROUNDS = 30  # softer early rounds would agree more with labels, but dissolve small themes into a dominant one
_BACKGROUND = 0.3
# The likelihood alone follows the frequent words, and the cosine alone the rare ones.
_WEIGHT_OF_LIKELIHOOD, _WEIGHT_OF_COSINE = 0.6, 10.0


def are_short(counts: Counts) -> bool:
    return bool(np.median(np.diff(counts.indptr)) <= _MOST_WORDS)


def with_whole_documents(topics: Topics, settler: Settler) -> Topics:
    counts, frequencies = settler.counts, settler.frequencies[:, None]
    unit, members = unit_tfidf(counts), distributions(topics.tokens.T).T
    for _ in range(_ROUNDS):
        lifts = distributions(counts.T @ members + 1e-3 * frequencies) / frequencies
        likelihoods = counts @ np.log(_BACKGROUND + (1 - _BACKGROUND) * lifts)
        cosines = unit @ unit_rows((unit.T @ members).T).T
        members = softmax(_WEIGHT_OF_LIKELIHOOD * likelihoods + _WEIGHT_OF_COSINE * cosines, axis=1)
    return settler.of_members(members, topics)
