"""From a corpus and settings to a trained model."""

import contextlib
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np

from octis_atm.corpus.encoded import Corpus
from octis_atm.errors import InputError, TrainingWarning
from octis_atm.fitted.documents import DocumentTopics
from octis_atm.fitted.inference import infer
from octis_atm.fitted.model import Fitted, Learned
from octis_atm.memory import return_free_memory
from octis_atm.models.catalog import TRAINERS
from octis_atm.models.meaning.encoding import with_meaning
from octis_atm.models.meaning.following import after_seeding
from octis_atm.models.meaning.trainer import MeaningTrainer
from octis_atm.models.num_topics import choose_num_topics
from octis_atm.models.seeding import SeedWords, find_seeds, with_seeds
from octis_atm.models.settling.selection import documents_to_learn_from
from octis_atm.models.spectral import one_blas_thread
from octis_atm.progress import notify
from octis_atm.settings import ModelSettings
from octis_atm.settings.settling import SettlingSettings
from octis_atm.training.loop import seed_for, train

_DOCUMENTS_FOR_A_QUICK_ESTIMATE = 5_000


class Fit(NamedTuple):
    model: Fitted
    documents: DocumentTopics  # of every row of the corpus


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a fit, with the model as trained so far."""

    def __init__(self, model: Fitted) -> None:
        self.model = model


def prepare(corpus: Corpus, settings: ModelSettings) -> None:
    """Read any files into the corpus, so that a worker can train on it without this disk."""
    TRAINERS[settings.KIND].read_files(with_meaning(corpus, settings).for_training, settings)


def _over_all_words(learned: Learned, seen: np.ndarray) -> Learned:
    """With zeros for the words that training never saw."""

    def widened(values: np.ndarray, _: object) -> np.ndarray:
        whole = np.zeros((len(seen), *values.shape[1:]), values.dtype)
        whole[seen] = values
        return whole

    return learned if seen.all() else learned.along("word", widened)


def _with_num_topics(
    corpus: Corpus, settings: ModelSettings, checkpoint: Path | None, fewest: int
) -> tuple[ModelSettings, str | None]:
    """The settings with a number of topics, and why, if it was left to the documents."""
    if not settings.chooses_num_topics:
        return settings, None
    settings = settings.adapted(seed=seed_for(checkpoint))
    count, why = choose_num_topics(corpus, settings.seed)
    if count < fewest:
        count, why = fewest, f"{why} The seeded topics needed {fewest}."
    notify(why)
    return settings.model_copy(update={"num_topics": count}), why


def _check_room_for_seeds(settings: ModelSettings, themes: int) -> None:
    if not (isinstance(settings, SettlingSettings) and settings.settle):
        raise InputError("seed_words needs an ATM or an ETM with settle=True")
    if not settings.chooses_num_topics and settings.num_topics <= themes:
        raise InputError(f"seed_words: {themes} seeded topics need num_topics of at least {themes + 1}")


def _measured_on_a_sample(model: Fitted, corpus: Corpus) -> Fitted:
    """After Ctrl-C, so that the model is whole. Another Ctrl-C leaves its shares even."""
    rows = slice(None, None, 1 + corpus.counts.shape[0] // _DOCUMENTS_FOR_A_QUICK_ESTIMATE)
    unknown, vectors = (None if values is None else values[rows] for values in (corpus.unknown, corpus.vectors))
    with contextlib.suppress(KeyboardInterrupt):
        model = model.measured_on(infer(model, corpus.counts[rows], unknown, vectors))
    return model


def fit(
    corpus: Corpus, settings: ModelSettings, checkpoint: Path | None = None, seed_words: SeedWords | None = None
) -> Fit:
    """Train the kind of model that the settings are for, and find the topics of the corpus's documents."""
    corpus = with_meaning(corpus, settings)
    if seeds := find_seeds(seed_words, corpus) if seed_words else {}:
        _check_room_for_seeds(settings, len(seeds))
    counted, why_num_topics = _with_num_topics(corpus, settings, checkpoint, fewest=len(seeds) + 2)
    trainer = TRAINERS[settings.KIND] if corpus.vectors is None else MeaningTrainer
    learned, used, interrupted = train(trainer, corpus, counted, checkpoint)
    if seeds:
        assert isinstance(used, SettlingSettings)
        with one_blas_thread():
            learned = with_seeds(learned, documents_to_learn_from(corpus.for_training.train, used), seeds)
            learned = after_seeding(learned, corpus.for_training, len(seeds))
    learned = _over_all_words(learned, corpus.word_counts > 0)
    count = len(learned.topics)
    model = Fitted(
        **learned.values(),
        kind=settings.KIND,
        hyperparameters=settings.model_dump(exclude_unset=True),
        settings=used.model_dump(),
        text=corpus.text,
        text_columns=corpus.text_columns,
        unknown_share=corpus.unknown_share,
        word_counts=corpus.word_counts,
        shares=np.full(count, 1 / count),
        topic_of_part=np.arange(count),
        why_num_topics=why_num_topics,
    ).named(dict(enumerate(seeds, count - len(seeds))))
    try:
        if interrupted:
            raise KeyboardInterrupt
        if corpus.counts.shape[0] > _DOCUMENTS_FOR_A_QUICK_ESTIMATE:
            return_free_memory()
        documents = infer(model, corpus.counts, corpus.unknown, corpus.vectors)
        model = model.measured_on(documents)
    except KeyboardInterrupt:
        raise Interrupted(_measured_on_a_sample(model, corpus)) from None
    if model.collapsed:
        message = f"the model collapsed: its topics repeat the same words (diversity {model.diversity:.2f})"
        warnings.warn(message, TrainingWarning, stacklevel=4)
    return Fit(model, documents)
