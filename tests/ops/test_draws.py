"""The random draws have the distributions that they name."""

import numpy as np
import pytest
import torch
from scipy import stats

from octis_atm.ops.draws import Draws


@pytest.fixture
def draws(kernels, device):
    return Draws(2**63 - 1, torch.device(device))


def test_uniform_and_normal(draws):
    assert stats.kstest(draws.uniform(100_000).cpu(), "uniform").pvalue > 0.001
    assert stats.kstest(draws.normal(100_000).cpu(), "norm").pvalue > 0.001


def test_streams_steps_and_seeds_are_unrelated_and_repeat(draws):
    series = [draws.uniform(20_000), draws.uniform(20_000), Draws(0, draws.key.device).uniform(20_000)]
    draws.start_step(1)
    series += [draws.uniform(20_000), series[0].roll(1)]
    assert (torch.stack(series).corrcoef().cpu() - torch.eye(5)).abs().max() < 0.03
    draws.start_step(0)
    assert torch.equal(draws.uniform(20_000), series[0])


def test_choices_follow_their_chances(draws):
    chances = np.array([0, 3, 0, 0, 1, 6, 0.0])
    chosen = draws.choices(torch.tensor(chances.cumsum(), device=draws.key.device), 50_000)
    np.testing.assert_allclose(np.bincount(chosen.cpu(), minlength=7) / 5000, chances, rtol=0.04)


@pytest.mark.parametrize("balanced", [False, True])
@pytest.mark.parametrize("alpha", [1e-8, 1e-3, 0.1, 5.0, 1e4])
def test_dirichlet(draws, alpha, balanced):
    draws.start_step(3)
    theta = draws.dirichlet(alpha, 20_001, 5, balanced).cpu().numpy()
    np.testing.assert_allclose(theta.sum(axis=1), 1, rtol=1e-5)
    np.testing.assert_allclose(theta.var(axis=0), 0.2 * 0.8 / (5 * alpha + 1), rtol=0.06)
    assert theta.min() > np.finfo(np.float32).tiny
    assert alpha < 1 or stats.kstest(theta[:, 2], stats.beta(alpha, 4 * alpha).cdf).pvalue > 0.001
    turns = (3 + np.arange(20_001)) % 5
    assert balanced == np.array_equal(theta[np.arange(20_001), turns], theta.max(axis=1))
