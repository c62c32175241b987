"""The themes that new documents have and a trained model lacks."""

import warnings

import numpy as np
from scipy.special import rel_entr

from octis_atm.corpus.encoded import Corpus
from octis_atm.counts import Counts, column_totals, document_frequencies
from octis_atm.errors import TrainingWarning
from octis_atm.fitted.mixture import distributions
from octis_atm.fitted.ranking import largest
from octis_atm.models.fitting import Fit, fit
from octis_atm.models.layers import whole_vectors
from octis_atm.settings import ATMSettings
from octis_atm.text.pipeline import TextPipeline

FEWEST_DOCUMENTS = 5  # of a new topic
_DOCUMENTS_FOR_A_CANDIDATE, _MOST_CANDIDATES = 20, 30
_QUICK_RUNS = {"runs": 2, "num_iterations": 60}  # a whole fit's training finds no more new themes
# A candidate uses its top words this many times as often as any old topic does.
_CLEAR_LEAD, _SLIGHT_LEAD = 4.0, 1.5
# A new topic's own word is this many times as common in the new documents as any mix of old topics could make it,
# and is in this share of its documents.
_BEYOND_ANY_MIX, _HOLDING_AN_OWN_WORD = 2.0, 1 / 3
# A word has risen if it is this many times as common as before, and this many of the candidate's documents have it.
_RISE, _HOLDING_A_RISEN_WORD = 3.0, 3
_LEAST_EVIDENCE = 30.0  # in nats. Candidates from more of the same text seldom reach 25
_ALIKE = 4.0  # to be a theme apart from another, a candidate uses its top words this many times as often


def candidates_in(counts: Counts, text: TextPipeline, seed: int) -> Fit | None:
    """The topics of the new documents alone."""
    if counts.shape[0] < 2 * FEWEST_DOCUMENTS or np.count_nonzero(column_totals(counts)) < 10:
        return None
    count = int(np.clip(counts.shape[0] / _DOCUMENTS_FOR_A_CANDIDATE, 2, _MOST_CANDIDATES))
    width = whole_vectors(2 * count, least=32)
    sizes = {"batch_size": width, "generator_size": width, "critic_size": width, "real_batch_size": 4 * width}
    settings = ATMSettings.parse({"num_topics": count, "seed": seed, **sizes, **_QUICK_RUNS})
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", TrainingWarning)
        return fit(Corpus.of_counts(counts, text.vocabulary), settings)


def _evidence_of_change(holders: np.ndarray, rises: np.ndarray, old_for_each_new: float) -> np.ndarray:
    """For each word, the log-likelihood ratio of two rates, before and now, against one."""
    earlier = holders / np.maximum(rises, 1e-30) * old_for_each_new
    if_unchanged = (holders + earlier) / (1 + old_for_each_new)
    return rel_entr(holders, if_unchanged) + rel_entr(earlier, if_unchanged * old_for_each_new)


def new_themes(candidates: Fit, old_usage: np.ndarray) -> list[list[int]]:
    """Groups of candidates that no old topic covers, and that were not already as common without having a topic."""
    mixture, counts, covered = candidates.model.mixture, candidates.documents.counts, distributions(old_usage)
    before = (old_usage.sum(axis=1) + 1) / (old_usage.sum() + len(old_usage))
    used, members, rises = mixture.used_words(), candidates.documents.strongest(), mixture.frequencies / before
    evidence = _evidence_of_change(document_frequencies(counts), rises, old_usage.sum() / mixture.sizes.sum())

    def is_new(topic: int, top: np.ndarray) -> bool:
        documents = counts[members == topic][:, top]
        holders = document_frequencies(documents)
        if evidence[top][(rises[top] > _RISE) & (holders >= _HOLDING_A_RISEN_WORD)].sum() < _LEAST_EVIDENCE:
            return False
        lead = used[top, topic].sum() / (covered[top].sum(axis=0).max() + 1e-30)
        is_own = mixture.frequencies[top] > _BEYOND_ANY_MIX * covered[top].max(axis=1)
        has_a_word_of_its_own = holders[is_own].max(initial=0) >= _HOLDING_AN_OWN_WORD * documents.shape[0]
        return bool(lead > (_SLIGHT_LEAD if has_a_word_of_its_own else _CLEAR_LEAD))

    tops = [largest(words * np.log(words / before + 1e-30), 10) for words in used.T]

    def are_one_theme(topic: int, other: int) -> bool:
        """A few documents of one theme are easily split, by the names in them."""
        own_use, others_use = used[tops[topic]][:, [topic, other]].sum(axis=0)
        return bool(tops[topic][0] == tops[other][0] or own_use < _ALIKE * others_use)

    themes: list[list[int]] = []
    for topic in (topic for topic, top in enumerate(tops) if is_new(topic, top)):
        if alike := [group for group in themes if any(are_one_theme(topic, other) for other in group)]:
            alike[0].append(topic)
        else:
            themes.append([topic])
    return [group for group in themes if np.isin(members, group).sum() >= FEWEST_DOCUMENTS]
