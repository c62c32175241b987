"""Adding documents to a trained model, without the ones that it was trained on."""

import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from octis_atm.corpus.copies import originals
from octis_atm.corpus.documents import Documents
from octis_atm.corpus.encoded import Corpus
from octis_atm.counts import Counts, column_totals, without_empty_rows
from octis_atm.errors import InputError, TrainingWarning
from octis_atm.fitted.census import Census
from octis_atm.fitted.documents import DocumentTopics
from octis_atm.fitted.expectation import Expectation
from octis_atm.fitted.inference import STEPS, infer, vectors_of
from octis_atm.fitted.mixture import Mixture, distributions
from octis_atm.fitted.model import Fitted
from octis_atm.fitted.ranking import largest
from octis_atm.models.fitting import Fit, fit
from octis_atm.models.layers import whole_vectors
from octis_atm.models.meaning.following import after_updating
from octis_atm.models.settling.em import Settler
from octis_atm.models.settling.steps import word_weights_of
from octis_atm.models.spectral import one_blas_thread, vectors_from_context
from octis_atm.progress import notify
from octis_atm.settings import ATMSettings, ModelSettings
from octis_atm.text.extension import extended
from octis_atm.text.pipeline import TextPipeline

_DOCUMENTS_FOR_A_CANDIDATE, _MOST_CANDIDATES = 20, 30
_QUICK_RUNS = {"runs": 2, "num_iterations": 60}  # a whole fit's training finds no more new themes
_FEWEST_DOCUMENTS = 5  # of a new topic
_DOCUMENTS_OF_A_SMALL_UPDATE = 200
# A new topic's own word is this many times as common in the new documents as any mix of old topics could make it,
# and is in this share of its documents.
_BEYOND_ANY_MIX, _HOLDING_AN_OWN_WORD = 2.0, 1 / 3
_ALIKE = 4.0  # two candidates are one theme unless one uses its top words this many times as often as the other


class _Lead(NamedTuple):
    """How many times as often some words occur."""

    over_topics: float  # in a candidate as in any old topic
    over_documents: float  # in the new documents as in the old


_CLEAR_LEAD, _SLIGHT_LEAD = _Lead(4.0, 5.0), _Lead(2.0, 3.0)


def _with_new_words(fitted: Fitted, documents: Documents, settings: ModelSettings) -> TextPipeline:
    unknown = documents.unknown(fitted.text)
    may_have_new_words = documents.vocabulary is not None if unknown is None else unknown.any()
    if len(documents) < _FEWEST_DOCUMENTS or not may_have_new_words:
        return fitted.text
    settings = settings.model_copy(update={"phrases": False})
    if documents.texts is not None and len(documents) < _DOCUMENTS_OF_A_SMALL_UPDATE:
        # A first fit on so little may keep a word seen once, which could be a password, or fail for lack of words.
        every_word = documents.fit_pipeline(settings.model_copy(update={"min_df": 1}))
        settings = settings.adapted(min_df=2)
        if documents.count(every_word).getnnz(axis=0).max() < settings.min_df:
            return fitted.text
    return extended(fitted.text, documents.fit_pipeline(settings))


def _candidates(counts: Counts, text: TextPipeline, seed: int) -> Fit | None:
    """The topics of the new documents alone."""
    if counts.shape[0] < 2 * _FEWEST_DOCUMENTS or np.count_nonzero(column_totals(counts)) < 10:
        return None
    count = int(np.clip(counts.shape[0] / _DOCUMENTS_FOR_A_CANDIDATE, 2, _MOST_CANDIDATES))
    width = whole_vectors(2 * count, least=32)
    sizes = {"batch_size": width, "generator_size": width, "critic_size": width, "real_batch_size": 4 * width}
    settings = ATMSettings.parse({"num_topics": count, "seed": seed, **sizes, **_QUICK_RUNS})
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", TrainingWarning)
        return fit(Corpus.of_counts(counts, text.vocabulary), settings)


def _new_themes(candidates: Fit, old_usage: np.ndarray) -> list[list[int]]:
    """Groups of candidates that no old topic covers, and that were not already as common without having a topic."""
    mixture, covered = candidates.model.mixture, distributions(old_usage)
    before = (old_usage.sum(axis=1) + 1) / (old_usage.sum() + len(old_usage))
    used, members = mixture.used_words(), candidates.documents.strongest()

    def is_new(topic: int, top: np.ndarray, least: _Lead) -> bool:
        is_uncovered = used[top, topic].sum() > least.over_topics * covered[top].sum(axis=0).max()
        return is_uncovered and mixture.frequencies[top].sum() > least.over_documents * before[top].sum()

    def has_a_word_of_its_own(topic: int, top: np.ndarray) -> bool:
        """Unrelated documents with rare words also look somewhat new together, but they share none of those words."""
        own = top[mixture.frequencies[top] > _BEYOND_ANY_MIX * covered[top].max(axis=1)]
        holders = candidates.documents.counts[members == topic][:, own].getnnz(axis=0)
        return bool(holders.max(initial=0) >= _HOLDING_AN_OWN_WORD * np.count_nonzero(members == topic) > 0)

    themes: list[list[int]] = []
    for topic, words in enumerate(used.T):
        top = largest(words * np.log(words / before + 1e-30), 10)
        if is_new(topic, top, _CLEAR_LEAD) or (is_new(topic, top, _SLIGHT_LEAD) and has_a_word_of_its_own(topic, top)):
            # A few documents of one theme are easily split, by the names in them.
            alike = [group for group in themes if words[top].sum() < _ALIKE * used[top][:, group].sum(axis=0).max()]
            if alike:
                alike[0].append(topic)
            else:
                themes.append([topic])
    return [group for group in themes if np.isin(members, group).sum() >= _FEWEST_DOCUMENTS]


