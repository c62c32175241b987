"""Adding documents to a trained model, without the ones that it was trained on."""

from dataclasses import replace

import numpy as np

from octis_atm.corpus.copies import originals
from octis_atm.corpus.documents import Documents
from octis_atm.counts import Counts, column_totals, without_empty_rows
from octis_atm.errors import InputError
from octis_atm.fitted.census import Census
from octis_atm.fitted.documents import DocumentTopics
from octis_atm.fitted.expectation import Expectation
from octis_atm.fitted.inference import STEPS, infer, vectors_of
from octis_atm.fitted.mixture import Mixture
from octis_atm.fitted.model import Fitted
from octis_atm.models.fitting import Fit
from octis_atm.models.meaning.following import after_updating
from octis_atm.models.new_themes import FEWEST_DOCUMENTS, candidates_in, new_themes
from octis_atm.models.settling.em import Settler
from octis_atm.models.settling.steps import word_weights_of
from octis_atm.models.spectral import one_blas_thread, vectors_from_context
from octis_atm.progress import notify
from octis_atm.settings import ModelSettings
from octis_atm.text.extension import extended
from octis_atm.text.pipeline import TextPipeline

_DOCUMENTS_OF_A_SMALL_UPDATE = 200


def _with_new_words(fitted: Fitted, documents: Documents, settings: ModelSettings) -> TextPipeline:
    unknown = documents.unknown(fitted.text)
    may_have_new_words = documents.vocabulary is not None if unknown is None else unknown.any()
    if len(documents) < FEWEST_DOCUMENTS or not may_have_new_words:
        return fitted.text
    settings = settings.model_copy(update={"phrases": False})
    if documents.texts is not None and len(documents) < _DOCUMENTS_OF_A_SMALL_UPDATE:
        # A first fit on so little may keep a word seen once, which could be a password, or fail for lack of words.
        every_word = documents.fit_pipeline(settings.model_copy(update={"min_df": 1}))
        settings = settings.adapted(min_df=2)
        if documents.count(every_word).getnnz(axis=0).max() < settings.min_df:
            return fitted.text
    return extended(fitted.text, documents.fit_pipeline(settings))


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
    candidates = candidates_in(counts, fitted.text, fitted.settings["seed"])
    if candidates and (themes := new_themes(candidates, old)):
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
