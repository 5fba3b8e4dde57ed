"""Data that would give a wrong forecast as it stands."""

import holidays
import numpy as np
import pandas as pd
import pytest

from forecast_cli.core.notices import code_of
from forecast_cli.core.periods import Frequency
from forecast_cli.data.checks.holidays import places_that_show
from forecast_cli.data.load import load
from forecast_cli.data.spec import DatasetSpec
from tests.data.rows import dated

BUSY = (np.resize([14, 15, 15, 16, 20, 29, 27], 120) * np.random.default_rng(0).normal(1e4, 400, 120)).round()
MONTHS = np.resize([60, 55, 80, 100, 120, 140, 190, 200, 130, 110, 70, 80], 36) + np.arange(36)


@pytest.fixture
def loaded(write):
    def loaded(values, start="2021-01-01", freq="D", **keys):
        return load(DatasetSpec(path=write([["date", "n"], *dated(values, start=start, freq=freq)]), **keys))

    return loaded


@pytest.mark.parametrize(("zeros", "ahead"), [(20, 19), (25, 19), (1, 0)])
def test_zeros_that_reach_past_today_are_blanks(loaded, zeros, ahead):
    start = pd.Timestamp.now().normalize() + pd.Timedelta(days=ahead - zeros - 119)
    data = loaded([*BUSY, *[0] * zeros], start)
    assert list(data.datasets[0].target) == list(BUSY)
    assert "read as blank" in data.notes[0]


def test_zeros_that_stop_at_today_or_have_lasted_are_real_until_yesterday(loaded):
    today = pd.Timestamp.now().normalize()
    for zeros, ahead in ((4, 0), (70, 10)):
        target = (
            loaded([*BUSY, *[0] * zeros], today + pd.Timedelta(days=ahead - zeros - 119)).datasets[0].target
        )
        assert target.index[-1] == today - pd.Timedelta(days=1)


def test_a_value_in_the_future_is_refused_unless_end_hides_it(write, read, refusal):
    today = pd.Timestamp.now().normalize()
    path = write([["date", "n"], *dated(BUSY, start=today - pd.Timedelta(days=100))])
    assert "has not come yet" in refusal(path)
    assert len(read(path, end=str(today.date()))) == 101


@pytest.mark.parametrize(
    ("typed", "factor"),
    [
        (np.r_[BUSY[:100], (BUSY[100:] / 1e4).round()], "10,000 times smaller"),
        (np.r_[BUSY[:100], (BUSY[100:102] / 1e4).round(1)], "10,000 times smaller"),
        (np.r_[BUSY[:100], BUSY[100:105] / 1e4, BUSY[105:]], "10,000 times smaller"),
        (np.r_[BUSY[:100], (BUSY[100:] / 1e3).round()], "1,000 times smaller"),
        (np.r_[BUSY[:100] / 1e4, BUSY[100:]], "10,000 times larger"),
    ],
)
def test_a_change_of_unit_is_refused_with_its_date_and_factor(write, read, refusal, typed, factor):
    path = write([["date", "n"], *dated(typed)])
    message = refusal(path)
    assert factor in message and "`confirmed: 2024-04-10`" in message
    assert list(read(path, confirmed=["2024-04-10", "2024-04-15"]).target) == pytest.approx(typed)


def test_one_gate_in_another_unit_is_refused(write, refusal):
    rows = [*dated(["east"] * 120, BUSY), *dated(["west"] * 120, np.r_[BUSY[:100], BUSY[100:] / 1e4])]
    message = refusal(write([["date", "gate", "n"], *rows]), aggregate="sum")
    assert "from 2024-04-10, west is about 10,000 times smaller" in message


@pytest.mark.parametrize(
    "after",
    [BUSY[100:] // 50, [3, 1, 2, 0, 4] * 4, BUSY[100:] // 2 ** np.arange(20), BUSY[100:] * 12, [0] * 20],
)
def test_a_collapse_or_a_peak_is_no_change_of_unit(loaded, after):
    assert len(loaded([*BUSY[:100], *after]).datasets[0]) == 120


def test_no_real_collapse_is_a_change_of_unit_wherever_it_is_cut(public_data):
    for month in range(2, 8):
        spec = DatasetSpec(
            path=public_data / "japan_from_china/data.xlsx", series="all", end=f"2020-0{month}"
        )
        assert "change_of_unit" not in map(code_of, load(spec).rejected.values())


@pytest.mark.parametrize(("factor", "is_named"), [(10, True), (0.1, True), (3, False)])
def test_a_slip_in_the_last_row_is_named(loaded, factor, is_named):
    values = [*BUSY[:-1], round(BUSY[-1] * factor)]
    assert [f"{values[-1]:,} on 2021-04-30" in warning for warning in loaded(values).warnings] == [
        True
    ] * is_named
    assert not loaded(values, confirmed="2021-04-30").warnings


@pytest.mark.parametrize(
    ("freq", "start", "year"),
    [("MS", "2021-01", "Y"), ("ME", "2021-04", "Y-MAR"), ("D", "2021-01", "Y"), ("QS", "2011-01", "Y")],
)
def test_totals_for_the_year_to_date_are_asked_about_and_undone(write, read, refusal, freq, start, year):
    own = np.resize(MONTHS, 500 if freq == "D" else 36)
    dates = pd.date_range(start, periods=len(own), freq=freq)
    totals = pd.Series(own).groupby(dates.to_period(year)).cumsum()
    path = write([["date", "n"], *dated(totals, start=start, freq=freq)])
    assert "`cumulative: year`" in refusal(path)
    # Nothing shows that a first April opens a financial year.
    assert list(read(path, cumulative="year").target) == list(own[year != "Y" :])
    assert list(read(path, cumulative="none").target) == list(totals)


def test_a_total_for_two_months_gives_neither_a_value(write, read):
    rows = dated(MONTHS.reshape(3, 12).cumsum(axis=1).ravel(), start="2021-01", freq="MS")
    target = read(
        write([["月份", "n"], *(row for row in rows if "-01-01" not in row[0])]), cumulative="year"
    ).target
    assert list(target.dropna()) == list(MONTHS.reshape(3, 12)[:, 2:].ravel())


@pytest.mark.parametrize(
    "values", [MONTHS, range(36), [100 + 40 * (at % 12) * (at % 12 != 5) for at in range(36)]]
)
def test_a_flow_is_no_running_total(loaded, values):
    assert list(loaded(values, freq="MS").datasets[0].target) == list(values)


def peaks(*places):
    dates = pd.date_range("2023-01-01", "2024-12-31")
    values = np.resize(BUSY[:7], len(dates)) * np.random.default_rng(0).lognormal(0, 0.06, len(dates))
    off = [day for place in places for day in holidays.country_holidays(place, years=[2023, 2024])]
    return pd.Series(values * np.where(dates.isin(pd.DatetimeIndex(off)), 2, 1), dates).round()


@pytest.mark.parametrize("places", [(), ("CN",), ("DE",), ("US",), ("JP",), ("CN", "HK")])
def test_the_holidays_in_a_series_tell_its_places(places):
    assert sorted(places_that_show([peaks(*places)], Frequency.DAILY)) == list(places)


@pytest.mark.parametrize(
    ("given", "is_told"),
    [(..., True), (["US"], True), (["HK"], True), (["CN"], False), ([], False), ("none", False)],
)
def test_holiday_peaks_that_the_config_lacks_get_a_warning(loaded, given, is_told):
    warnings = loaded(peaks("CN"), "2023-01-01", **({} if given is ... else {"holidays": given})).warnings
    assert ["holidays of CN, which the config lacks" in warning for warning in warnings] == [True] * is_told
