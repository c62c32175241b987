"""Every model in the comparisons, behind one call. Each sees the training partition only."""

import contextlib
import functools
import io
import time
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import common
import numpy as np
import plain_atm
import torch

import octis_atm
from octis_atm.corpus.encoded import Corpus
from octis_atm.counts import Counts
from octis_atm.experiments.runs import scratch_folder
from octis_atm.fitted.ranking import largest
from octis_atm.models.atm.recipe import adapt
from octis_atm.models.catalog import TRAINERS
from octis_atm.plugin import names
from octis_atm.progress import silenced
from octis_atm.settings import ATMSettings, TextSettings

Lists = list[list[str]]


class Fit(NamedTuple):
    topics: Lists
    seconds: float
    # Topic features of the training and test documents, made only when asked for.
    features: Callable[[], tuple[np.ndarray, np.ndarray]] | None = None


@functools.cache
def encoded(name: str) -> Corpus:
    return common.corpus(name).encode(TextSettings())


def token_lists(corpus: Corpus, counts: Counts | None) -> Lists:
    """Bags of words, for peers that take tokens and ignore their order."""
    words = np.array(corpus.vocabulary, dtype=object)
    return [] if counts is None else [np.repeat(words[row.indices], row.data.astype(int)).tolist() for row in counts]


def _top(matrix: np.ndarray, vocabulary: list[str]) -> Lists:
    return [[vocabulary[column] for column in largest(row, 10)] for row in matrix]


def ours(name: str, corpus: Corpus, topics: int, seed: int, **hyperparameters: Any) -> Fit:
    model = getattr(octis_atm, name)(num_topics=topics, seed=seed, **hyperparameters)
    corpus.derived.clear()
    start = time.perf_counter()
    with silenced():
        output = model.train_corpus(corpus, {}, 0, 10)
    matrices = ("topic-document-matrix", "test-topic-document-matrix")
    return Fit(output["topics"], time.perf_counter() - start, lambda: tuple(output[name].T for name in matrices))


def gibbs_lda(corpus: Corpus, topics: int, seed: int, paper_priors: bool = False) -> Fit:
    import tomotopy

    documents, workers = token_lists(corpus, corpus.train), torch.get_num_threads()
    start = time.perf_counter()
    model = tomotopy.LDAModel(k=topics, seed=seed, **({"alpha": 50 / topics, "eta": 0.01} if paper_priors else {}))
    if paper_priors:
        model.optim_interval = 0
    for words in filter(None, documents):
        model.add_doc(words)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model.train(1000, workers=workers)

    def features() -> tuple[np.ndarray, np.ndarray]:
        even, trained = np.full(topics, 1 / topics), iter(model.docs)
        test = [model.make_doc(words or ["?"]) for words in token_lists(corpus, corpus.test)]
        train = [next(trained).get_topic_dist() if words else even for words in documents]
        return np.array(train), np.nan_to_num(np.array(model.infer(test, workers=workers)[0]))

    return Fit(
        [[word for word, _ in model.get_topic_words(k)] for k in range(topics)], time.perf_counter() - start, features
    )


