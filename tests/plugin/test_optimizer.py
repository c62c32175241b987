"""Our models and metrics inside OCTIS's own Optimizer."""

import importlib
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from corpora import QUICK, python

pytest.importorskip("octis")

from octis.models.model import load_model_output
from octis.optimization.optimizer import Optimizer
from skopt.space import Categorical, Integer

import octis_atm
from octis_atm import ATM, ETM, InputError, metrics
from octis_atm.metrics import Coherence, PalmettoCoherence, Perplexity, TopicQuality

RESUME = """
    import sys
    from octis.optimization.optimizer import Optimizer
    {}
    optimizer = Optimizer()
    optimizer.resume_optimization("results/result.json", extra_evaluations=1).save_to_csv("resumed.csv")
    print(type(optimizer.model).__module__, type(optimizer.metric).__module__, file=sys.stderr)
"""


def optimize(model, dataset, metric, space, **options):
    return Optimizer().optimize(model, dataset, metric, space, **{"number_of_call": 2, "model_runs": 2} | options)


def result():
    return json.loads(Path("results/result.json").read_text())


def offline_metrics(dataset):
    names = {
        "diversity": ["TopicDiversity", "InvertedRBO", "LogOddsRatio", "KLDivergence"],
        "similarity": ["RBO", "PairwiseJaccardSimilarity"],
        "topic_significance": ["KL_uniform", "KL_vacuous", "KL_background"],
        "classification": ["F1Score", "PrecisionScore", "RecallScore", "AccuracyScore"],
        "coherence": ["Coherence"],
    }
    arguments = {"classification": [dataset], "coherence": [dataset.get_corpus()]}
    return [
        getattr(importlib.import_module(f"octis.evaluation_metrics.{module}_metrics"), name)(*arguments.get(module, []))
        for module in names
        for name in names[module]
    ]


@pytest.mark.parametrize("surrogate", ["RF", "ET", "GP", "RS"])
def test_every_surrogate(dataset, surrogate, capsys, monkeypatch):
    monkeypatch.setattr("octis_atm.progress.SECONDS_BETWEEN_LOG_LINES", 0)
    model = ATM(4, **QUICK["atm"])
    optimize(model, dataset, TopicQuality(dataset), ATM.search_space(), surrogate_model=surrogate, number_of_call=3)
    assert len(set(result()["f_val"])) > 1
    assert "Training" not in capsys.readouterr().err
    assert load_model_output("results/models/2_1.npz")["topic-word-matrix"].min() > 0


@pytest.mark.parametrize("name", ["ATM", "ETM"])
def test_every_metric_saves_and_resumes_in_a_new_process(dataset, name):
    model = getattr(octis_atm, name)(seed=np.int64(0), **QUICK[name.lower()])
    texts = dataset.get_corpus()
    extra = [
        *offline_metrics(dataset),
        PalmettoCoherence(texts, measure="C_A"),
        TopicQuality(texts),
        Perplexity(dataset, "val"),
        metrics.Backing(dataset, quantile=0.1),
        metrics.LabelAgreement(dataset, unlabelled="ant"),
        *(metric(dataset) for metric in (metrics.BackedQuality, metrics.Steadiness, metrics.ShareError)),
    ]
    space = {"num_topics": Categorical([6]), "progress": Categorical([True, False])}
    optimize(model, dataset, Coherence(texts, measure="c_v"), space, extra_metrics=extra).save_to_csv("first.csv")
    modules = python(RESUME.format(f"from octis_atm import {name}")).stderr.split()[-2:]

    assert modules == ["octis_atm.estimators.models", "octis_atm.metrics.coherence"]
    assert len(pd.read_csv("first.csv")) == 2
    assert np.isfinite(pd.read_csv("resumed.csv").select_dtypes("number")).all(axis=None)
    runs = result()["dict_model_runs"]
    assert len(runs) == 23
    for scores in runs.values():  # the trials are all alike, so the resumed one must score the same
        np.testing.assert_allclose(scores["iteration_2"], scores["iteration_0"], atol=1e-9)
    assert len(set(runs["6_KL_uniform"]["iteration_2"])) == 2


