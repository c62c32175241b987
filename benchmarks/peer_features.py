"""The nearest thing that a peer has to each feature, for benchmarks/interfaces.py. A docstring names the peer."""

import copy
import functools
from functools import partial
from typing import Any

import torch
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel
from octis.evaluation_metrics.coherence_metrics import Coherence
from octis.optimization.optimizer import Optimizer
from our_features import COMPARED, THREE_TRIALS, Action
from sklearn.feature_extraction.text import CountVectorizer
from workbench import SEED_WORDS, Workbench

import octis_atm
from octis_atm.experiments.comparison.peers import PEERS
from octis_atm.plugin.names import find_model
from octis_atm.report.exports import pyldavis_input
from octis_atm.settings import TextSettings
from octis_atm.settings.meaning import ENGLISH_ENCODER


def _untrained_lda(bench: Workbench) -> Any:
    import tomotopy

    lda = tomotopy.LDAModel(k=bench.k, seed=0)
    for words in bench.dataset.get_corpus():
        lda.add_doc(words)
    return lda


@functools.cache
def _lda(bench: Workbench) -> Any:
    (lda := _untrained_lda(bench)).train(200, workers=torch.get_num_threads())
    return lda


@functools.cache
def _bertopic(bench: Workbench) -> Any:
    """Trained, which also compiles its code, so that no timing includes that."""
    from bertopic import BERTopic
    from hdbscan import HDBSCAN

    # Its default sometimes finds only two topics, which leaves nothing to edit.
    clusters = HDBSCAN(min_cluster_size=10, cluster_selection_method="leaf", prediction_data=True)
    return BERTopic(nr_topics=bench.k + 1, hdbscan_model=clusters).fit(bench.texts, bench.vectors)


def _new_bertopic(bench: Workbench, **options: Any) -> Any:
    return type(_bertopic(bench))(**options)


def text_to_counts(bench: Workbench) -> Action:
    """CountVectorizer"""
    return partial(CountVectorizer(stop_words="english", min_df=5, max_df=0.5).fit_transform, bench.texts)


def fit_atm(bench: Workbench) -> Action:
    """tomotopy's LDA, 1,000 sweeps"""
    return partial(_untrained_lda(bench).train, 1000, workers=torch.get_num_threads())


def fit_etm(bench: Workbench) -> Action:
    """OCTIS's ETM, one epoch of its 100"""
    return partial(find_model("octis.ETM")(bench.k, num_epochs=1).train_model, bench.dataset)


def automatic_k(bench: Workbench) -> Action:
    """BERTopic, given vectors"""
    return partial(_new_bertopic(bench).fit, bench.texts, bench.vectors)


def seed_words(bench: Workbench) -> Action:
    """BERTopic, given vectors"""
    from sentence_transformers import SentenceTransformer

    guided = {"seed_topic_list": list(SEED_WORDS.values()), "embedding_model": SentenceTransformer(ENGLISH_ENCODER)}
    return partial(_new_bertopic(bench, nr_topics=bench.k + 1, **guided).fit, bench.texts, bench.vectors.copy())


def embeddings(bench: Workbench) -> Action:
    """BERTopic"""
    return partial(_new_bertopic(bench, nr_topics=bench.k + 1).fit, bench.texts, bench.vectors)


def encoder(bench: Workbench) -> Action:
    """BERTopic"""
    model = _new_bertopic(bench, nr_topics=bench.k + 1, embedding_model=ENGLISH_ENCODER)
    return partial(model.fit, bench.quarter.headlines.texts)


def update(bench: Workbench) -> Action:
    """BERTopic's `merge_models`, given vectors"""
    old, new, texts = _bertopic(bench), _new_bertopic(bench, min_topic_size=5), bench.last_tenth.texts
    return lambda: type(old).merge_models([old, new.fit(texts, bench.vectors[-len(texts) :])])


def transform(bench: Workbench) -> Action:
    """tomotopy's `infer`, 100 sweeps"""
    lda, lists = _lda(bench), bench.dataset.get_corpus()
    return lambda: lda.infer(list(map(lda.make_doc, lists)), workers=torch.get_num_threads())


def table_back(bench: Workbench) -> Action:
    """BERTopic's `get_document_info` and `approximate_distribution`"""
    model = _bertopic(bench)
    return lambda: (model.get_document_info(bench.texts, bench.stories), model.approximate_distribution(bench.texts))


def names(bench: Workbench) -> Action:
    """BERTopic's `get_topic_info`"""
    return _bertopic(bench).get_topic_info


def edits(bench: Workbench) -> Action:
    """BERTopic"""
    model = copy.deepcopy(_bertopic(bench))
    return lambda: (
        model.merge_topics(bench.texts, [1, 2]),
        model.delete_topics([1]),
        model.set_topic_labels({0: "Oil"}),
    )


def reduce(bench: Workbench) -> Action:
    """BERTopic"""
    model = copy.deepcopy(_bertopic(bench))
    return partial(model.reduce_topics, bench.texts, 1 + len(model.get_topics()) // 2)


def hierarchy(bench: Workbench) -> Action:
    """BERTopic"""
    return partial(_bertopic(bench).hierarchical_topics, bench.texts)


def by_group(bench: Workbench) -> Action:
    """BERTopic's `topics_per_class`"""
    return partial(_bertopic(bench).topics_per_class, bench.texts, bench.stories["place"].tolist())


def over_time(bench: Workbench) -> Action:
    """BERTopic's `topics_over_time`"""
    weeks = bench.stories["date"].dt.to_period("W").dt.start_time.tolist()
    return partial(_bertopic(bench).topics_over_time, bench.texts, weeks)


def report(bench: Workbench) -> Action:
    """pyLDAvis"""
    import pyLDAvis

    view = pyldavis_input(bench.model.fitted, None)
    return lambda: pyLDAvis.save_html(pyLDAvis.prepare(**view, n_jobs=1), "a.html")


def coherence(bench: Workbench) -> Action:
    """gensim"""
    lists, topics = bench.dataset.get_corpus(), bench.octis_model.top_words()
    return lambda: CoherenceModel(
        topics=topics, texts=lists, dictionary=Dictionary(lists), coherence="c_npmi", processes=1
    ).get_coherence()


def compare(bench: Workbench) -> Action:
    """The same fits in a loop, with OCTIS's coherence"""
    dataset = bench.quarter.dataset

    def loop() -> None:
        metric, nmf = Coherence(dataset.get_corpus()), PEERS["sklearn.NMF"]()
        corpus = octis_atm.read(dataset).encode(TextSettings())
        for seed in range(COMPARED["seeds"]):
            metric.score(octis_atm.ATM(bench.k, seed=seed).train_model(dataset))
            top = nmf.top_columns(nmf.fit(corpus.train, bench.k, seed).topics, corpus.train, 10)
            metric.score({"topics": [[corpus.vocabulary[column] for column in topic] for topic in top]})

    return loop


def search(bench: Workbench) -> Action:
    """OCTIS's Optimizer on our ETM, with OCTIS's coherence"""
    model, dataset = octis_atm.ETM(bench.k), bench.quarter.dataset
    return lambda: Optimizer().optimize(
        model, dataset, Coherence(dataset.get_corpus()), model.search_space(), **THREE_TRIALS
    )


def events(bench: Workbench) -> Action:
    """Our LEM"""
    return partial(octis_atm.EventExtractor(bench.k, model="lem").fit, bench.quarter.stories)
