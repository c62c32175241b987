"""Topics' shares by group and over time, with intervals and findings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from octis_atm.analysis import findings
from octis_atm.analysis.findings import Difference, Finding
from octis_atm.analysis.frames import unused_name
from octis_atm.analysis.grouping import Grouping, by_group, by_period, column_of
from octis_atm.analysis.own_names import own_names, without_words
from octis_atm.analysis.uncertainty import Sums, intervals
from octis_atm.corpus.documents import Documents
from octis_atm.errors import InputError
from octis_atm.fitted.documents import DocumentTopics
from octis_atm.fitted.inference import infer
from octis_atm.fitted.model import Fitted

LEVEL = 0.05  # the chance of any finding at all, when there is nothing to find
_COLUMNS = ("topic", "name", "share", "low", "high", "documents")
_FEWEST_WORDS_OF_A_COPY = 5  # many people give the same short answer, and each of them counts
_CANDIDATE_WORDS, _DRIVING_WORDS = 50, 5


@dataclass(frozen=True, eq=False, repr=False)
class Prevalence:
    table: pd.DataFrame
    findings: list[Finding]  # the largest first
    notes: list[str]
    by: str | None  # the table's column of groups
    over: str | None  # and of periods
    period: str | None
    groups: list[str]
    periods: list[str]

    def findings_frame(self) -> pd.DataFrame:
        return pd.DataFrame(map(vars, self.findings), columns=[column.name for column in fields(Finding)])


class _Comparison:
    """Some sets of documents, such as groups, within all the documents that are in any of them."""

    def __init__(self, members: sparse.csr_matrix, found: DocumentTopics) -> None:
        rows = np.flatnonzero(members.getnnz(axis=0))
        self.sizes, self._counts = members.getnnz(axis=1), found.counts[rows]
        self._members = sparse.vstack([members[:, rows], np.ones((1, len(rows)))], "csr")
        first, copies = self._distinct()
        rows = rows[first]
        sums = Sums.of(
            self._members[:, first], found.lengths[rows] * copies, found.proportions[rows] * found.weights()[rows, None]
        )
        self.sets, self.whole = sums.each(lambda values: values[:-1]), sums.each(lambda values: values[-1:])

    def _distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """Copies of a document within a set add to its share, but are one piece of evidence."""
        random = np.random.default_rng(0).random
        keys = self._counts @ random(self._counts.shape[1]) + random(self._members.shape[0]) @ self._members
        keys = np.where(np.diff(self._counts.indptr) < _FEWEST_WORDS_OF_A_COPY, -random(len(keys)), keys)
        return np.unique(keys, return_index=True, return_counts=True)[1:]

    @cached_property
    def _word_counts(self) -> sparse.csr_matrix:
        return self._members @ self._counts

    def excess_use(self, rows: range, columns: np.ndarray) -> np.ndarray:
        """How much more of these sets' words each word is than of the rest's."""
        inside = self._word_counts[rows.start : rows.stop][:, columns].toarray().sum(axis=0)
        outside = self._word_counts[-1].toarray()[0, columns] - inside
        length = self.sets.w[rows].sum()
        return inside / length - outside / (self.whole.w.sum() - length)

    def table(self, fitted: Fitted, about: dict[Any, pd.Index]) -> pd.DataFrame:
        """`about` has a value for each set. A set with no known word has no share."""
        is_blank = self.sets.w == 0
        estimates = (
            np.where(is_blank, np.nan, values) for values in (self.sets.share, *intervals(self.sets, self.whole))
        )
        sets, topics = np.divmod(np.arange(self.sets.wp.size), fitted.num_topics)
        values = (topics, np.array(fitted.names, object)[topics], *map(np.ravel, estimates), self.sizes[sets])
        table = pd.DataFrame(
            {name: known[sets] for name, known in about.items()} | dict(zip(_COLUMNS, values, strict=True))
        )
        return table[table["documents"] > 0]


class _Finder:
    def __init__(self, fitted: Fitted, comparisons: int) -> None:
        self.fitted, self.comparisons = fitted, comparisons

    @cached_property
    def _candidates(self) -> tuple[np.ndarray, np.ndarray]:
        """Each topic's top words, and the part of each one's uses that are the topic's."""
        columns = self.fitted.top_columns(_CANDIDATE_WORDS)
        uses = self.fitted.word_probabilities() * (self.fitted.shares[:, None] + 1e-12)
        return columns, np.take_along_axis(uses, columns, axis=1) / uses.sum(axis=0)[columns]

    def described(self, comparison: _Comparison, search: Any) -> Iterator[tuple[Difference, str, list[str]]]:
        """The differences that a search finds, each with its topic's name and the words that drive it."""
        for difference in search(comparison.sets, comparison.whole, LEVEL / self.comparisons):
            columns, ownership = (values[difference.topic] for values in self._candidates)
            push = ownership * comparison.excess_use(difference.rows, columns) * (1 if difference.is_higher else -1)
            words = [self.fitted.vocabulary[columns[at]] for at in np.argsort(-push)[:_DRIVING_WORDS] if push[at] > 0]
            adjusted = difference._replace(p_value=difference.p_value * self.comparisons)
            yield adjusted, self.fitted.names[difference.topic], words


