import numpy as np
import pytest
import torch
from scipy import sparse
from scipy.special import digamma

from octis_atm import _mixture
from octis_atm.counts import as_counts
from octis_atm.fitted import encoder, expectation, mixture
from octis_atm.fitted.expectation import Expectation
from octis_atm.models import encoder as trained_encoder
from octis_atm.models.settling.em import Settler, Topics


def problem(topics, documents=40, words=90):
    rng = np.random.default_rng(topics)
    counts = rng.poisson(0.3, (documents, words)) * (np.arange(documents) > 0)[:, None]
    counts[1], counts[2] = np.eye(words)[3] * 2, 1
    counts[3:14] *= rng.random((11, words)) < 0.2
    model = mixture.Mixture.of(rng.dirichlet([0.1] * words, topics), rng.random(words) + 0.1, rng.random(topics))
    return counts.astype(float), model


def specification(counts, model, steps, start=1):
    lifts, prior = model.lifts.astype(float), expectation.prior_for(model.sizes)
    tokens = start * np.ones((len(counts), len(prior)))
    for _ in range(steps):
        parts = np.exp(digamma(tokens + prior))[:, None] * lifts
        parts *= (counts / parts.sum(axis=2))[:, :, None]  # (documents, words, topics)
        tokens = parts.sum(axis=1)
    lengths = counts.sum(axis=1, keepdims=True)
    by_others = ((tokens[:, None] - parts + prior) * lifts).sum(axis=2) / (lengths - counts + prior.sum())
    predicted = np.log(by_others / (lifts @ prior / prior.sum()))
    own = np.log(tokens @ lifts.T / np.maximum(lengths, 1) + 1e-20)
    return tokens, np.stack([(counts * gain).sum(axis=1) for gain in (predicted, own)], 1), parts.sum(axis=0)


@pytest.fixture(params=_mixture.variants)
def each_instruction_set(request, monkeypatch):
    monkeypatch.setattr(expectation, "kernels", _mixture.variants[request.param])


@pytest.mark.usefixtures("each_instruction_set")
@pytest.mark.parametrize("topics", [1, 7, 16, 20, 33, 96, 150, 210])
def test_the_e_step_equals_its_equations(topics):
    counts, model = problem(topics)
    found = *model.estimate(as_counts(counts), 4, gains=True), model.usage(Expectation(as_counts(counts)), 4)
    for ours, expected in zip(found, specification(counts, model, 4), strict=True):
        np.testing.assert_allclose(ours, expected, rtol=2e-3, atol=2e-3)


@pytest.mark.usefixtures("each_instruction_set")
@pytest.mark.parametrize("topics", [1, 7, 20, 33])
def test_settling_equals_its_equations(topics):
    rng, (counts, _) = np.random.default_rng(0), problem(topics, words=600)
    settler = Settler.of(as_counts(counts), pull=rng.random(topics).astype(np.float32))
    anchors = rng.dirichlet([0.1] * 600, topics).T.astype(np.float32) * (np.arange(topics) != 3)
    expected = start = settler.start(anchors, np.ones(topics))
    for _ in range(3):
        model = settler.mixture(expected)
        tokens, _, usage = specification(np.sqrt(counts), model, 3, expected.tokens)
        own = usage * (1 - mixture.BACKGROUND / model.lifts)
        words = own + anchors * settler.pull * own.sum(axis=0) + 0.05 * 600 * settler.frequencies[:, None]
        expected = Topics(words / words.sum(axis=0), anchors, start.support, tokens)
    for ours, theirs in zip(settler.settle(start, 3), expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=5e-3, atol=1e-6)


def test_neither_threads_nor_other_documents_change_a_result(monkeypatch):
    counts, model = problem(20, documents=6000)

    def results(threads):
        monkeypatch.setattr(expectation, "threads", lambda: threads)
        return *model.estimate(as_counts(counts), 3, gains=True), model.usage(Expectation(as_counts(counts)), 3)

    tokens, gains, usage = results(1)
    np.testing.assert_equal(results(3), (tokens, gains, usage))
    np.testing.assert_equal(tuple(model.estimate(as_counts(counts[::3]), 3, gains=True)), (tokens[::3], gains[::3]))
    np.testing.assert_allclose(usage.sum(axis=1), counts.sum(axis=0), rtol=1e-4)


def test_a_word_outside_the_model_is_refused():
    with pytest.raises(ValueError, match="out of range"):
        problem(3)[1].estimate(sparse.csr_matrix(np.ones((2, 91), np.float32)), 1)


@pytest.mark.parametrize("name", trained_encoder._ACTIVATIONS)
def test_activations_equal_those_of_training(name):
    values = np.linspace(-30, 30, 240, dtype=np.float32).reshape(3, 80)
    expected = trained_encoder._ACTIVATIONS[name](torch.from_numpy(values))
    np.testing.assert_allclose(encoder.ACTIVATIONS[name](values), expected, rtol=1e-5, atol=1e-6)
