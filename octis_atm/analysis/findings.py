"""The differences between groups, and the changes over time, that are beyond chance."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from octis_atm.analysis.uncertainty import Sums, chances

Kind = Literal["more", "less", "rise", "fall", "peak", "dip"]
_LENGTHS_OF_SPAN = 12  # that are tried, from one period to all but one


@dataclass(frozen=True)
class Finding:
    topic: int
    name: str
    kind: Kind
    group: str | None
    period: str | None  # such as "from March 2021 to May 2021"
    share: float  # in that group or period
    other_share: float  # in the rest
    p_value: float  # allowing for all the comparisons that were made
    words: list[str]  # the topic's words whose use differs most
    sentence: str


class Difference(NamedTuple):
    """Between a run of rows, which is one group or some periods, and the rest of the documents."""

    topic: int
    rows: range
    share: float
    other_share: float
    p_value: float

    @property
    def is_higher(self) -> bool:
        return self.share > self.other_share


def _differences(
    runs: list[range], sets: Sums, whole: Sums, chosen: np.ndarray, p_values: np.ndarray
) -> Iterator[Difference]:
    shares, others = sets.share, whole.without(sets).share
    for run, topic in np.argwhere(chosen).tolist():
        yield Difference(topic, runs[run], *(float(values[run, topic]) for values in (shares, others, p_values)))


def between_groups(groups: Sums, whole: Sums, level: float) -> Iterator[Difference]:
    """Each group against the rest. Chance alone gives any at all with a probability of `level` at most."""
    p_values = chances(groups, whole)
    runs = [range(row, row + 1) for row in range(len(p_values))]
    # Of two groups, one has more just where the other has less.
    is_pair = len(runs) == 2 and np.isclose(groups.w.sum(), whole.w.sum())
    p_values = p_values * (p_values.size / 2 if is_pair else p_values.size)
    is_new = groups.share > whole.share if is_pair else True
    return _differences(runs, groups, whole, (p_values < level) & is_new, p_values)


def _spans(count: int) -> list[range]:
    """Every run of periods up to the last, and inner runs of some lengths. A run from the first is the rest of one."""
    lengths = np.unique(np.geomspace(1, count, _LENGTHS_OF_SPAN).round().astype(int)).tolist()
    inner = [range(first, first + length) for length in lengths for first in range(1, count - length, 1 + length // 4)]
    return [range(first, count) for first in range(1, count)] + inner


def over_time(periods: Sums, whole: Sums, level: float) -> Iterator[Difference]:
    """For each topic, the run of periods that differs most surely from the rest."""
    runs = _spans(len(periods.w))
    if not runs:
        return iter(())
    first, end = np.array([(run.start, run.stop) for run in runs]).T
    so_far = periods.each(lambda values: values.cumsum(axis=0))
    spans = so_far.each(lambda values: (values[end - 1] - values[first - 1]).clip(0))
    p_values = chances(spans, whole)
    # Where p-values are too small to tell apart, the larger difference wins.
    best = np.lexsort((-abs(spans.wp - spans.w * whole.share), p_values), axis=0)[0]
    p_values = p_values * p_values.size
    return _differences(runs, spans, whole, (p_values < level) & (np.arange(len(runs))[:, None] == best), p_values)


def _percent(share: float) -> str:
    return "under 0.1%" if share < 0.0005 else f"{share:.1%}"


def _ending(words: list[str], is_higher: bool) -> str:
    return f" Words used {'more' if is_higher else 'less'}: {', '.join(words)}." if words else ""


def group_finding(difference: Difference, name: str, words: list[str], column: str, groups: list[str]) -> Finding:
    topic, (row,), share, other, p_value = difference
    # A label such as "3" or "True" means little without its column.
    called = [
        label if label[0].isalpha() and label not in ("True", "False") else f"{column} {label}" for label in groups
    ]
    rest = called[1 - row] if len(groups) == 2 else "the rest"
    kind: Kind = "more" if difference.is_higher else "less"
    sentence = (
        f"{called[row]} has {kind} of “{name}”: {_percent(share)} of its words, against {_percent(other)} for {rest}."
    )
    sentence += _ending(words, difference.is_higher)
    return Finding(topic, name, kind, groups[row], None, share, other, p_value, words, sentence)


def time_finding(difference: Difference, name: str, words: list[str], group: str | None, periods: list[str]) -> Finding:
    topic, rows, share, other, p_value = difference
    first, last = periods[rows[0]], periods[rows[-1]]
    when = f"from {first} to {last}" if len(rows) > 1 else f"{'on' if _is_day(first) else 'in'} {first}"
    if rows.stop == len(periods):
        when = f"from {first} on" if len(rows) > 1 else when
        kind: Kind = "rise" if difference.is_higher else "fall"
        change = f"{'rose' if difference.is_higher else 'fell'} to {_percent(share)} of the words {when}"
        against = f"against {_percent(other)} before"
    else:
        kind = "peak" if difference.is_higher else "dip"
        change = f"{'peaked at' if difference.is_higher else 'dipped to'} {_percent(share)} of the words {when}"
        against = f"against {_percent(other)} at other times"
    sentence = f"{'' if group is None else f'For {group}, '}“{name}” {change}, {against}."
    sentence += _ending(words, difference.is_higher)
    return Finding(topic, name, kind, group, when, share, other, p_value, words, sentence)


def _is_day(period: str) -> bool:
    return period[0].isdigit() and " " in period
