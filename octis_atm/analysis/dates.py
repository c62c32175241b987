"""Dates as people write them. Each is taken as written: its time of day and its zone play no part."""

import re
from datetime import datetime
from typing import NamedTuple

import numpy as np
import pandas as pd
from dateutil import parser

from octis_atm.corpus.columns import cell_text
from octis_atm.errors import InputError

LONGEST_DAYS = {"day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366, "decade": 3653}
PERIODS = tuple(LONGEST_DAYS)
_DAY, _WEEK, _MONTH, _QUARTER, _YEAR, _ = range(len(PERIODS))
_MOST_UNREADABLE = 0.1

_TIME = re.compile(r"\d\d?:\d\d(:\d\d)?([.,]\d+)?|(?<=\d )\d\d?[.h]\d\d(\.\d\d)?$")
_YEAR_LAST = re.compile(r"(?<![\d:./-])(\d\d?)([./-]|\. | )(\d\d?)\2(\d{4}|\d\d)(?![\d:])")
_QUARTER_NUMBER = re.compile(r"(?<![a-z])Q([1-4])(?![a-z])", re.IGNORECASE)
_WEEK_NUMBER = re.compile(r"(\d{4})[- ]?W(\d\d?)", re.IGNORECASE)
_WITH_UNITS = re.compile(r"(\d{4})[年년] ?(?:(\d\d?)[月월] ?(?:(\d\d?)[日일])?)?")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_SPREADSHEET_DAYS, _SPREADSHEET_START = (20_000, 70_000), np.datetime64("1899-12-30")
_UNIX_SECONDS = (1e8, 5e9)


class Date(NamedTuple):
    day: np.datetime64
    finest: int  # the place in PERIODS of the finest period that it names: "March 2021" is in no one week


class Dates(NamedTuple):
    days: np.ndarray  # NaT where there is none
    finest: np.ndarray


_NO_DATE = Date(np.datetime64("NaT", "D"), _DAY)


def _from_count(number: float) -> Date:
    """Days as a spreadsheet counts them, or Unix time in seconds or a finer unit."""
    if _SPREADSHEET_DAYS[0] <= number < _SPREADSHEET_DAYS[1]:
        return Date(_SPREADSHEET_START + int(number), _DAY)
    for seconds in (number, number / 1e3, number / 1e6, number / 1e9):
        if _UNIX_SECONDS[0] <= seconds < _UNIX_SECONDS[1]:
            return Date(np.datetime64(int(seconds // 86_400), "D"), _DAY)
    return _NO_DATE


def _from_number(text: str) -> Date:
    """2021, 202103, 20210304 and 20210304153000 are dates without separators."""
    parts = re.fullmatch(r"(1[0-9]\d\d|20\d\d)(?:(\d\d)(?:(\d\d)(?:\d{6})?)?)?", text.removesuffix(".0"))
    return _parsed("-".join(filter(None, parts.groups()))) if parts else _from_count(float(text))


def _parsed(text: str) -> Date:
    """The parser fills what is missing from a default, so two defaults show what the text itself says."""
    early, late = (
        parser.parse(text, default=default, ignoretz=True) for default in (datetime(2000, 1, 1), datetime(2004, 3, 28))
    )
    if early.year != late.year or early.year < 1000:
        return _NO_DATE
    finest = _YEAR if early.month != late.month else _MONTH if early.day != late.day else _DAY
    return Date(np.datetime64(early.date()), finest)


def _date(text: str, day_first: bool) -> Date:
    try:
        if _NUMBER.fullmatch(text):
            return _from_number(text)
        if week := _WEEK_NUMBER.fullmatch(text):
            return Date(np.datetime64(datetime.fromisocalendar(int(week[1]), int(week[2]), 1), "D"), _WEEK)
        if (quarter := _QUARTER_NUMBER.search(text)) and (year := re.search(r"\d{4}", text.replace(quarter[0], " "))):
            return Date(np.datetime64(f"{year[0]}-{3 * int(quarter[1]) - 2:02}-01"), _QUARTER)
        if numbers := _YEAR_LAST.search(text):
            day, month = (numbers[1], numbers[3]) if day_first else (numbers[3], numbers[1])
            whole_year = parser.parserinfo().convertyear(int(numbers[4]))
            return Date(np.datetime64(datetime(whole_year, int(month), int(day)), "D"), _DAY)
        units = _WITH_UNITS.match(text)
        return _parsed("-".join(filter(None, units.groups())) if units else text)
    except (ValueError, OverflowError):
        return _NO_DATE


def _may_have_year_first(dates: list[re.Match[str]]) -> bool:
    """In 21-03-04, 21-05-28 and 22-01-30, the last number behaves more like a day than the first does."""
    firsts, lasts = ({int(date[part]) for date in dates} for part in (1, 4))
    return max(lasts) <= 31 and len(lasts) > len(firsts)


def _is_day_first(texts: list[str], name: str, given: bool | None) -> bool:
    """One order holds for the whole column, and any number above 12 shows which."""
    dates = list(filter(None, map(_YEAR_LAST.search, texts)))
    pairs = [(int(date[1]), int(date[3]), date[0]) for date in dates]
    day_first = next((text for first, second, text in pairs if first > 12 >= second), None)
    month_first = next((text for first, second, text in pairs if second > 12 >= first), None)
    if day_first and month_first:
        raise InputError(f"the column {name!r} mixes two orders of day and month, as in {day_first} and {month_first}")
    if day_first and given is None and _may_have_year_first(dates):
        raise InputError(
            f"{day_first} in the column {name!r} could have its day or its year first; "
            "write years in full, or give --day-first (day_first=True)"
        )
    if shown := day_first or month_first:
        if given not in (None, bool(day_first)):
            raise InputError(f"{shown} in the column {name!r} does not have its {'day' if given else 'month'} first")
        return bool(day_first)
    if given is None and (unclear := next((text for first, second, text in pairs if first != second), None)):
        raise InputError(
            f"{unclear} in the column {name!r} could have its day or its month first; "
            "say which with --day-first or --month-first (day_first=True or False)"
        )
    return bool(given)


def distinct_texts(cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each cell's place in a list of their texts. An empty cell has an empty text."""
    is_text = pd.api.types.infer_dtype(cells) == "string"
    codes, distinct = pd.factorize(cells if is_text else np.array(list(map(cell_text, cells.tolist())), dtype=object))
    return codes, [*(text.strip() for text in distinct.tolist()), ""]


def read_dates(column: pd.Series, day_first: bool | None = None) -> Dates:
    """A few cells may be empty or unreadable. If many are unreadable, this is not a column of dates."""
    if column.dtype.kind == "M":
        days = pd.DatetimeIndex(column).tz_localize(None).to_numpy().astype("datetime64[D]")
        return Dates(days, np.full(len(days), _DAY))
    rows, written = distinct_texts(column)
    # With one time of day for all, there are few distinct texts to parse.
    codes, distinct = pd.factorize(np.array([_TIME.sub("01:00", text, 1) for text in written], dtype=object))
    codes = codes[rows]
    order = _is_day_first(distinct.tolist(), str(column.name), day_first)
    dates = [_date(text, order) if text else _NO_DATE for text in distinct]
    days, is_filled = np.array([date.day for date in dates])[codes], (distinct != "")[codes]
    unreadable = np.flatnonzero(np.isnat(days) & is_filled)
    if not is_filled.any():
        raise InputError(f"the column {column.name!r} is empty")
    if len(unreadable) > _MOST_UNREADABLE * is_filled.sum():
        raise InputError(
            f"{len(unreadable):,} cells of the column {column.name!r} are not dates with a year, "
            f"such as {written[rows[unreadable[0]]][:40]!r}"
        )
    return Dates(days, np.array([date.finest for date in dates])[codes])
