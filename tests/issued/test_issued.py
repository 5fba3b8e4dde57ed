from dataclasses import replace

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from forecast_cli.core.issued import Issued
from forecast_cli.core.periods import Frequency
from forecast_cli.data.dataset import Dataset

entries = st.dictionaries(st.tuples(st.integers(0, 14), st.integers(-5, 14)), st.integers(0, 99), max_size=40)


def issued_of(found, ahead=0):
    pairs = np.array(sorted(found), np.int64).reshape(-1, 2)
    values = np.array([found[pair] for pair in sorted(found)], float)[:, None]
    return Issued(("booked",), pairs[:, 0].copy(), pairs[:, 1].copy(), values, ahead=ahead)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(entries, st.integers(-6, 15))
def test_a_lookup_gives_the_newest_issue_by_then(found, as_of):
    issued, rows = issued_of(found), np.arange(-1, 16)
    newest = [max((at for own, at in found if own == row and at <= as_of), default=np.nan) for row in rows]
    values = [found.get(pair, np.nan) for pair in zip(rows, newest, strict=True)]
    np.testing.assert_array_equal(issued.at(rows, as_of)[:, 0], values)
    np.testing.assert_array_equal(issued.leads(rows, as_of), rows - newest)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(entries, st.integers(0, 9), st.integers(0, 2))
def test_a_snapshot_holds_what_was_issued_by_its_origin_and_no_more(found, origin, ahead):
    target = pd.Series(1.0, pd.date_range("2024-01-01", periods=10))
    empty = pd.DataFrame(index=target.index)
    dataset = Dataset(Frequency.DAILY, target, empty, empty)
    dataset = replace(dataset, bookings=issued_of(found, ahead), forecasts=issued_of(found, ahead))
    expected = sorted((row, at) for row, at in found if at <= origin + ahead and row <= origin + 3)
    for snapshot in dataset.as_of(origin, 3), dataset.as_of(9, 3).rewind(origin):
        for held in snapshot.bookings, snapshot.forecasts:
            assert list(zip(held.rows, held.issued, strict=True)) == expected
            assert held.values.base is None
