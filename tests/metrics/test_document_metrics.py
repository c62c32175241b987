"""The metrics of documents' topics, on outputs whose right scores can be worked out by hand."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import octis_atm
from octis_atm import Documents, InputError
from octis_atm.metrics import (
    BackedQuality,
    Backing,
    LabelAccuracy,
    LabelAgreement,
    MixError,
    PalmettoCoherence,
    ShareError,
    Steadiness,
    TopicQuality,
)
from octis_atm.text.tokens import Tokens

THEMES = ("ant", "bee", "cat", "dog")


def corpus(texts, partitions=None, labels=None):
    partitions = None if partitions is None else np.array(partitions)
    return Documents(tokens=Tokens.from_lists(map(str.split, texts)), partitions=partitions).described(label=labels)


def output(train, test=None, topics=None):
    held_out = {} if test is None else {"test-topic-document-matrix": np.array(test, dtype=float).T}
    return {"topics": topics, "topic-document-matrix": np.array(train, dtype=float).T, **held_out}


def test_backing():
    documents = corpus(["a b x x", "a a", "c d", "", "c d a b"], [0, 0, 1, 0, 2])
    # Weights that do not sum to 1, as NMF's. The validation document has no column.
    found = output([[3, 1], [2, 0], [1, 1]], [[0, 5]], [["a", "b"], ["c", "d"]])
    assert Backing(documents, 2).per_topic(found) == pytest.approx([3 / 5, 4 / 5])
    assert Backing(documents, 2).score(found) == pytest.approx(7 / 10)
    assert Backing(documents, 2, quantile=0).score(found) == pytest.approx(3 / 5)
    with pytest.raises(InputError, match="2 documents, which fits no part"):
        Backing(documents, 2).score(output([[1, 0], [0, 1]], topics=found["topics"]))


def test_inflated_niches_win_quality_and_lose_backed_quality(documents):
    niches = [[f"{letter}{n}" for n in range(10)] for letter in "wxyz"]
    everything = Documents(tokens=Tokens.from_lists(documents + 2 * niches))
    themes = [[f"{theme}{n}" for n in range(10)] for theme in THEMES]
    theta = np.eye(4)[np.arange(len(everything)) % 4]
    honest, inflated = output(theta, topics=themes), output(theta, topics=niches)
    # One real topic for everything, beside niches that claim nothing.
    hiding = output(np.eye(4)[np.zeros(len(everything), int)], topics=[[t + "0" for t in THEMES] * 3, *niches[1:]])

    assert TopicQuality(everything).score(inflated) > 2 * TopicQuality(everything).score(honest)
    assert TopicQuality(everything).score(hiding) > TopicQuality(everything).score(honest)
    metric = BackedQuality(everything)
    assert metric.score(honest) > 5 * metric.score(inflated)
    assert metric.score(honest) > metric.score(hiding)


def test_steadiness():
    metric = Steadiness(corpus(["a", "b", "c", "d", ""]))
    runs = [output(np.eye(3)[topics]) for topics in ([0, 0, 1, 1, 0], [2, 2, 0, 0, 1], [2, 0, 0, 0, 2])]
    first, *others = map(metric.score, runs)
    assert math.isnan(first)
    assert others == [1, 0.75]
    assert metric.finish_runs() == [0.75, 1, 0.75]


def test_the_label_metrics():
    labels = ["x", "x", "y", "none", "x", "y", ""]
    documents = corpus(["a", "a", "b", "c", "a a a", "b", "c"], [0, 0, 0, 0, 2, 2, 2], labels)
    train = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 0]]
    right, wrong = output(train, [[1, 1, 0], [0, 0, 1], [0, 0, 1]]), output(train, [[0, 0, 1], [0, 0, 1], [1, 0, 0]])
    for metric, scores in (ShareError, [0, 3 / 4]), (LabelAccuracy, [1, 1 / 2]):
        assert [metric(documents, "none").score(o) for o in (right, wrong)] == pytest.approx(scores, abs=1e-9)
    pure = output(np.eye(2)[[0, 0, 1, 1]], np.eye(2)[[0, 1, 0]])
    assert LabelAgreement(documents, "none").score(pure) == pytest.approx(1)
    assert LabelAgreement(documents).score(pure) < 0.9

    mix = MixError(documents, "none")
    count = mix.mixtures().shape[0]
    assert mix.mixtures().sum(axis=1).tolist() == [[4]] * count
    for proportions, error in ([0.5, 0.25, 0.25], 0), ([0, 0, 1], 3 / 4):
        mixtures = {"mixture-topic-document-matrix": np.array([proportions] * count).T}
        assert mix.score(right | mixtures) == pytest.approx(error, abs=1e-9)


def test_what_a_dataset_lacks_is_named():
    with pytest.raises(InputError, match="two different labels"):
        LabelAgreement(corpus(["a", "b"]))
    with pytest.raises(InputError, match="test partition"):
        ShareError(corpus(["a", "b"], labels=["x", "y"]))


@given(st.integers(0, 2**32 - 1))
def test_the_order_of_topics_changes_no_score(folder, seed):
    documents, rng = octis_atm.read(folder), np.random.default_rng(seed)
    theta, order = rng.dirichlet([0.3] * 5, 200), rng.permutation(5)
    topics = rng.choice(documents.vocabulary, (5, 10), replace=False)
    first = output(theta[:160], theta[160:], topics.tolist())
    second = output(theta[:160, order], theta[160:, order], topics[order].tolist())
    for metric in (Backing, BackedQuality, LabelAgreement, ShareError):
        assert metric(documents).score(first) == pytest.approx(metric(documents).score(second))
    steadiness = Steadiness(documents)
    steadiness.score(first)
    assert steadiness.score(second) == 1


def test_the_best_share_of_topics(documents):
    found = {"topics": [["ant0", "ant1"], ["ant0", "bee1"], ["cat2", "cat3"], ["cat0", "dog9"]]}
    scores = PalmettoCoherence(documents, 2).per_topic(found)
    assert PalmettoCoherence(documents, 2, best_share=0.5).score(found) == pytest.approx(scores[[0, 2]].mean())