def test_steadiness_compares_only_the_runs_of_one_trial(dataset):
    optimize(ETM(seed=0, num_epochs=1), dataset, metrics.Steadiness(dataset), {"num_topics": Integer(5, 30)})
    for trial, count in enumerate(result()["x_iters"]["num_topics"]):
        model, metric = ETM(count, 1, seed=0), metrics.Steadiness(dataset)
        assert result()["f_val"][trial] == [metric.score(model.train_model(dataset)) for _ in range(2)][1]
    with pytest.raises(InputError, match="at least 2"):
        optimize(ETM(), dataset, metrics.Steadiness(dataset), {"num_topics": Integer(5, 30)}, model_runs=1)


def test_word_vector_metrics_resume_with_their_arguments(dataset):
    from octis.evaluation_metrics import coherence_metrics, similarity_metrics

    words = dataset.get_vocabulary()
    vectors = np.random.default_rng(0).random((len(words), 3))
    rows = "".join(f"{word} {' '.join(map(str, vector))}\n" for word, vector in zip(words, vectors, strict=True))
    Path("words.vec").write_text(f"{len(words)} 3\n{rows}")
    given = {"word2vec_path": Path("words.vec"), "binary": False, "topk": 3}
    extra = [
        similarity_metrics.WordEmbeddingsRBOMatch(normalize=False, **given),
        similarity_metrics.WordEmbeddingsPairwiseSimilarity(**given),
        coherence_metrics.WECoherenceCentroid(**given),
    ]
    optimize(ETM(4, 1, seed=0), dataset, TopicQuality(dataset), {"num_topics": Categorical([4])}, extra_metrics=extra)
    recorded = result()["extra_metric_attributes"]
    assert {attributes["word2vec_path"] for attributes in recorded.values()} == {str(Path("words.vec").absolute())}
    Optimizer().resume_optimization("results/result.json", extra_evaluations=1)
    for scores in result()["dict_model_runs"].values():
        assert scores["iteration_2"] == scores["iteration_0"]

    recorded["1_WordEmbeddingsPairwiseSimilarity"] = {"topk": 3}  # as OCTIS alone records it
    Path("results/result.json").write_text(json.dumps(result() | {"extra_metric_attributes": recorded}))
    with pytest.raises(InputError, match="which word vectors"):
        Optimizer().resume_optimization("results/result.json")


def test_without_our_import_a_resume_fails_rather_than_swap_etm(dataset):
    optimize(ETM(4, 1), dataset, offline_metrics(dataset)[0], {"num_topics": Integer(2, 5)})
    assert "EmbeddedTopicModel.py" in python(RESUME.format(""), check=False).stderr
    assert len(result()["f_val"]) == 2


def test_an_outside_corpus_and_our_loader_survive_resume(folder, documents):
    Path("odd").mkdir()
    Path("odd/corpus.tsv").write_text(
        "null\tTrain\tx\n" + (folder / "corpus.tsv").read_text().replace("val", "Validation")
    )
    dataset, outside = octis_atm.load_dataset("odd"), [[], *documents[::3]]
    assert list(map(len, dataset.get_partitioned_corpus())) == [161, 40, 40]
    optimize(ETM(4, 2, seed=0), dataset, Coherence(outside), {"num_topics": Categorical([4])})
    python(RESUME.format("from octis_atm.metrics import Coherence"))
    assert result()["f_val"][2] == result()["f_val"][0]


def test_the_corpus_is_encoded_once(dataset, monkeypatch):
    from octis_atm.estimators import octis as estimator

    calls, original = [], estimator.from_dataset
    monkeypatch.setattr(estimator, "from_dataset", lambda dataset: calls.append(1) or original(dataset))
    optimize(ETM(4, 1), dataset, TopicQuality(dataset), {"num_topics": Integer(2, 5)})
    assert len(calls) == 1


def test_a_result_file_cannot_run_code(dataset):
    optimize(ETM(4, 1), dataset, TopicQuality(dataset), {"num_topics": Integer(2, 5)})
    Path("results/result.json").write_text(json.dumps(result() | {"kernel": "open('sprung', 'w')"}))
    with pytest.raises(InputError, match="not a scikit-learn kernel"):
        Optimizer().resume_optimization("results/result.json")
    assert not Path("sprung").exists()
