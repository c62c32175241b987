import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from octis_atm import _text
from octis_atm.formats import csv_writing


def written(table):
    csv_writing.write_csv(table, file := io.BytesIO())
    return file.getvalue().decode()


@given(st.lists(st.floats(allow_nan=False), min_size=1))
def test_a_number_reads_back_the_same(numbers):
    (row,) = _text.number_rows(np.array([numbers]), ",")
    assert list(map(float, row.split(","))) == numbers


def test_each_kind_of_cell():
    table = pd.DataFrame(
        {
            "=text": ['say "no",\nplease', None],
            "double": [100000.0, np.nan],
            "single": np.array([0.1, -1e-7], np.float32),
            "longest": [-2.2250738585072014e-308, -0.00012345678901234567],
            "whole": pd.array([2**62 + 1, None], "Int64"),
            "nullable": pd.array([0.5, None], "Float64"),
            "flag": [True, False],
            "day": pd.to_datetime(["2020-01-02", None]),
            "kind": pd.Categorical(["-a", None]),
            "labels": [["x", "y"], []],
        }
    ).set_axis([7, 7])
    assert written(table) == (
        '"\'=text","double","single","longest","whole","nullable","flag","day","kind","labels"\n'
        '"say ""no"",\nplease",100000,0.1,-2.2250738585072014e-308,4611686018427387905,0.5,true,'
        '"2020-01-02 00:00:00","\'-a","x; y"\n'
        ',,-1e-07,-0.00012345678901234567,,,false,,,""\n'
    )


@pytest.mark.parametrize("size", [0, 1, 1003])
def test_rows_keep_their_order_across_pieces(size, monkeypatch):
    monkeypatch.setattr(csv_writing, "_CELLS_AT_ONCE", 200)
    columns = {"row": np.arange(size), "half": np.arange(size) / 2}
    rows = list(csv.reader(io.StringIO(written(columns))))
    assert rows == [["row", "half"], *([str(row), f"{row / 2:g}"] for row in range(size))]
