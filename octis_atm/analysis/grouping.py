"""Sorting documents into the groups or the periods that a column gives them."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from octis_atm.analysis.dates import PERIODS, Dates, distinct_texts, read_dates
from octis_atm.corpus.columns import cell_text
from octis_atm.corpus.documents import Documents
from octis_atm.errors import InputError
from octis_atm.formats.column_names import name_key
from octis_atm.text.characters import fold

_MOST_GROUPS = 5_000
_MOST_MEASUREMENTS, _RANGES = 12, 5  # more distinct fractions than this are cut into ranges
_MOST_PERIODS, _DOCUMENTS_IN_A_PERIOD = 40, 20  # when the period is ours to choose
_MOST_TOO_VAGUE = 0.1  # of the dates, for a period that we choose
_MONTHS = {"month": 1, "quarter": 3, "year": 12, "decade": 120}
_MONDAY, _YEAR_ZERO = np.datetime64("1970-01-05"), np.datetime64("0000-01")


@dataclass(frozen=True)
class Grouping:
    column: str
    values: pd.Index  # for a table
    labels: list[str]  # for a sentence
    members: sparse.csr_matrix  # (groups, documents); a document may be in several groups, or in none
    period: str | None = None
    notes: list[str] = field(default_factory=list)

    def within(self, group: sparse.csr_matrix) -> "Grouping":
        """Of only the documents in one row of another grouping's members, and without the sets that it leaves empty."""
        members = self.members @ sparse.diags(group.toarray()[0])
        members.eliminate_zeros()
        used = np.flatnonzero(members.getnnz(axis=1))
        return replace(self, values=self.values[used], labels=[self.labels[row] for row in used], members=members[used])


def column_of(documents: Documents, column: Any, unnamed: str) -> pd.Series:
    """From a column's name, or from a value for each document."""
    frame = pd.DataFrame() if documents.frame is None else documents.frame
    if not pd.api.types.is_list_like(column):
        name = str(column)
        matches = [name] if name in frame else [other for other in frame if name_key(other) == name_key(name)]
        if len(matches) == 1:
            return frame[matches[0]]
        if name in frame.index.names:
            return frame.index.get_level_values(name).to_series(name=name)
        has = f"their columns are {', '.join(map(repr, frame.columns[:40]))}" if frame.shape[1] else "they have none"
        raise InputError(f"the documents have no column {name!r}; {has}")
    values = pd.Series(column if isinstance(column, pd.Series | pd.Index) else list(column))
    if len(values) != len(documents):
        raise InputError(f"there are {len(documents):,} documents and {len(values):,} values to compare them by")
    if isinstance(column, pd.Series) and len(frame) and frame.index.is_unique and frame.index.isin(values.index).all():
        values = values.loc[frame.index]
    return values.rename(unnamed if values.name is None else str(values.name))


def _members(codes: np.ndarray, rows: np.ndarray, shape: tuple[int, int]) -> sparse.csr_matrix:
    """A code of -1 is no group."""
    has = codes >= 0
    return sparse.csr_matrix((np.ones(has.sum(), bool), (codes[has], rows[has])), shape=shape).astype(np.float64)


def _left_out(members: sparse.csr_matrix, lacking: str) -> list[str]:
    count = members.shape[1] - np.count_nonzero(members.getnnz(axis=0))
    return [f"{count:,} of {members.shape[1]:,} documents have no {lacking}, and are left out."] if count else []


