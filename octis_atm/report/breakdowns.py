"""The result of `prevalence`, arranged for the page's charts."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np

from octis_atm.analysis.findings import Finding
from octis_atm.analysis.prevalence import Prevalence
from octis_atm.report.drawings import points

_HEADROOM = 1.5  # an interval that reaches further above the largest share runs off the chart
_LONGEST_STEP = 3.5  # usual steps. A weekend is no gap
_ROUND_NUMBERS = np.outer([0.001, 0.01, 0.1], [1, 2, 4, 6, 8, 10]).ravel()


class Estimate(NamedTuple):
    label: str
    share: float
    low: float
    high: float
    documents: int


class Trend(NamedTuple):
    line: str
    stretches: list[tuple[str, str]]  # a line and its band, for each stretch without a long gap
    top: float  # the share at the top of the chart


class Breakdown:
    """Of groups or of periods, which are both called sets. A set with no known word is left out."""

    def __init__(self, result: Prevalence, topics: int) -> None:
        self.result = result
        self._labels = result.groups or result.periods
        self._shares, self._lows, self._highs, documents = (
            result.table[column].to_numpy().reshape(-1, topics) for column in ("share", "low", "high", "documents")
        )
        self._documents = documents[:, 0]
        self._sets = np.flatnonzero(~np.isnan(self._shares[:, 0]))

    def __len__(self) -> int:
        return len(self._sets)

    @cached_property
    def findings(self) -> dict[int, list[Finding]]:
        """By topic. The topic with the largest finding is first."""
        findings = defaultdict(list)
        for finding in self.result.findings:
            findings[finding.topic].append(finding)
        return dict(findings)

    def estimates(self, topic: int, most: int | None = None, of_findings: int = 0) -> list[Estimate]:
        """In the sets' own order. If only some fit, they are those of the topic's first findings, and the largest."""
        named = {finding.group for finding in self.findings.get(topic, [])[:of_findings]}
        chosen = sorted(self._sets, key=lambda at: (self._labels[at] not in named, -self._documents[at]))[:most]
        columns = [values[:, topic] for values in (self._shares, self._lows, self._highs)]
        return [
            Estimate(self._labels[at], columns[0][at], columns[1][at], columns[2][at], int(self._documents[at]))
            for at in sorted(chosen)
        ]

    @cached_property
    def _across(self) -> np.ndarray:
        """Each period's place between the first and the last."""
        starts = self.result.table[self.result.over].unique().to_numpy()[self._sets]
        elapsed = (starts - starts[0]).astype(np.float64)
        return elapsed / (elapsed[-1] or 1)

    @cached_property
    def _stretches(self) -> list[np.ndarray]:
        steps = np.diff(self._across)
        gaps = np.flatnonzero(steps > _LONGEST_STEP * np.median(steps)) if len(steps) else steps.astype(int)
        return np.split(np.arange(len(self)), gaps + 1)

    @cached_property
    def span(self) -> tuple[str, str]:
        return self._labels[self._sets[0]], self._labels[self._sets[-1]]

    def trend(self, topic: int) -> Trend:
        shares, lows, highs = (values[self._sets, topic] for values in (self._shares, self._lows, self._highs))
        top = _ROUND_NUMBERS[np.searchsorted(_ROUND_NUMBERS, min(highs.max(), _HEADROOM * shares.max(), 1))]

        def drawn(values: np.ndarray, at: np.ndarray) -> str:
            return points(self._across[at], (values[at] / top).clip(0, 1))

        stretches = [(drawn(shares, at), f"{drawn(highs, at)} {drawn(lows, at[::-1])}") for at in self._stretches]
        return Trend(" ".join(line for line, _ in stretches), stretches, top)
