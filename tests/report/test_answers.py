import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import forecast_cli as fc
from forecast_cli.core.forecaster import assumptions
from forecast_cli.core.text import speaking
from forecast_cli.report.rounding import run_as_shown
from forecast_cli.report.terminal import show
from forecast_cli.report.topics import period_tables, prediction
from forecast_cli.report.topics.answer import answer
from forecast_cli.report.topics.caveats import last_value_error
from tests.running import backtest, park
from tests.samples import dataset_of, weekly_pattern


def predicted(table, dataset=None, model="seasonal_naive", **options):
    return fc.predict({"dataset": dataset or {"target": "visitors"}, "model": model}, table, **options)


def said(result):
    return " ".join(answer(run_as_shown(result.results)))


def test_an_average_is_a_mean_even_where_most_days_are_zero():
    groups = 33.0 * (np.random.default_rng(0).random(700) < 0.15)
    groups[-1] = 0
    result = predicted(park(700).assign(visitors=groups), model="naive", horizon=14)
    average = float(re.search(r"([\d.]+) a day", said(result))[1])
    assert result.forecasts["forecast"].max() == 0
    assert average == pytest.approx(result.forecasts["mean"].mean(), abs=0.06)
    assert average > 1


@pytest.mark.parametrize(("until", "days"), [("2025-10-20", 7), ("2025-10-03", 3)])
def test_a_break_stands_beside_last_years_per_day(until, days):
    table = park(630, "2024-01-01")
    result = predicted(table, {"target": "visitors", "holidays": "CN"}, until=until)
    (row,) = result.tables["breaks"].itertuples()
    before = table.set_index("date")["visitors"]["2024-10-01":][:days]
    assert (row.periods, row.last_year_periods) == (8 if days == 7 else 3, days)
    assert row.last_year == pytest.approx(before.sum())
    assert row.change == pytest.approx(row.forecast / row.periods / before.mean() - 1)
    assert ("(8 days against 7)" in said(result)) == (days == 7)


@pytest.mark.parametrize(("horizon", "first"), [(31, "2024-05-01"), (7, "2024-05-02")])
def test_a_month_meets_last_years_dates_and_a_week_its_weekdays(horizon, first):
    table = park(486, "2024-01-01")
    result = predicted(table, horizon=horizon)
    before = table.set_index("date")["visitors"][first:][:horizon].sum()
    assert result.tables["totals"]["last_year"].item() == pytest.approx(before)
    assert f"{abs(result.forecasts['forecast'].sum() / before - 1):.1%} on last year" in said(result)
    table.loc[table["date"].between("2024-05-04", "2024-05-07"), "visitors"] = np.nan
    assert "on last year" not in said(predicted(table, horizon=horizon))


def test_a_holiday_that_has_moved_is_named_beside_the_change():
    result = predicted(park(486, "2024-01-01"), {"target": "visitors", "holidays": "CN"}, until="2025-05")
    assert "Days of holiday: 6, against 5 last year." in said(result)  # Dragon Boat began on 2025-05-31.


def test_assumptions_come_first_and_the_pieces_closures_and_risk_are_shown(own_registry, tmp_path, capsys):
    @dataclass
    class Flat(fc.Fitted):
        def predict(self, snapshot):
            return np.array([150.0, 170, 140])

        def explanation(self, snapshot):
            return {"level": np.full(3, 150.0), "weekday": np.array([0.0, 20, -10]), "event": np.zeros(3)}

        def details(self):
            return assumptions("The gate stays shut.")

    @fc.register
    class Told(fc.Model):
        type: str = "told"

        def learn(self, snapshot, rng):
            return Flat()

    (tmp_path / "days.csv").write_text("date,name,kind\n2023-05-24,Works,closed\n")
    dataset = {"target": "visitors", "holidays": str(tmp_path / "days.csv")}
    result = predicted(park(), dataset, "told", horizon=3, above=160, out=tmp_path)
    show(result.results, Path())
    for text in (capsys.readouterr().out, (result.folder / "report.html").read_text(encoding="utf-8")):
        assert text.index("The gate stays shut.") < text.index("170.0")
        assert "closed: Works" in text
        assert f"at least one day is {result.tables['totals']['chance_above'].item():.0%}" in text
    pieces = prediction.why(run_as_shown(result.results)).cut(2).frame
    assert pieces.to_numpy().tolist() == [
        ["2023-05-22", "150.0", "", "150.0"],
        ["2023-05-23", "150.0", "+20.0", "170.0"],
    ]


