"""Differences beyond chance, put into words."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from octis_atm.analysis import differences
from octis_atm.analysis.comparison import Comparison
from octis_atm.analysis.differences import Difference
from octis_atm.analysis.grouping import Grouping
from octis_atm.fitted.model import Fitted

Kind = Literal["more", "less", "rise", "fall", "peak", "dip"]
_CANDIDATE_WORDS, _DRIVING_WORDS = 50, 5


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

    @property
    def size(self) -> float:
        """By this measure 1% against 4% is as large as 16% against 25%."""
        return abs(self.share**0.5 - self.other_share**0.5)


def _percent(share: float) -> str:
    return "under 0.1%" if share < 0.0005 else f"{share:.1%}"


def _called(groups: Grouping, row: int) -> str:
    """A label such as "3" or "yes" means little without its column."""
    label = groups.labels[row]
    is_plain = len(label) > 1 and label[0].isalpha() and label.lower() not in ("true", "false", "yes", "no")
    return label if is_plain else f"{groups.column} {label}"


class Finder:
    """Searches comparisons of one model's topics. `searches` is how many it will make."""

    def __init__(self, fitted: Fitted, searches: int) -> None:
        self.fitted, self.searches = fitted, searches

    def between_groups(self, comparison: Comparison, groups: Grouping) -> list[Finding]:
        found = []
        for difference in differences.between_groups(comparison.sets, comparison.whole, self.searches):
            kind: Kind = "more" if difference.is_higher else "less"
            (row,), is_pair = difference.sets, len(groups.labels) == 2 and groups.members.getnnz(axis=0).max() == 1
            claim = (
                f"{_called(groups, row)} has {kind} of “{self.fitted.names[difference.topic]}”: "
                f"{_percent(difference.share)} of its words, against {_percent(difference.other_share)} "
                f"for {_called(groups, 1 - row) if is_pair else 'the rest'}."
            )
            found.append(self._finding(comparison, difference, kind, groups.labels[row], None, claim))
        return found

    def over_time(self, comparison: Comparison, periods: Grouping, groups: Grouping | None, row: int) -> list[Finding]:
        """Of all the documents, or of those in one row of `groups`."""
        found, group = [], groups.labels[row] if groups else None
        for difference in differences.over_time(comparison.sets, comparison.whole, self.searches):
            run = periods.labels[difference.sets.start : difference.sets.stop]
            lasts = difference.sets.stop == len(periods.labels)
            kinds: tuple[Kind, Kind] = ("fall", "rise") if lasts else ("dip", "peak")
            kind, verb = kinds[difference.is_higher], "rose" if difference.is_higher else "fell"
            when = f"from {run[0]} on" if lasts else f"from {run[0]} to {run[-1]}"
            when = when if len(run) > 1 else f"{'on' if periods.period == 'day' else 'in'} {run[0]}"
            claim = (f"For {_called(groups, row)}, " if groups else "") + (
                f"“{self.fitted.names[difference.topic]}” {verb} to {_percent(difference.share)} of the words "
                f"{when}, against {_percent(difference.other_share)} {'before' if lasts else 'at other times'}."
            )
            found.append(self._finding(comparison, difference, kind, group, when, claim))
        return found

    def _finding(
        self,
        comparison: Comparison,
        difference: Difference,
        kind: Kind,
        group: str | None,
        when: str | None,
        claim: str,
    ) -> Finding:
        topic, _, share, other_share, p_value = difference
        if words := self._driving_words(comparison, difference):
            claim += f" Words used {'more' if difference.is_higher else 'less'}: {', '.join(words)}."
        return Finding(topic, self.fitted.names[topic], kind, group, when, share, other_share, p_value, words, claim)

    def _driving_words(self, comparison: Comparison, difference: Difference) -> list[str]:
        columns, ownership = (values[difference.topic] for values in self._candidates)
        push = ownership * comparison.excess_use(difference.sets, columns) * (1 if difference.is_higher else -1)
        return [self.fitted.vocabulary[columns[at]] for at in np.argsort(-push)[:_DRIVING_WORDS] if push[at] > 0]

    @cached_property
    def _candidates(self) -> tuple[np.ndarray, np.ndarray]:
        """Each topic's top words, and the part of each one's uses that are the topic's."""
        columns = self.fitted.top_columns(_CANDIDATE_WORDS)
        uses = self.fitted.word_probabilities() * (self.fitted.shares[:, None] + 1e-12)
        return columns, np.take_along_axis(uses, columns, axis=1) / uses.sum(axis=0)[columns]