def _widened(fitted: Fitted, text: TextPipeline) -> Fitted:
    def with_zeros(values: np.ndarray, _: object) -> np.ndarray:
        return np.pad(values, [(0, len(text.vocabulary) - len(values))] + [(0, 0)] * (values.ndim - 1))

    return replace(fitted.along("word", with_zeros), text=text)


def _with_blank_topics(fitted: Fitted, steadiness: list[float]) -> Fitted:
    added = len(steadiness)
    return replace(
        fitted,
        topics=np.pad(fitted.topics, ((0, added), (0, 0))),
        topic_embeddings=np.pad(fitted.topic_embeddings, ((0, added), (0, 0))),
        steadiness=None if fitted.steadiness is None else np.append(fitted.steadiness, steadiness),
        shares=np.pad(fitted.shares, (0, added)),
        topic_of_part=np.append(fitted.topic_of_part, fitted.num_topics + np.arange(added)),
    )


def _absorbed(model: Fitted, counts: Counts, old: np.ndarray, new: np.ndarray) -> Fitted:
    """A topic's words move towards the new documents' by their part of its text. Both are (V, parts) tokens."""
    mixture, word_counts = Mixture.of_usage(old + new), model.word_counts + column_totals(counts)
    members = np.equal.outer(model.topic_of_part, np.arange(model.num_topics)).astype(np.float32)
    settler = Settler(counts.sqrt(), mixture.frequencies.astype(np.float32), pull=0.0)
    recent = word_weights_of(settler.resume(Mixture.of_usage(new @ members)), settler, sharpness=0.0)
    new_part = (new.sum(axis=0) @ members / ((old + new).sum(axis=0) @ members + 1e-30))[:, None]
    word_embeddings = vectors_from_context(model.word_embeddings, model.seen, counts) * (word_counts > 0)[:, None]
    return replace(
        model,
        topics=(model.topics + new_part * (recent - model.topics)) * (word_counts > 0),
        word_embeddings=word_embeddings,
        topic_embeddings=model.topic_embeddings + new_part * (recent @ word_embeddings - model.topic_embeddings),
        mixture=mixture,
        word_counts=word_counts,
    )


def _learn(fitted: Fitted, counts: Counts) -> Fitted:
    """The old documents stand as their words' tokens in each topic, on the scale of the new ones' square roots."""
    roots, sizes = counts.sqrt(), fitted.mixture.sizes
    old_tokens = fitted.word_counts.sum() * roots.sum() / counts.sum()
    start = old = fitted.mixture.used_words() * (sizes * old_tokens / sizes.sum()).astype(np.float32)
    candidates = _candidates(counts, fitted.text, fitted.settings["seed"])
    if candidates and (themes := _new_themes(candidates, old)):
        found, steadiness = candidates.model.mixture, candidates.model.steadiness
        assert steadiness is not None
        usage = found.used_words() * found.sizes.astype(np.float32)
        start = np.column_stack([old, *(usage[:, group].sum(axis=1) for group in themes)])
        old = np.pad(old, ((0, 0), (0, len(themes))))
        fitted = _with_blank_topics(fitted, [steadiness[group].mean() for group in themes])
    return _absorbed(fitted, counts, old, Mixture.of_usage(start).usage(Expectation(roots), STEPS))


def _counted(model: Fitted, before: Fitted, found: DocumentTopics) -> Fitted:
    """With the shares and the census of the old and new documents together."""
    new_part = found.lengths.sum() / (found.lengths.sum() + before.word_counts.sum())
    return replace(
        model,
        shares=(1 - new_part) * model.shares + new_part * found.shares(),
        census=before.census and before.census.plus(Census.of(found)),
    )


def update(fitted: Fitted, documents: Documents, settings: ModelSettings) -> Fit:
    """Old topics keep their numbers and names, and a theme that they lack becomes a new topic after them."""
    if fitted.inference is not None:
        raise InputError("only an ATM, or an ETM that was fitted with settle=True, can take new documents")
    model = _widened(fitted, _with_new_words(fitted, documents, settings))
    counts = documents.count(model.text)
    if not counts.nnz:
        raise InputError("the new documents have no word to learn from")
    distinct, vectors = without_empty_rows(counts), vectors_of(fitted, documents)
    with one_blas_thread():
        model = _learn(model, distinct[originals(distinct)])
        model = after_updating(model, counts, vectors)
    model = model.named(dict(enumerate(fitted.names)))
    found = infer(model, counts, documents.unknown(model.text), vectors)
    new_names = "; ".join(model.names[fitted.num_topics :])
    notify(
        f"Added {len(found.lengths):,} documents. "
        + (f"New topics: {new_names}." if new_names else "They bring no new topic.")
    )
    return Fit(_counted(model, fitted, found), found)
