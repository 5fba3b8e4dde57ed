"""The frequency that a file's dates have."""

import pandas as pd
import pytest


def timed(freq, periods, start="2024-01-01"):
    return [["time", "n"], *([str(at), 1] for at in pd.date_range(start, periods=periods, freq=freq))]


@pytest.mark.parametrize("minutes", [1, 5, 15, 30])
def test_rows_of_minutes_are_read_as_such_and_summed_on_request(write, read, minutes):
    path = write(timed(f"{minutes}min", 180 // minutes))
    assert str(read(path).frequency) == f"{minutes}min" and len(read(path)) == 180 // minutes
    assert list(read(path, frequency="hourly").target) == [60 // minutes] * 3


def test_aggregate_makes_hours_unless_the_frequency_is_finer(write, read):
    rows = timed("15min", 12)[1:]
    path = write([["time", "n", "gate"], *([*row, gate] for row in rows for gate in "AB")])
    assert list(read(path, aggregate="sum").target) == [8] * 3
    assert list(read(path, aggregate="sum", frequency="15min").target) == [2] * 12
    assert list(read(write(timed("15min", 12)), aggregate="mean", frequency="hourly").target) == [1] * 3


def test_minutes_are_not_summed_into_periods_that_they_do_not_fill(write, refusal):
    assert "is 10min, and cannot be made 15min" in refusal(write(timed("10min", 18)), frequency="15min")


def test_irregular_times_need_aggregate(write, read, refusal):
    path = write(timed("7min", 60))
    assert "`aggregate`" in refusal(path)
    assert read(path, aggregate="sum").target.sum() == 60


@pytest.mark.parametrize("spelling", ["{}", "{}年", "{}-01-01", "{}-12-31"])
@pytest.mark.parametrize("across", [False, True])
def test_years(write, read, spelling, across):
    rows = [["year", "n"], *([spelling.format(year), year - 1500] for year in range(2010, 2020))]
    found = read(write(list(zip(*rows, strict=True)) if across else rows))
    assert str(found.frequency) == "yearly"
    assert dict(zip(found.target.index.year, found.target, strict=True))[2019] == 519
