"""Simulations, in which the truth is known."""

import numpy as np
import pytest
from scipy import sparse

from octis_atm.analysis.differences import between_groups, over_time
from octis_atm.analysis.uncertainty import Sums, intervals

SHARES = np.array([0.35, 0.25, 0.15, 0.1, 0.06, 0.05, 0.03, 0.01])
SIZES = [[8] * 25, [40] * 5, [500] * 2, [2, 10, 50, 1000]]


def drawn(rng, size, mixing, shares=SHARES):
    """Lengths with a long tail, and proportions. With little mixing, a document has one topic."""
    return np.ceil(rng.lognormal(3, 1, size)), rng.dirichlet(mixing * shares, size)


def sums(sizes, lengths, proportions):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    members = np.equal.outer(np.arange(len(sizes)), groups)
    return [Sums.of(sparse.csr_matrix(rows, dtype=float), lengths, proportions) for rows in (members, [groups >= 0])]


@pytest.mark.parametrize("mixing", [0.2, 1, 8])
@pytest.mark.parametrize("sizes", SIZES, ids=str)
def test_intervals_cover_the_truth(sizes, mixing):
    rng = np.random.default_rng(0)
    bounds = np.array([intervals(*sums(sizes, *drawn(rng, sum(sizes), mixing))) for _ in range(100)])
    assert 0.90 <= np.mean((bounds[:, 0] <= SHARES) & (bounds[:, 1] >= SHARES)) <= 0.98


def test_one_document_alone_says_little():
    low, high = intervals(*sums([1], np.array([50.0]), SHARES[None]))
    assert (high - low).min() > 0.5


@pytest.mark.parametrize("search", [between_groups, over_time])
@pytest.mark.parametrize("sizes", SIZES, ids=str)
def test_shuffled_groups_rarely_show_a_finding(sizes, search):
    rng = np.random.default_rng(0)
    lengths, proportions = drawn(rng, sum(sizes), 0.5)
    lengths *= 1 + 5 * proportions[:, 3]  # one topic's documents are long
    orders = (rng.permutation(len(lengths)) for _ in range(200))
    assert np.mean([bool(search(*sums(sizes, lengths[order], proportions[order]))) for order in orders]) <= 0.05


def test_a_few_very_long_documents_on_one_topic_rarely_give_a_finding():
    rng, sizes = np.random.default_rng(0), [1000] * 5
    lengths, proportions = drawn(rng, sum(sizes), 0.5)
    lengths[:12], proportions[:12] = 100 * lengths.mean(), np.eye(len(SHARES))[-1]
    orders = (rng.permutation(len(lengths)) for _ in range(200))
    assert np.mean([bool(between_groups(*sums(sizes, lengths[o], proportions[o]))) for o in orders]) <= 0.05


def test_groups_that_differ_only_in_length_and_spread_rarely_show_a_finding():
    rng = np.random.default_rng(0)

    def trial():
        (few, pure), (many, mixed) = drawn(rng, 60, 0.2), drawn(rng, 1000, 20)
        return between_groups(*sums([60, 1000], np.append(few, 30 * many), np.vstack([pure, mixed])))

    assert np.mean([bool(trial()) for _ in range(200)]) <= 0.05


@pytest.mark.parametrize("longer", [1, 50])
def test_a_doubled_share_is_found(longer):
    rng, changed = np.random.default_rng(0), SHARES + np.array([-0.1, 0, 0, 0.1, 0, 0, 0, 0])

    def is_found():
        (short, usual), (long, unusual) = drawn(rng, 600, 1), drawn(rng, 600, 1, changed)
        found = between_groups(*sums([600, 600], np.append(short, longer * long), np.vstack([usual, unusual])))
        return (3, range(1, 2)) in [(difference.topic, difference.sets) for difference in found]

    assert np.mean([is_found() for _ in range(40)]) >= 0.8


@pytest.mark.parametrize("run", [range(7, 12), range(4, 5), range(3, 6)])
def test_a_change_is_placed_in_its_periods(run):
    rng, changed = np.random.default_rng(0), SHARES + np.array([-0.2, 0, 0, 0, 0.2, 0, 0, 0])
    periods = [drawn(rng, 400, 1, changed if period in run else SHARES) for period in range(12)]
    found = over_time(*sums([400] * 12, *map(np.concatenate, zip(*periods, strict=True))))
    assert [(difference.topic, difference.is_higher) for difference in sorted(found)] == [(0, False), (4, True)]
    assert max(found).sets == run
