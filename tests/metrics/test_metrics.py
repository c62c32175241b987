from pathlib import Path

import numpy as np
import pytest

import octis_atm
from octis_atm import InputError
from octis_atm.metrics import Coherence, PalmettoCoherence, Perplexity, TopicQuality

theirs = pytest.importorskip("octis.evaluation_metrics.coherence_metrics")
every_measure = pytest.mark.parametrize("measure", ["c_npmi", "c_uci", "c_v", "u_mass"])


@every_measure
@pytest.mark.parametrize("seed", range(3))
def test_equals_octis_on_odd_documents(measure, seed):
    rng = np.random.default_rng(seed)
    texts = [[f"w{n}" for n in rng.geometric(0.1, length)] for length in (0, 1, 9, 10, 11, 40, 110, 111, 300)]
    output = {"topics": [[f"w{n}" for n in rng.permutation(30)[:8]] for _ in range(4)]}
    expected = theirs.Coherence(texts, 5, 1, measure).score(output)
    assert Coherence(texts, 5, 1, measure).score(output) == pytest.approx(expected, abs=1e-9)


@every_measure
@pytest.mark.parametrize("name", ["BBC_News", "DBLP", "20ng"])
def test_equals_octis_on_real_corpora(data, name, measure):
    dataset = octis_atm.load_dataset(data / name)
    output = octis_atm.ATM(4, seed=0, num_iterations=20).train_model(dataset)
    expected = theirs.Coherence(dataset.get_corpus(), measure=measure).score(output)
    assert Coherence(dataset.get_corpus(), measure=measure).score(output) == pytest.approx(expected, abs=1e-6)


def test_quality_and_a_reference_corpus(documents, texts):
    output = {"topics": [["ant0", "ant1", "ant2"], ["ant0", "ant1", "ant3"]]}
    Path("reference.txt").write_text("\n".join(texts))
    coherence = Coherence(documents, topk=3).score(output)
    assert coherence > 0.1
    assert TopicQuality(documents, topk=3).score(output) == pytest.approx(coherence * 4 / 6)
    assert Coherence([["other"]], topk=3, reference="reference.txt").score(output) == coherence
    assert PalmettoCoherence(texts, topk=3, measure="c_p").per_topic(output).shape == (2,)
    with pytest.raises(InputError, match="topics of 10 words"):
        Coherence(documents).score(output)
    with pytest.raises(InputError, match="did you mean 'c_npmi'"):
        Coherence(documents, measure="npmi")


def test_perplexity(dataset):
    metric, words = Perplexity(dataset), dataset.get_vocabulary()
    assert metric.score({"topic-word-matrix": np.ones((3, 80))}) == pytest.approx(80)
    unigram = np.arange(1, 81) / np.arange(1, 81).sum()
    second_halves = [words.index(word) for document in dataset.get_corpus()[200:] for word in document[15:]]
    assert metric.score({"topic-word-matrix": unigram[None]}) == pytest.approx(
        np.exp(-np.log(unigram[second_halves]).mean())
    )
    output = octis_atm.ETM(4, seed=0).train_model(dataset)
    assert metric.score(output) < 40
    backwards = {"topics": output["topics"], "topic-word-matrix": output["word-probability-matrix"][:, ::-1]}
    assert metric.score(backwards | {"topic-word-columns": words[::-1]}) == pytest.approx(metric.score(output))
    with pytest.raises(InputError, match="vocabulary order"):
        metric.score(backwards)