def _ignored_columns(fitted: Fitted, words: Iterable[str]) -> list[int]:
    places = map(fitted.text.place_of, [words] if isinstance(words, str) else words)
    return [place for place in places if place is not None]


def _size(finding: Finding) -> float:
    """Hellinger's distance, by which 1% against 4% is as far as 16% against 25%."""
    return abs(finding.share**0.5 - finding.other_share**0.5)


def prevalence(
    fitted: Fitted,
    documents: Documents,
    by: Any = None,
    over: Any = None,
    period: str | None = None,
    found: DocumentTopics | None = None,
    *,
    day_first: bool | None = None,
    ignore: Iterable[str] | None = None,
) -> Prevalence:
    """`by` and `over` each name a column, or hold a value for each document.

    `found` is the documents' topics, if they are at hand. `ignore` replaces the groups' own names as
    the words to leave out.
    """
    if by is None and over is None:
        raise InputError("name a column to compare by (--by, by=) or a column of dates (--over, over=)")
    if over is None and period is not None:
        raise InputError("a period needs a column of dates (--over, over=)")
    groups = None if by is None else by_group(column_of(documents, by, "group"))
    periods = None if over is None else by_period(column_of(documents, over, "date"), period, day_first)
    notes = [note for grouping in (groups, periods) if grouping for note in grouping.notes]

    counts = found.counts if found else documents.count(fitted.text)
    ignored = (
        own_names(fitted.text, counts, groups) if groups and ignore is None else _ignored_columns(fitted, ignore or ())
    )
    if ignored:
        counts = without_words(fitted.vocabulary, counts, ignored)
        words = [fitted.vocabulary[column] for column in ignored]
        listed = ", ".join(words[:12]) + (f" and {len(words) - 12:,} more" if len(words) > 12 else "")
        notes.append(f"These words are not counted{', since they name a group' * (ignore is None)}: {listed}.")
    if ignored or not found:
        found = infer(fitted, counts, documents.unknown(fitted.text))
    return _compared(fitted, found, groups, periods, notes)


def _compared(
    fitted: Fitted, found: DocumentTopics, groups: Grouping | None, periods: Grouping | None, notes: list[str]
) -> Prevalence:
    by = unused_name(groups.column, _COLUMNS) if groups else None
    over = unused_name(periods.column, [*_COLUMNS, by]) if periods else None
    finder = _Finder(fitted, 1 + len(groups.labels) if groups and periods else 1)
    tables, results = [], []
    if groups:
        comparison = _Comparison(groups.members, found)
        tables = [] if periods else [comparison.table(fitted, {by: groups.values})]
        for described in finder.described(comparison, findings.between_groups):
            results.append(findings.group_finding(*described, groups.column, groups.labels))
    if periods:
        for row, group in enumerate(groups.labels if groups else [None]):
            members = periods.members.multiply(groups.members[row]).tocsr() if groups else periods.members
            used = np.flatnonzero(members.getnnz(axis=1))
            comparison = _Comparison(members[used], found)
            about = {by: groups.values[[row] * len(used)]} if groups else {}
            tables.append(comparison.table(fitted, about | {over: periods.values[used]}))
            for described in finder.described(comparison, findings.over_time):
                results.append(findings.time_finding(*described, group, [periods.labels[at] for at in used]))
    return Prevalence(
        pd.concat(tables, ignore_index=True),
        sorted(results, key=_size, reverse=True),
        notes,
        by,
        over,
        periods.period if periods else None,
        groups.labels if groups else [],
        periods.labels if periods else [],
    )
