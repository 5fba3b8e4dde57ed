from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forecast_cli.core.errors import InputError
from forecast_cli.data.calendar.calendar import Calendar
from tests.samples import assert_same_snapshot, dataset_of

ROWS = np.arange(40.0)


def dataset(frequency="daily"):
    target, gappy = ROWS.copy(), ROWS + 100
    target[[3, 17, 18]], gappy[[0, 9, 10]] = np.nan, np.nan
    return dataset_of(
        target,
        search={"late": gappy, "early": ROWS + 200},
        known={"price": gappy + 200},
        frequency=frequency,
        ahead={"early": 2},
        calendar=Calendar(("CN",)),
    )


def test_a_snapshot_ends_where_each_column_is_published():
    snapshot = dataset().as_of(20, 5)
    assert snapshot.target[-1] == 20
    np.testing.assert_array_equal(snapshot.search[20:], [[120, 220], [np.nan, 221], [np.nan, 222]])
    assert snapshot.known[-1, 0] == 325
    assert snapshot.dates[-1] == pd.Timestamp("2021-01-29")
    assert {len(days) for days in snapshot.calendar.values()} == {26}


def test_a_snapshot_holds_sealed_copies():
    snapshot = dataset().as_of(20, 5)
    for each in snapshot, snapshot.rewind(10):
        for values in each.target, each.observed, each.search, each.known, *each.calendar.values():
            assert values.base is None
            assert not values.flags.writeable


def test_gaps_are_filled_from_the_past_alone():
    daily, monthly = dataset().as_of(20, 1), dataset("monthly").as_of(20, 1)
    assert list(daily.target[[3, 17, 18]]) == [2, 10, 11]
    assert list(monthly.target[[3, 17, 18]]) == [2, 16, 16]
    assert list(np.flatnonzero(~daily.observed)) == [3, 17, 18]
    np.testing.assert_array_equal(daily.search[[0, 9, 10], 0], [np.nan, 108, 108])
    assert list(daily.known[[0, 9, 10], 0]) == [301, 308, 308]


@given(st.integers(1, 30), st.sampled_from(["hourly", "daily", "weekly", "monthly", "quarterly"]))
def test_rewinding_gives_what_was_known_then(origin, frequency):
    whole = dataset(frequency)
    assert_same_snapshot(whole.as_of(30, 3).rewind(origin), whole.as_of(origin, 3))


def test_a_snapshot_cannot_be_advanced():
    with pytest.raises(ValueError, match="cannot be moved"):
        dataset().as_of(20, 5).rewind(21)


@pytest.mark.parametrize("frequency", ["hourly", "daily", "weekly", "monthly", "quarterly"])
def test_dates_run_on_past_the_data(frequency):
    whole = dataset(frequency)
    index = whole.target.index
    assert whole.dates(45).equals(pd.date_range(index[0], periods=45, freq=index.freq))


def test_a_known_column_that_stops_early_is_named():
    with pytest.raises(InputError, match="price has no value from 2021-02-13 to 2021-02-14"):
        dataset().as_of(39, 2)


@pytest.mark.parametrize("step", ["MS", "ME", "QS-FEB", "QE", "YE", "W-WED", "D", "15min"])
def test_dates_go_on_past_the_data_and_are_made_once_for_all_series(step):
    expected = pd.date_range("2020-01-31", periods=200, freq=step, unit="us")
    one, other = (replace(dataset(), target=pd.Series(ROWS, expected[:40])) for _series in range(2))
    for rows in (1, 40, 41, 63, 64, 65, 200):
        pd.testing.assert_index_equal(one.dates(rows), expected[:rows])
    assert np.shares_memory(one.dates(52).asi8, other.dates(50).asi8)
