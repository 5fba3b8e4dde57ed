"""An origin knows the calendar as it stood then. Scores and tables go by how it turned out."""

import numpy as np
import pandas as pd
import pytest

import forecast_cli as fc
from forecast_cli.data.calendar.calendar import Calendar
from forecast_cli.data.calendar.coverage import WHOLE_YEARS
from tests.calendar.tables import days_with
from tests.running import park
from tests.samples import dataset_of


def known_at(origin, sources, horizon=200, frequency="daily"):
    start = pd.Timestamp(origin).normalize() - pd.offsets.MonthBegin(2)
    calendar = Calendar.from_sources([str(source) for source in sources])
    dataset = dataset_of(np.ones(2000), frequency=frequency, start=start, calendar=calendar)
    snapshot = dataset.as_of(dataset.target.index.get_loc(pd.Timestamp(origin)), horizon)
    return pd.DataFrame(snapshot.calendar, snapshot.dates)


@pytest.mark.parametrize(
    ("announced", "span", "before", "after"),
    [
        ("2015-05-13", ("2015-09-02", "2015-09-07"), "...xx.", ".xxx.."),
        ("2019-03-22", ("2019-04-27", "2019-05-06"), "xx..x..xx.", "x...xxxx.."),
        ("2020-01-27", ("2020-01-30", "2020-02-03"), "x..x.", "xxxx."),
    ],
)
def test_chinas_late_notices_count_from_their_day(announced, span, before, after):
    for origin, days_off in ((pd.Timestamp(announced) - pd.Timedelta(days=1), before), (announced, after)):
        days = known_at(origin, ["CN"]).loc[slice(*span)]
        assert "".join(np.where(days["day_off"], "x", ".")) == days_off


def test_a_source_markets_late_notice_is_hidden_too():
    assert known_at("2019-03-21", ["HK", "CN"]).loc["2019-05-02", "holiday_break@CN"] == 0
    assert known_at("2019-03-22", ["HK", "CN"]).loc["2019-05-02", "holiday_break@CN"] == 1


@pytest.fixture
def own(tmp_path):
    rows = [
        "日期,类型,公布日期",
        "2023-05-23,关闭,2023-05-22",
        "2023-05-25,工作日,2023-05-10",
        "2023-05-25,节假日,",
    ]
    (tmp_path / "own.csv").write_text("\n".join(rows), encoding="utf-8")
    return tmp_path / "own.csv"


def test_a_row_is_hidden_until_it_is_announced_and_then_overrules_the_earlier(own):
    early, middle, late = (known_at(f"2023-05-{day}", [own]) for day in (9, 21, 22))
    assert [days_with(days, "public_holiday") for days in (early, middle, late)] == [["05-25"], [], []]
    assert [days_with(days, "closed") for days in (early, middle, late)] == [[], [], ["05-23"]]


@pytest.mark.parametrize(
    ("frequency", "last_without", "first_with"),
    [("hourly", "2023-05-22 22:00", "2023-05-22 23:00"), ("monthly", "2023-04-01", "2023-05-01")],
)
def test_a_notice_is_known_once_its_day_has_ended(own, frequency, last_without, first_with):
    assert not known_at(last_without, [own], 30, frequency)["closed"].any()
    assert known_at(first_with, [own], 30, frequency)["closed"].any()


def test_a_backtest_misses_a_late_closure_and_a_prediction_made_today_does_not(own):
    config = {
        "model": "calendar",
        "intervals": False,
        "dataset": {"target": "visitors", "holidays": str(own)},
    }
    table = park(143)  # Through 24 May.
    run = fc.run(config | {"split": {"test": 4, "horizon": 2, "step": 1}}, table).forecasts
    closure = run[(run["model"] == "calendar") & (run["date"] == "2023-05-23")].set_index("step")["forecast"]
    assert closure[1] == 0 < closure[2]
    assert list(fc.predict(config, table[:140], horizon=2).forecasts["forecast"] > 0) == [True, False]


def test_tables_name_each_day_and_totals_go_by_the_break(tmp_path):
    config = {"model": "naive", "intervals": False, "dataset": {"target": "visitors", "holidays": "GB"}}
    result = fc.predict(config, park(60, "2026-10-25"), horizon=6, output=tmp_path / "next.csv")
    names = ["", "Christmas Day", "Boxing Day", "Christmas Day", "Boxing Day", ""]
    assert list(pd.read_csv(tmp_path / "next.csv")["holiday"].fillna("")) == names
    assert list(result.tables["data"]["holiday"][-6:]) == names
    assert result.tables["breaks"][["holiday", "periods"]].to_numpy().tolist() == [["Christmas Day", 4]]


@pytest.mark.parametrize(
    ("place", "start", "years"), [("DE", "1990-12-01", "1990"), ("TW", "2023-11-01", "2024")]
)
def test_a_prediction_warns_of_years_without_holidays(place, start, years, monkeypatch):
    monkeypatch.setitem(WHOLE_YEARS, "TW", range(1998, 2024))
    config = {"model": "naive", "intervals": False, "dataset": {"target": "visitors", "holidays": place}}
    warnings = fc.predict(config, park(60, start), horizon=6).warnings
    assert sum(f"holidays of {place} for {years}," in line for line in warnings) == 1