def _in_order(cells: pd.Series) -> pd.Categorical:
    """Numbers go by their value even if they were read as text, and many measurements become a few ranges."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return pd.Categorical(cells).remove_unused_categories()
    if cells.dtype.kind not in "biufM":
        codes, texts = distinct_texts(cells)
        cells = pd.Series(np.array([text or None for text in texts], dtype=object)[codes])
    groups = pd.Categorical(cells)
    numbers = pd.to_numeric(groups.categories.to_numpy(), errors="coerce").astype(float)
    if cells.dtype.kind == "M" or not np.isfinite(numbers).all():
        return groups
    if len(numbers) <= _MOST_MEASUREMENTS or not (numbers % 1).any():
        return groups.reorder_categories(groups.categories[np.argsort(numbers, kind="stable")])
    measurements = pd.Series(np.append(numbers, np.nan)[groups.codes])
    # Equal measurements share a rank, and so a range.
    fifths = np.floor((measurements.rank(method="min") - 1) * _RANGES / measurements.count())
    ends = measurements.groupby(fifths).agg(["min", "max"])
    labels = [f"{low:.12g}" if low == high else f"{low:.12g} to {high:.12g}" for low, high in ends.to_numpy()]
    return pd.Categorical(fifths).rename_categories(labels)


def _in_one_spelling(groups: pd.Categorical) -> tuple[pd.Categorical, list[str]]:
    """Values that differ only in letter case or spacing take their commonest spelling. Also a note on that."""
    values = groups.categories.tolist()
    if not all(isinstance(value, str) for value in values):
        return groups, []
    keys, commonest = [" ".join(fold(value).split()) for value in values], dict[str, int]()
    for place in np.argsort(-np.bincount(groups.codes + 1, minlength=len(values) + 1)[1:], kind="stable").tolist():
        commonest.setdefault(keys[place], place)
    if len(commonest) == len(values):
        return groups, []
    places = [commonest[key] for key in keys]
    rare, usual = next((values[own], values[place]) for own, place in enumerate(places) if own != place)
    joined = pd.Categorical.from_codes(np.array([*places, -1])[groups.codes], values).remove_unused_categories()
    return joined, [f"Values that differ only in letter case or spacing count as one, such as {rare!r} and {usual!r}."]


def by_group(column: pd.Series) -> Grouping:
    """A cell that holds a list puts its document in each of those groups."""
    cells = column.reset_index(drop=True)
    if cells.dtype.kind == "O" and pd.api.types.infer_dtype(cells) != "string":
        cells = cells.explode()
    groups, name = _in_order(cells), str(column.name)
    # The categories of a categorical column are the user's own choice.
    groups, notes = (groups, []) if cells.dtype == "category" else _in_one_spelling(groups)
    count = len(groups.categories)
    if not count:
        raise InputError(f"the column {name!r} is empty")
    if count > _MOST_GROUPS or count == len(cells) > _MOST_MEASUREMENTS:
        raise InputError(f"the column {name!r} has {count:,} different values, which are too many groups to compare")
    members = _members(groups.codes, cells.index.to_numpy(), (count, len(column)))
    labels = list(map(cell_text, groups.categories))
    return Grouping(name, groups.categories, labels, members, notes=notes + _left_out(members, f"value of {name!r}"))


def _starts(dates: Dates, period: str) -> np.ndarray:
    """The first day of each date's period, or NaT if the date is too vague. Weeks start on Monday."""
    days = np.where(dates.finest <= PERIODS.index(period), dates.days, np.datetime64("NaT"))
    if period in _MONTHS:
        months = days.astype("datetime64[M]")
        return (months - (months - _YEAR_ZERO).astype(np.int64) % _MONTHS[period]).astype("datetime64[D]")
    return days - (days - _MONDAY).astype(np.int64) % 7 if period == "week" else days


def _suitable_period(dates: Dates) -> str:
    """The finest that gives a readable number of well-filled periods, and more than one if any does."""
    dated = ~np.isnat(dates.days)
    dates = Dates(dates.days[dated], dates.finest[dated])
    allowed = PERIODS[int(np.quantile(dates.finest, 1 - _MOST_TOO_VAGUE, method="higher")) :]
    counts = {period: pd.Series(_starts(dates, period).astype("datetime64[s]")).nunique() for period in allowed}
    dividing = [period for period in allowed if counts[period] > 1] or [allowed[0]]
    most = min(_MOST_PERIODS, dated.sum() / _DOCUMENTS_IN_A_PERIOD)
    return next((period for period in dividing if counts[period] <= most), dividing[-1])


def _label(day: pd.Timestamp, period: str) -> str:
    return {
        "day": f"{day.day} {day:%B %Y}",
        "week": f"the week of {day.day} {day:%B %Y}",
        "month": f"{day:%B %Y}",
        "quarter": f"Q{(day.month + 2) // 3} {day.year}",
        "year": f"{day.year}",
        "decade": f"the {day.year}s",
    }[period]


def by_period(column: pd.Series, period: str | None, day_first: bool | None) -> Grouping:
    """Periods with no document are not listed."""
    if period not in (None, *PERIODS):
        raise InputError(f"period must be one of {', '.join(PERIODS)}, not {period!r}")
    dates, name = read_dates(column, day_first), str(column.name)
    if np.isnat(dates.days).all():
        raise InputError(f"the column {name!r} is empty")
    period = period or _suitable_period(dates)
    codes, starts = pd.factorize(pd.Series(_starts(dates, period).astype("datetime64[s]")), sort=True)
    if not len(starts):
        raise InputError(f"the dates in the column {name!r} do not say their {period}; choose a longer period")
    members = _members(codes, np.arange(len(codes)), (len(starts), len(codes)))
    labels = [_label(start, period) for start in starts]
    return Grouping(name, starts, labels, members, period, _left_out(members, f"readable {period} in {name!r}"))
