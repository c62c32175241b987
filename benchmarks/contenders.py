"""The models whose speed is measured side by side. Each sees the training partition only."""

import contextlib
import functools
import io
import time
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import common
import plain_atm
import torch

import octis_atm
from octis_atm.corpus.encoded import Corpus
from octis_atm.experiments.comparison.peers import GibbsLDA
from octis_atm.experiments.runs import scratch_folder
from octis_atm.models.catalog import TRAINERS
from octis_atm.progress import silenced
from octis_atm.settings import TextSettings


class Fit(NamedTuple):
    topics: list[list[str]]
    seconds: float


@functools.cache
def encoded(name: str) -> Corpus:
    return common.corpus(name).encode(TextSettings())


def ours(name: str, corpus: Corpus, topics: int, seed: int, **hyperparameters: Any) -> Fit:
    model = getattr(octis_atm, name)(num_topics=topics, seed=seed, **hyperparameters)
    corpus.derived.clear()
    start = time.perf_counter()
    with silenced():
        output = model.train_corpus(corpus, {}, 0, 10)
    return Fit(output["topics"], time.perf_counter() - start)


def gibbs_lda(corpus: Corpus, topics: int, seed: int) -> Fit:
    lda = GibbsLDA()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        seconds, fit = common.timed(lambda: lda.fit(corpus.train, topics, seed))
    top = lda.top_columns(fit.topics, corpus.train, 10)
    return Fit([[corpus.vocabulary[column] for column in topic] for topic in top], seconds)


@contextlib.contextmanager
def in_scratch_folder() -> Any:
    with scratch_folder(), contextlib.redirect_stdout(io.StringIO()):
        yield


def steps(model: Any, corpus: Corpus, count: int) -> Callable[[], None]:
    """A function that takes `count` training steps, or else one epoch."""
    trainer = TRAINERS[model.Settings.KIND](
        corpus.for_training, model.Settings.parse(model.hyperparameters), torch.device(model.device)
    )

    def run() -> None:
        for _ in range(count or trainer.steps_per_epoch):
            trainer.step()
            trainer.steps_taken += 1

    return run


def plain_iteration(corpus: Corpus, topics: int, device: str) -> Callable[[], None]:
    counts = octis_atm.ops.SparseCounts.from_matrix(corpus.train)
    tfidf = octis_atm.ops.tfidf_batch(counts, counts.idf(), torch.arange(counts.num_documents))
    return plain_atm.make_iteration(tfidf.to(device), topics)


def etm_epochs(name: str, topics: int, device: str) -> tuple[Callable[[], None], Callable[[], None]]:
    """An epoch of our ETM and of OCTIS's, at its sizes. It takes a GPU whenever there is one."""
    from octis.models.ETM import ETM

    theirs = ETM(topics, num_epochs=0)
    theirs.set_model(octis_atm.load_dataset(common.data_path(name)), {})
    theirs.early_stopping = type("Never", (), {"early_stop": False, "__call__": lambda *_: None})()
    sizes = {"t_hidden_size": 800, "rho_size": 300, "batch_size": 128, "dropout": 0.5, "activation": "relu"}
    return steps(octis_atm.ETM(topics, 9, device=device, **sizes), encoded(name), 0), lambda: theirs._train_epoch(0)