def test_a_backtest_leads_with_the_total_and_a_tiny_series_counts_for_little():
    table = park()[["date", "visitors"]].assign(tiny=np.random.default_rng(0).lognormal(-3, 2, 140))
    config = {"dataset": {"series": "all", "total": True}, "model": "naive", "intervals": False}
    result = fc.run(config | {"split": {"test": 28}}, table)
    run = run_as_shown(result.results)
    rows = result.forecasts[result.forecasts["model"] == run.ranked[0]].query("series != 'total'")
    share = (rows["actual"] - rows["forecast"]).abs().sum() / rows["actual"].sum()
    assert "sum of all series" in answer(run)[1]
    assert f"its 2 parts were missed by {share:.1%}" in answer(run)[2]
    assert share < 0.2 < run.judged["mape"].min()
    only_naive = run_as_shown(result.results).judged["mase"]["naive"]
    assert last_value_error(run) == pytest.approx(only_naive)


def test_a_test_span_inside_a_collapse_is_called_so_and_wins_nothing():
    months = np.r_[1000 + 300 * np.sin(np.arange(96) * np.pi / 6), np.linspace(10, 12, 30)]
    results = backtest(
        dataset_of(months, frequency="monthly"),
        model={"type": "seasonal_naive", "season": 3, "name": "mine"},
        split={"test": 24},
    )
    first, second, *rest = answer(run_as_shown(results))
    assert first.startswith("No model beats the last value")
    assert second.startswith("The test span is unlike the rest")
    assert not any("margin" in sentence for sentence in rest)


def test_a_low_season_is_no_collapse():
    year = np.r_[np.full(304, 10.0), np.ones(60)]
    results = backtest(dataset_of(weekly_pattern(3 * 364) * np.tile(year, 3)), split={"test": 40})
    assert not any("unlike" in sentence for sentence in answer(run_as_shown(results)))


def test_months_that_a_total_for_the_year_to_date_hides_are_not_last_years_zeros():
    months = pd.date_range("2020-01-01", "2023-12-01", freq="MS")
    frame = pd.DataFrame({"month": months, "n": 100 * months.month})[months.month > 1]
    config = {"dataset": {"cumulative": "year"}, "model": "naive", "intervals": False}
    assert pd.isna(fc.predict(config, frame, horizon=3).tables["totals"]["last_year"].item())


def test_a_lone_period_is_compared_by_the_figure_that_is_shown():
    noise = np.random.default_rng(3).lognormal(0, 0.2, 60)
    years = pd.Series(120_000 * noise, pd.date_range("1960", periods=60, freq="YS"), name="visitors").round()
    result = predicted(years, model="theta", horizon=1)
    (row,) = result.forecasts.itertuples()
    assert abs(row.mean / row.forecast - 1) > 0.003
    assert f"forecast to total {row.forecast:,.0f}" in said(result)
    assert f"{abs(row.forecast / years.iloc[-1] - 1):.1%} on last year" in said(result)
    assert period_tables.horizon(run_as_shown(result.results)).frame["total"][0] == f"{row.forecast:,.0f}"


@pytest.mark.parametrize(("place", "name"), [("HK", "农历年初一"), ("US", "元旦")])
def test_a_chinese_report_names_holidays_in_simplified_chinese(place, name):
    result = predicted(park(360), {"target": "visitors", "holidays": place}, until="2024-02-20")
    with speaking("zh"):
        assert name in list(period_tables.breaks(run_as_shown(result.results)).frame["节假日"])


def test_one_amount_has_one_figure_and_is_said_once():
    config = {"dataset": {"target": "visitors", "holidays": "CN"}, "model": "seasonal_naive"}
    result = fc.predict(config, park(129).query("date < '2023-04-29'"), by="week", until="2023-04-29")
    assert sum("is forecast to total" in line for line in answer(run_as_shown(result.results))) == 2
    result = fc.predict(config, park(129).query("date < '2023-04-24'"), by="week")
    assert (
        sum("2023-04-24 to 2023-04-30, visitors is" in line for line in answer(run_as_shown(result.results)))
        == 1
    )
    result = fc.predict(config, park(129).query("date < '2023-04-24'"), until="2023-04-29")
    ends = ["lower_80", "upper_95"]
    assert list(result.tables["breaks"][ends].iloc[0]) == pytest.approx(list(result.forecasts[ends].iloc[-1]))


def test_a_network_s_misses_are_shares_of_the_flows_that_were_missed():
    days = pd.date_range("2024-01-01", periods=70)
    flows = np.random.default_rng(0).normal(1000, 30, (70, 8)) * np.where(days.day_of_week, 1, 0.01)[:, None]
    config = {"dataset": {"series": "all"}, "model": "seasonal_naive"}
    result = fc.predict(config, pd.DataFrame(flows, days, list("abcdefgh")), horizon=1)
    (line,) = (line for line in answer(run_as_shown(result.results)) if "largest misses" in line)
    assert all(2 <= int(share) <= 5 for share in re.findall(r"(\d+)%", line))
