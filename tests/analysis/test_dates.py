import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from octis_atm import InputError
from octis_atm.analysis.dates import read_dates
from octis_atm.analysis.grouping import by_period


def days(*cells, **options):
    return read_dates(pd.Series(cells, name="when"), **options).days.astype(str).tolist()


@pytest.mark.parametrize(
    "written",
    [
        "2021-03-04",
        "2021/3/4",
        "2021.03.04",
        "2021-03-04T23:30:00-08:00",
        "2021-03-04 00:10:00.123+0100",
        "2021-03-04T12:00:00Z",
        "2021-03-04 11:35:52 -0800",
        "4-MAR-2021 15:01:01.79",
        "04-Mar-21",
        "March 4, 2021",
        "March 4, 2021 at 3:15 PM",
        "4th March 2021",
        "4th of March, 2021",
        "Thursday, 4 March 2021",
        "Thu, 04 Mar 2021 23:59:00 +0000 (UTC)",
        "Thu Mar 04 20:19:24 +0000 2021",
        "2021 Mar 4",
        "2021年3月4日 10:00",
        "2021년 3월 4일",
        "20210304",
        20210304,
        20210304153000,
        44259,
        44259.75,
        1614859200,
        1614859200000,
        datetime.date(2021, 3, 4),
        pd.Timestamp("2021-03-04 23:30", tz="America/Los_Angeles"),
    ],
    ids=str,
)
def test_a_date_is_read_as_written(written):
    assert days(written, None) == ["2021-03-04", "NaT"]


@pytest.mark.parametrize("kind", ["date32[pyarrow]", "timestamp[us][pyarrow]", "datetime64[s]", "category"])
def test_any_type_of_date_column_is_read(kind):
    column = pd.Series([datetime.date(2021, 3, 4), None], dtype="date32[pyarrow]").astype(kind)
    assert read_dates(column).days.astype(str).tolist() == ["2021-03-04", "NaT"]


@pytest.mark.parametrize(
    "style", ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y %I:%M %p", "%d-%m-%Y %H.%M", "%a %d/%m/%Y", "%d. %m. %Y"]
)
@given(st.lists(st.datetimes(datetime.datetime(1990, 1, 1), datetime.datetime(2040, 1, 1)), max_size=5))
def test_one_clear_date_settles_the_order_of_day_and_month(style, moments):
    moments = [*moments, datetime.datetime(2021, 3, 25)]
    assert days(*(moment.strftime(style) for moment in moments)) == [str(moment.date()) for moment in moments]


def test_an_ambiguous_day_and_month_is_an_error():
    with pytest.raises(InputError, match="03/04/2021 in the column 'when' could have its day or its month first"):
        days("01/01/2021", "03/04/2021")
    assert days("03/04/2021", "2021-05-06", day_first=True) == ["2021-04-03", "2021-05-06"]
    assert days("03/04/2021", day_first=False) == ["2021-03-04"]
    with pytest.raises(InputError, match="its day or its year first"):
        days("21-03-04", "21-05-28", "22-01-30")
    assert days("21-03-04", "28-05-04") == ["2004-03-21", "2004-05-28"]
    with pytest.raises(InputError, match="mixes two orders"):
        days("25/03/2021", "03/25/2021")
    with pytest.raises(InputError, match="does not have its day first"):
        days("03/25/2021", day_first=True)


@pytest.mark.parametrize("cells", [["red", "green"], [1, 2, 3], ["March 4"], ["10:30"], ["2021-02-30"], [True], [None]])
def test_other_columns_are_refused(cells):
    with pytest.raises(InputError, match=r"not dates with a year|is empty"):
        by_period(pd.Series(cells, name="when"), None, None)


def test_a_few_unreadable_cells_are_left_out_and_counted():
    periods = by_period(pd.Series(["2021-03-04", "2021-04-04"] * 10 + ["unknown", ""], name="when"), "month", None)
    assert periods.members.getnnz(axis=1).tolist() == [10, 10]
    assert periods.notes == ["2 of 22 documents have no readable month in 'when', and are left out."]


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        ([1650, 2021.0], ["1650", "2021"]),
        (["Mar 2021", "2021-04", "05/2021", 202106], ["March 2021", "April 2021", "May 2021", "June 2021"]),
        (["2021 Q1", "Q3 2021", "2021Q4"], ["Q1 2021", "Q3 2021", "Q4 2021"]),
        (["2021-W09", "2021-W10"], ["the week of 1 March 2021", "the week of 8 March 2021"]),
    ],
)
def test_a_period_is_never_finer_than_the_dates(cells, labels):
    column = pd.Series(cells * 30, name="when")
    assert by_period(column, None, None).labels == labels
    with pytest.raises(InputError, match="do not say their day"):
        by_period(column, "day", None)


@pytest.mark.parametrize(
    ("span", "period"),
    [(9, "day"), (200, "week"), (900, "month"), (3000, "quarter"), (9000, "year"), (70000, "decade")],
)
def test_the_period_suits_the_span(span, period):
    dates = np.datetime64("1830-01-01") + np.arange(2000) * span // 2000
    assert by_period(pd.Series(dates.astype(str)), None, None).period == period


@pytest.mark.parametrize(
    ("period", "code"), [("day", "D"), ("week", "W"), ("month", "M"), ("quarter", "Q"), ("year", "Y")]
)
def test_periods_start_where_pandas_starts_them(period, code):
    dates = pd.Series(pd.date_range("1968-12-20", "1971-01-10", freq="5D"))
    periods = by_period(dates, period, None)
    assert list(periods.values[periods.members.toarray().argmax(axis=0)]) == list(
        dates.dt.to_period(code).dt.start_time
    )
