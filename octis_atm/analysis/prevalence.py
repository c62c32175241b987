"""Topics' shares by group and over time, with intervals and findings."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from octis_atm.analysis.comparison import Comparison
from octis_atm.analysis.findings import Finder, Finding
from octis_atm.analysis.frames import unused_name
from octis_atm.analysis.grouping import Grouping, by_group, by_period, column_of
from octis_atm.analysis.own_names import own_names, texts_without, without_words
from octis_atm.analysis.uncertainty import intervals
from octis_atm.corpus.documents import Documents
from octis_atm.errors import InputError
from octis_atm.fitted.documents import DocumentTopics
from octis_atm.fitted.inference import infer, vectors_of
from octis_atm.fitted.model import Fitted

_COLUMNS = ("topic", "name", "share", "low", "high", "documents")
_WORDS_IN_A_NOTE = 20


@dataclass(frozen=True, eq=False, repr=False)
class Prevalence:
    table: pd.DataFrame
    findings: list[Finding]  # the largest first
    notes: list[str]
    advice: list[str]  # for whoever gave the options, and not for a report's readers
    by: str | None  # the table's column of groups
    over: str | None  # and of periods
    period: str | None
    groups: list[str]
    periods: list[str]

    def __repr__(self) -> str:
        return "\n".join(finding.sentence for finding in self.findings) or "No difference is beyond chance."

    def findings_frame(self) -> pd.DataFrame:
        return pd.DataFrame(map(vars, self.findings), columns=[column.name for column in fields(Finding)])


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
        raise InputError("name a column to compare by (by=), or a column of dates (over=)")
    if over is None and period is not None:
        raise InputError("a period needs a column of dates (--over, over=)")
    groups = None if by is None else by_group(column_of(documents, by, "group"))
    periods = None if over is None else by_period(column_of(documents, over, "date"), period, day_first)
    found, ignored = _without_names(fitted, documents, found, groups, ignore)

    by = unused_name(groups.column, _COLUMNS) if groups else None
    over = unused_name(periods.column, [*_COLUMNS, by]) if periods else None
    finder = Finder(fitted, searches=1 + len(groups.labels) if groups and periods else 1)
    tables, findings = [], []
    if groups:
        comparison = Comparison(groups.members, found)
        findings += finder.between_groups(comparison, groups)
        tables += [] if periods else [_table(fitted, comparison, {by: groups.values})]
    if periods:
        for row, own in enumerate(map(periods.within, groups.members) if groups else [periods]):
            comparison = Comparison(own.members, found)
            findings += finder.over_time(comparison, own, groups, row)
            group = {by: groups.values[[row] * len(own.labels)]} if groups else {}
            tables.append(_table(fitted, comparison, group | {over: own.values}))
    return Prevalence(
        pd.concat(tables, ignore_index=True),
        sorted(findings, key=lambda finding: -finding.size),
        [note for grouping in (groups, periods) if grouping for note in grouping.notes] + ignored,
        ["To count those words, give --ignore '' (ignore=[])."] if ignored and ignore is None else [],
        by,
        over,
        periods.period if periods else None,
        groups.labels if groups else [],
        periods.labels if periods else [],
    )


def _without_names(
    fitted: Fitted,
    documents: Documents,
    found: DocumentTopics | None,
    groups: Grouping | None,
    ignore: Iterable[str] | None,
) -> tuple[DocumentTopics, list[str]]:
    """The documents' topics as if some words were not there, and a note that says which."""
    counts = found.counts if found else documents.count(fitted.text)
    if ignore is None:
        columns = own_names(fitted.text, counts, groups) if groups else []
    else:
        places = map(fitted.text.place_of, [ignore] if isinstance(ignore, str) else ignore)
        columns = [place for place in places if place is not None]
    prose = documents.prose if fitted.meaning and documents.vectors is None else None  # what an encoder would read
    if found and not columns:
        return found, []
    to_encode = documents if prose is None else Documents(texts_without(fitted.text, prose, columns))
    counts = without_words(fitted.vocabulary, counts, columns) if columns else counts
    found = infer(fitted, counts, documents.unknown(fitted.text), vectors_of(fitted, to_encode))
    words = [fitted.vocabulary[column] for column in columns]
    return found, [_note(words, ignore is None, documents.vectors is not None)] if words else []


def _note(words: list[str], are_names: bool, has_embeddings: bool) -> str:
    more = f" and {len(words) - _WORDS_IN_A_NOTE:,} more" if len(words) > _WORDS_IN_A_NOTE else ""
    listed = ", ".join(words[:_WORDS_IN_A_NOTE]) + more
    return (
        f"These words are not counted{', since they name a group' * are_names}: {listed}."
        + " The embeddings that you gave still reflect them." * has_embeddings
    )


def _table(fitted: Fitted, comparison: Comparison, about: dict[str, pd.Index]) -> pd.DataFrame:
    """A row for each set and topic. `about` has columns with a value for each set."""
    sums = comparison.sets
    sets, topics = np.divmod(np.arange(sums.wp.size), fitted.num_topics)
    # A set without a word that the model knows has no share.
    shares = (
        np.where(sums.w > 0, values, np.nan).ravel() for values in (sums.share, *intervals(sums, comparison.whole))
    )
    ours = (topics, np.array(fitted.names, dtype=object)[topics], *shares, comparison.sizes[sets])
    return pd.DataFrame({name: values[sets] for name, values in about.items()} | dict(zip(_COLUMNS, ours, strict=True)))
