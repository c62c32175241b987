import numpy as np
import pytest
import torch
from scipy import sparse
from scipy.special import digamma

from octis_atm import _mixture
from octis_atm.counts import as_counts
from octis_atm.fitted import encoder, mixture
from octis_atm.models import encoder as trained_encoder


def problem(topics, documents=40, words=90):
    rng = np.random.default_rng(topics)
    counts = rng.poisson(0.3, (documents, words)) * (np.arange(documents) > 0)[:, None]
    counts[1] = np.eye(words)[3] * 2
    model = mixture.Mixture.of(rng.dirichlet([0.1] * words, topics), rng.random(words) + 0.1, rng.random(topics))
    return counts.astype(float), model


def specification(counts, model, steps):
    lifts, prior = model.lifts.astype(float), mixture.prior_for(model.sizes)
    tokens = np.ones((len(counts), len(prior)))
    for _ in range(steps):
        parts = np.exp(digamma(tokens + prior))[:, None] * lifts
        parts *= (counts / parts.sum(axis=2))[:, :, None]  # (documents, words, topics)
        tokens = parts.sum(axis=1)
    lengths = counts.sum(axis=1, keepdims=True)
    by_others = ((tokens[:, None] - parts + prior) * lifts).sum(axis=2) / (lengths - counts + prior.sum())
    predicted = np.log(by_others / (lifts @ prior / prior.sum()))
    own = np.log(tokens @ lifts.T / np.maximum(lengths, 1) + 1e-20)
    return tokens, np.stack([(counts * gain).sum(axis=1) for gain in (predicted, own)], 1), parts.sum(axis=0) / lifts


@pytest.mark.parametrize("name", _mixture.estimators)
@pytest.mark.parametrize("topics", [1, 7, 16, 33, 150])
def test_the_e_step_equals_its_equations(name, topics, monkeypatch):
    monkeypatch.setattr(mixture, "kernel", _mixture.estimators[name])
    counts, model = problem(topics)
    found = model.estimate(as_counts(counts), 4, gains=True, by_word=True)
    for ours, expected in zip(found, specification(counts, model, 4), strict=True):
        np.testing.assert_allclose(ours, expected, rtol=2e-3, atol=2e-3)


def test_shards_change_no_document(monkeypatch):
    counts, model = problem(20, documents=900)
    whole = model.estimate(as_counts(counts), 3, gains=True)
    monkeypatch.setattr(mixture, "_WORK_FOR_A_SHARD", 1)
    np.testing.assert_equal(model.estimate(as_counts(counts), 3, gains=True), whole)
    by_word = model.estimate(as_counts(counts), 3, by_word=True).word_tokens
    np.testing.assert_allclose((by_word * model.lifts).sum(axis=1), counts.sum(axis=0), rtol=1e-4)


def test_a_word_outside_the_model_is_refused():
    with pytest.raises(ValueError, match="out of range"):
        problem(3)[1].estimate(sparse.csr_matrix(np.ones((2, 91), np.float32)), 1)


@pytest.mark.parametrize("name", trained_encoder._ACTIVATIONS)
def test_activations_equal_those_of_training(name):
    values = np.linspace(-30, 30, 240, dtype=np.float32).reshape(3, 80)
    expected = trained_encoder._ACTIVATIONS[name](torch.from_numpy(values))
    np.testing.assert_allclose(encoder.ACTIVATIONS[name](values), expected, rtol=1e-5, atol=1e-6)
