"""A network's total, and the chance of passing a limit. The data is made up."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import forecast_cli as fc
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
    assert list(np.flatnonzero(total.isna())) == [300, *range(600, 607)]
    assert total.dropna().equals(frame.sum(axis=1)[total.notna().to_numpy()].rename("actual"))
    np.testing.assert_allclose(gaps(result.forecasts, "forecast"), 0, atol=1e-8)


def test_a_network_passes_the_audit(tmp_path):
    project = Project(tmp_path).write(
        network()[:200].reset_index(), {"target": None, "series": "all", "total": True}
    )
    assert forecast("audit", project.config, "--origins", 1).status == 0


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