def on_tfidf(name: str, corpus: Corpus, topics: int, seed: int) -> Fit:
    from sklearn.cluster import KMeans
    from sklearn.decomposition import NMF
    from sklearn.feature_extraction.text import TfidfTransformer

    start, tfidf = time.perf_counter(), TfidfTransformer()
    model = (
        NMF(topics, init="nndsvda", random_state=seed) if name == "NMF" else KMeans(topics, n_init=3, random_state=seed)
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        train = model.fit_transform(tfidf.fit_transform(corpus.train))
    top = _top(model.components_ if name == "NMF" else model.cluster_centers_, corpus.vocabulary)
    return Fit(top, time.perf_counter() - start, lambda: (train, model.transform(tfidf.transform(corpus.test))))


def octis_model(name: str, corpus: Corpus, topics: int, seed: int) -> Fit:
    """With OCTIS's defaults. Without a validation partition, a tenth of the documents serve as one."""
    from octis.dataset.dataset import Dataset

    train, validation = token_lists(corpus, corpus.train), token_lists(corpus, corpus.validation)
    if not validation:
        train, validation = [words for n, words in enumerate(train) if n % 10], train[::10]
    train, validation = list(filter(None, train)), list(filter(None, validation))
    bounds = {"last-training-doc": len(train), "last-validation-doc": len(train) + len(validation)}
    dataset = Dataset(train + validation + train[:2], list(corpus.vocabulary), None, bounds)
    torch.manual_seed(seed)
    start = time.perf_counter()
    with in_scratch_folder():
        output = names.find_model(f"octis.{name}")(num_topics=topics).train_model(dataset)
    return Fit(output["topics"], time.perf_counter() - start)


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


@functools.cache
def _embedded(texts: tuple[str, ...]) -> tuple[Any, np.ndarray, float]:
    """Made once for all seeds, and charged to each."""
    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    start = time.perf_counter()
    return encoder, encoder.encode(list(texts)), time.perf_counter() - start


def bertopic(texts: list[str], topics: int, seed: int) -> Fit:
    """Its defaults, reduced to K topics beside its outliers. It may find fewer."""
    from bertopic import BERTopic
    from umap import UMAP

    _, embeddings, embedding_seconds = _embedded(tuple(texts))
    start = time.perf_counter()
    reducer = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=seed)
    model = BERTopic(nr_topics=topics + 1, umap_model=reducer).fit(texts, embeddings)
    found = [[word for word, _ in words if word] for topic, words in model.get_topics().items() if topic >= 0]
    return Fit(found, embedding_seconds + time.perf_counter() - start)


def fastopic(texts: list[str], topics: int, seed: int) -> Fit:
    from fastopic import FASTopic
    from topmost import Preprocess

    encoder, embeddings, embedding_seconds = _embedded(tuple(texts))
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)  # or its transport plans are slow on a CPU
    start = time.perf_counter()
    as_given = Preprocess(tokenizer=str.split, verbose=False)
    found, _ = FASTopic(topics, as_given, 10, doc_embed_model=encoder).fit_transform(
        texts, preset_doc_embeddings=embeddings
    )
    return Fit([words.split() for words in found], embedding_seconds + time.perf_counter() - start)


# The default ATM with one thing changed.
ABLATIONS: dict[str, dict[str, Any]] = {
    "start, untrained": {"num_iterations": 1, "generator_lr": 1e-12},
    "random start": {"start": "random"},
    "plain TF-IDF": {"tf_power": 1, "idf_power": 1},
    "uniform sampling": {"sampling": "uniform"},
    "no focus": {"focus": 0},
    "independent fakes": {"fakes": "independent"},
    "constant rate, last topics": {"lr_decay": 0, "averaging": 0},
    "no critic decay": {"critic_decay": 0},
    "narrow critic": {"critic_size": 64},
}


def three_times_as_long(corpus: Corpus, topics: int, seed: int) -> Fit:
    usual = adapt(ATMSettings(num_topics=topics), corpus.for_training.train).num_iterations
    return ours("ATM", corpus, topics, seed, num_iterations=3 * usual)


ON_COUNTS: dict[str, Callable[[Corpus, int, int], Fit]] = {
    "ATM": functools.partial(ours, "ATM"),
    "ATM paper": functools.partial(ours, "ATM", preset="paper"),
    **{name: functools.partial(ours, "ATM", **settings) for name, settings in ABLATIONS.items()},
    "three times as long": three_times_as_long,
    "ETM": functools.partial(ours, "ETM"),
    "NVDM": functools.partial(ours, "NVDM"),
    "LDA": gibbs_lda,
    "LDA paper priors": functools.partial(gibbs_lda, paper_priors=True),
    "NMF": functools.partial(on_tfidf, "NMF"),
    "k-means": functools.partial(on_tfidf, "k-means"),
    "LDA-VAE": functools.partial(octis_model, "NeuralLDA"),
    "ProdLDA": functools.partial(octis_model, "ProdLDA"),
}
ON_TEXTS = {"BERTopic": bertopic, "FASTopic": fastopic}
