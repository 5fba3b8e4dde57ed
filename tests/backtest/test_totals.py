"""A network's total, and the chance of passing a limit. The data is made up."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import forecast_cli as fc
from forecast_cli.backtest import job, totals
from forecast_cli.config.load import load_config
from forecast_cli.core.notices import code_of
from forecast_cli.data.calendar.calendar import Calendar
from forecast_cli.data.dataset import Dataset
from tests.running import Project, forecast

DAYS = pd.date_range("2022-01-03", periods=700)
CONFIG = {"dataset": {"series": "all", "total": True}, "model": "elm", "split": {"test": 210, "horizon": 3}}


def network(shared=1.0):
    rng = np.random.default_rng(0)
    common, weekend = rng.normal(0, 10, len(DAYS)), DAYS.day_of_week >= 5
    noises = {name: shared * common + (1 - shared) * rng.normal(0, 10, len(DAYS)) for name in "abc"}
    return pd.DataFrame({name: 200 + 50 * weekend + noise for name, noise in noises.items()}, DAYS)


def gaps(rows, column):
    table = rows.pivot_table(column, ["model", "origin", "date"], "series")
    return table.pop("total") - table.sum(axis=1)


@pytest.mark.parametrize("shared", [0.0, 1.0])
def test_the_parts_add_up_to_a_total_whose_range_covers(shared):
    result = fc.run(CONFIG, network(shared))
    for column in ("actual", "forecast", "mean"):
        np.testing.assert_allclose(gaps(result.forecasts, column), 0, atol=1e-8)
    scores = result.metrics.query("model == 'elm' and part == 'test'").set_index("series")
    assert 0.72 < scores.loc["total", "coverage_80"] < 0.88
    assert scores.loc["(all)", "mae"] == pytest.approx(scores.loc[["a", "b", "c"], "mae"].mean())


def test_parts_that_open_retire_or_miss_a_day():
    frame = network().assign(a=lambda t: t["a"][:600], b=lambda t: t["b"][550:])
    frame.loc[DAYS[300], "c"] = np.nan
    result = fc.run(CONFIG | {"model": "naive"}, frame)
    total = result.tables["data"].query("series == 'total'").set_index("date")["actual"]
    assert list(np.flatnonzero(total.isna())) == [300, *range(600, 621)]
    assert total.dropna().equals(frame.sum(axis=1)[total.notna().to_numpy()].rename("actual"))
    np.testing.assert_allclose(gaps(result.forecasts, "forecast"), 0, atol=1e-8)


def gates(**more):
    """Three gates over 200 days, and any others, each as its level and its first day."""
    rng, days = np.random.default_rng(0), pd.date_range("2024-01-01", periods=200, name="date")
    week = np.array([0.8, 0.8, 0.85, 0.9, 1, 1.4, 1.25])[days.day_of_week]
    levels = {"north": (3000, None), "south": (2000, None), "east": (1000, None)} | more
    columns = {
        name: pd.Series(level * week * rng.normal(1, 0.04, 200), days)[first:].round()
        for name, (level, first) in levels.items()
    }
    return pd.DataFrame(columns)


def config(model, test=14, **dataset):
    return {"dataset": CONFIG["dataset"] | dataset, "model": model, "split": {"test": test, "horizon": 7}}


def issued(result, query):
    rows = result.forecasts.astype({"origin": str, "date": str}).query(query)
    assert len(rows)
    return rows.drop(columns="actual").reset_index(drop=True)


@pytest.mark.parametrize("model", ["calendar", "elm"])
def test_a_closure_moves_nothing_before_it_is_announced(tmp_path, model):
    path, heading = tmp_path / "days.csv", "date,name,kind,series,announced\n2024-02-01,Feast,holiday,,\n"
    path.write_text(heading)
    before = fc.run(config(model, holidays=str(path)) | {"split": {"test": 14, "horizon": 3}}, gates())
    path.write_text(heading + "2024-07-16,Works,closed,east,2024-07-12\n")
    after = fc.run(config(model, holidays=str(path)) | {"split": {"test": 14, "horizon": 3}}, gates())
    early, closed = (
        "origin < '2024-07-12'",
        f"date == '2024-07-16' and series == 'total' and model == '{model}'",
    )
    pd.testing.assert_frame_equal(issued(before, early), issued(after, early), check_exact=True)
    if model == "calendar":
        assert issued(before, closed)["forecast"].item() - issued(after, closed)["forecast"].item() > 600


def test_a_part_that_is_not_yet_open_moves_nothing():
    before, after = (
        fc.run(config("calendar", 42), each) for each in (gates(), gates(west=(800, "2024-06-15")))
    )
    early = "origin < '2024-06-15'"
    pd.testing.assert_frame_equal(issued(before, early), issued(after, early), check_exact=True)
    pd.testing.assert_frame_equal(*(issued(each, "series == 'north'") for each in (before, after)))
    assert issued(after, "series == 'total'")["upper_95"].notna().all()


@pytest.mark.parametrize("opens", ["2024-07-01", "2024-07-04"])
def test_a_new_part_counts_in_the_total_and_is_not_given_to_the_others(opens):
    frame = gates(west=(4000, opens))
    last = frame.loc["2024-07-04"].to_dict()
    for result in (fc.run(config("naive"), frame), fc.predict(config("naive"), frame[:"2024-07-04"])):
        rows = issued(result, "origin == '2024-07-04' and model == 'naive' and step == 1")
        assert dict(zip(rows["series"], rows["forecast"], strict=True)) == last | {
            "total": sum(last.values())
        }
        assert not result.failures


@pytest.mark.parametrize("silent", [3, 9, 21, 30])
def test_a_part_that_is_late_or_has_ended_changes_no_other(silent):
    frame = gates()
    whole = fc.predict(config("calendar"), frame)
    frame.iloc[-silent:, 0] = np.nan
    result = fc.predict(config("calendar"), frame)
    pd.testing.assert_frame_equal(*(issued(each, "series in ['south', 'east']") for each in (whole, result)))
    np.testing.assert_allclose(gaps(result.forecasts, "forecast"), 0, atol=1e-8)
    totals = [issued(each, "series == 'total'")["forecast"] for each in (whole, result)]
    if silent <= 21:
        np.testing.assert_allclose(*totals, rtol=0.04)
    assert ("north" in set(result.forecasts["series"])) == (silent <= 21)
    codes = {code_of(line) for line in result.manifest.warnings if "north (" in line}
    assert codes == {3: set(), 30: {"total_lacks_part"}}.get(silent, {"part_is_late"})


def test_a_part_that_will_end_is_forecast_until_it_is_known_to_have():
    frame = gates()
    whole = fc.run(config("naive"), frame)
    frame.iloc[-14:, 0] = np.nan
    first = "origin == '2024-07-04'"
    pd.testing.assert_frame_equal(issued(whole, first), issued(fc.run(config("naive"), frame), first))


def test_a_total_fails_with_an_old_part_but_not_with_a_new_one():
    model = {"type": "seasonal_naive", "name": "monthly", "season": 28}
    result = fc.predict(config(model), gates(west=(800, "2024-07-05")))
    assert [failure.series for failure in result.failures] == ["west"]
    assert gaps(result.forecasts, "forecast").mean() == pytest.approx(800, rel=0.05)
    assert "part_without_model" in [each["code"] for each in result.notices]

    frame = gates()
    frame.iloc[-20:, 0] = np.nan
    frame.index = pd.date_range(end=pd.Timestamp.now().normalize(), periods=200)
    failures = fc.predict(config("naive"), frame, max_age=3).failures
    assert [failure.series for failure in failures] == ["north", "total"]


def test_the_pieces_of_a_total_are_the_sums_of_its_parts():
    pieces = fc.predict(config("calendar"), gates()).tables["explain"]
    table = pieces.pivot_table("change", ["date", "effect"], "series")
    np.testing.assert_allclose(table.pop("total"), table.sum(axis=1), atol=1e-8)


def knows_of_later_notices(monkeypatch):
    add_up = totals._Grid

    def leaky(hierarchy, fitted, scored):
        grid = add_up(hierarchy, fitted, scored)
        grid.forecast[:, -1] *= 1 if len({part.calendar for part in hierarchy.parts}) == 1 else 0.99
        return grid

    monkeypatch.setattr(totals, "_Grid", leaky)


def knows_of_later_parts(monkeypatch):
    add_up = totals._Grid

    def leaky(hierarchy, fitted, scored):
        grid = add_up(hierarchy, fitted, scored)
        grid.quantiles[:, -1] += len(hierarchy.parts)
        return grid

    monkeypatch.setattr(totals, "_Grid", leaky)


def knows_which_parts_will_end(monkeypatch):
    plan = job.backtest_plan
    monkeypatch.setattr(job, "backtest_plan", lambda part, *rest: plan(replace(part, is_part=False), *rest))


def widens_ranges_for_later_holidays(monkeypatch):
    def leaky(dataset, origins, horizon):
        return (
            dataset.calendar_columns(len(dataset))["holiday"][origins[:, None] + 1 + np.arange(horizon)] != ""
        )

    monkeypatch.setattr(Dataset, "holidays_after", leaky)


def hears_every_notice_at_once(monkeypatch):
    monkeypatch.setattr(Calendar, "as_of", lambda calendar, origin, frequency: calendar)


@pytest.mark.parametrize(
    "leak",
    [
        None,
        knows_of_later_notices,
        knows_of_later_parts,
        knows_which_parts_will_end,
        widens_ranges_for_later_holidays,
        hears_every_notice_at_once,
    ],
)
def test_the_audit_passes_a_network_and_catches_each_leak(tmp_path, monkeypatch, leak):
    dataset = {"target": None, "series": "all", "total": True, "holidays": "US"}
    split = {"test": 10, "horizon": 5}
    project = Project(tmp_path).write(gates()[:90].reset_index(), dataset, model="elm", split=split)
    if leak:
        leak(monkeypatch)
    ended = forecast("audit", project.config, "--origins", 1)
    assert (ended.status, "elm uses the future" in ended.err) == ((1, True) if leak else (0, False))


def stations():
    """Two lines, crossed with two kinds of ticket. Line 3 has a single series."""
    keys = [("L1", "card"), ("L1", "cash"), ("L2", "card"), ("L2", "cash"), ("L3", "pass")]
    table = gates(west=(800, None), far=(300, None))
    table.columns = pd.MultiIndex.from_tuples(keys, names=["line", "ticket"])
    return table.stack([0, 1]).dropna().rename("rides").reset_index()


def test_each_label_that_groups_several_series_is_a_subtotal():
    rows = stations()
    own_total = rows[rows["line"] == "L1"].groupby("date", as_index=False)["rides"].sum()
    rows = pd.concat([rows, own_total.assign(line="L1", ticket="Total")])
    result = fc.run(config("naive", series=["line", "ticket"]), rows)
    table = issued(result, "model == 'naive'").pivot(index="date", columns="series", values="forecast")
    parts = table.filter(like=" / ")
    assert set(table) - set(parts) == {"total", "L1", "L2", "card", "cash"} and parts.shape[1] == 5
    for name in set(table) - set(parts):
        np.testing.assert_allclose(
            table[name], parts.filter(like=name.removeprefix("total") or "/").sum(axis=1)
        )
    errors = result.metrics.query("model == 'naive' and part == 'test'").set_index("series")["mae"]
    assert errors["(all)"] == pytest.approx(errors[parts.columns].mean())


def test_init_takes_several_columns_of_labels(tmp_path):
    stations().to_csv(path := tmp_path / "rides.csv", index=False)
    written = tmp_path / "forecast.yaml"
    assert forecast("init", path, "--series", "line", "--series", "ticket", "--output", written).status == 0
    dataset = load_config(written).dataset
    assert (dataset.series, dataset.total) == (["line", "ticket"], True)


def test_a_rate_is_averaged_over_time_and_never_added_up():
    rates = (gates()[["north", "south"]] / 60).add_suffix(" occupancy %")
    with pytest.raises(fc.InputError, match="rates do not add up"):
        fc.predict(config("naive"), rates)
    assert not fc.predict(config("naive", rate=False), rates).failures

    one = rates.iloc[:, :1]
    totals = fc.predict(config("naive", series=None, total=False), one).tables["totals"]
    assert totals["forecast"].item() == pytest.approx(one.iloc[-1].item())
    monthly = config("naive", series=None, total=False, frequency="monthly")
    assert fc.predict(monthly, one, horizon=1).forecasts["forecast"].item() == pytest.approx(
        one.loc["2024-06"].mean().item()
    )


def test_a_brief_site_changes_nothing_for_a_steady_one():
    months = pd.date_range("2020-01-01", periods=48, freq="MS", name="date")
    museum = pd.Series(np.random.default_rng(0).normal(800, 30, 48).round(), months)
    frame = pd.DataFrame({"museum": museum, "pop-up": museum[40:44] * 0.6})
    both = fc.predict(config("calendar"), frame, horizon=2)
    alone = fc.predict(config("calendar", series=None, total=False), frame[["museum"]], horizon=2)
    for series in ("museum", "total"):
        np.testing.assert_allclose(
            issued(both, f"series == '{series}'")["forecast"], alone.forecasts["forecast"]
        )


def test_a_total_needs_two_parts():
    with pytest.raises(fc.InputError, match="two or more"):
        fc.run(CONFIG | {"dataset": {"series": ["a"], "total": True}}, network())


def test_a_column_of_totals_is_not_counted_twice():
    frame = network(0).assign(total=lambda parts: parts.sum(axis=1))
    data = fc.run(CONFIG | {"model": "naive"}, frame).tables["data"]
    np.testing.assert_allclose(data.query("series == 'total'")["actual"], frame["total"])


def test_the_chance_of_passing_a_limit_follows_the_errors():
    config = {"dataset": {"series": "all"}, "model": "seasonal_naive"}
    result = fc.predict(config, network(), horizon=5, above={"a": 210})
    rows = result.forecasts.query("series == 'a'")
    np.testing.assert_allclose(rows["chance_above"], norm.sf(210, rows["forecast"], 200**0.5), atol=0.09)
    assert result.forecasts.query("series != 'a'")["chance_above"].isna().all()
    on_any_day = result.tables["totals"].set_index("series").loc["a", "chance_above"]
    assert on_any_day == pytest.approx(1 - np.prod(1 - rows["chance_above"]), abs=0.08)
    with pytest.raises(fc.InputError, match="no series 'aa'"):
        fc.predict(config, network(), above={"aa": 1})


def test_the_command_takes_a_limit(tmp_path):
    project = Project(tmp_path).write()
    assert project.predict("--above", "1,000,000", "--output", tmp_path / "next.csv").status == 0
    assert list(pd.read_csv(tmp_path / "next.csv")["chance_above"]) == [0, 0]
    assert project.predict("--above", "many").status == 2
