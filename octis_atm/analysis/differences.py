"""Searching groups and periods for differences beyond chance.

Each search corrects its p-values for all the comparisons that it makes, by Bonferroni's rule.
"""

from typing import NamedTuple

import numpy as np

from octis_atm.analysis.uncertainty import Sums, chances

LEVEL = 0.05  # the chance of any finding at all, when there is nothing to find
_LENGTHS_OF_RUN = 12  # that are tried, from one period to nearly all


class Difference(NamedTuple):
    """Between a run of sets, which is one group or some periods, and the rest of the documents."""

    topic: int
    sets: range
    share: float
    other_share: float
    p_value: float

    @property
    def is_higher(self) -> bool:
        return self.share > self.other_share


def _beyond_chance(runs: list[range], sums: Sums, whole: Sums, p_values: np.ndarray) -> list[Difference]:
    measures = (sums.share, whole.without(sums).share, p_values)
    return [
        Difference(topic, runs[run], *(float(values[run, topic]) for values in measures))
        for run, topic in np.argwhere(p_values < LEVEL).tolist()
    ]


def between_groups(groups: Sums, whole: Sums, searches: int = 1) -> list[Difference]:
    """Each group against the rest. `searches` is how many are made of these documents, this one included."""
    p_values = chances(groups, whole) * groups.wp.size * searches
    if len(p_values) == 2 and np.isclose(groups.w.sum(), whole.w.sum()):  # one has more just where the other has less
        p_values = np.where(groups.share > whole.share, p_values / 2, 1)
    return _beyond_chance([range(row, row + 1) for row in range(len(p_values))], groups, whole, p_values)


def _runs(count: int) -> list[range]:
    """Every run that ends with the last period, and inner runs of some lengths. A run from the first is a rest."""
    lengths = np.unique(np.geomspace(1, count, _LENGTHS_OF_RUN).round().astype(int)).tolist()
    inner = [range(first, first + length) for length in lengths for first in range(1, count - length, 1 + length // 4)]
    return [range(first, count) for first in range(1, count)] + inner


def over_time(periods: Sums, whole: Sums, searches: int = 1) -> list[Difference]:
    """For each topic, the run of periods that differs most surely from the rest."""
    if len(periods.w) < 2:
        return []
    runs = _runs(len(periods.w))
    first, end = np.array([(run.start, run.stop) for run in runs]).T
    so_far = periods.each(lambda values: values.cumsum(axis=0))
    sums = so_far.each(lambda values: (values[end - 1] - values[first - 1]).clip(0))
    p_values = chances(sums, whole) * sums.wp.size * searches
    # Where p-values are too small to tell apart, the run with the most words in excess wins.
    best = np.lexsort((-abs(sums.wp - sums.w * whole.share), p_values), axis=0)[0]
    return _beyond_chance(runs, sums, whole, np.where(np.arange(len(runs))[:, None] == best, p_values, 1))
