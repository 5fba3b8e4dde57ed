"""Models that are fitted to a whole panel, on simulated stations."""

import numpy as np
import pandas as pd
import pytest

import forecast_cli as fc
from forecast_cli.backtest import running
from forecast_cli.core import bounds
from forecast_cli.core.periods import Frequency
from forecast_cli.data.calendar.calendar import Calendar
from forecast_cli.data.calendar.days import OwnDay
from forecast_cli.data.dataset import Dataset
from forecast_cli.data.panel import PanelFeed
from forecast_cli.models.naive import SeasonalNaive
from tests.running import Project, forecast


def stations(days=24, count=10):
    """Hours, shut at night, and the same without noise. One drifting factor moves them all."""
    rng, dates = (
        np.random.default_rng(0),
        pd.date_range("2024-03-04", periods=24 * days, freq="h", name="date"),
    )
    hours, drift = dates.hour.to_numpy(), np.zeros(len(dates))
    for row in range(1, len(dates)):
        drift[row] = 0.95 * drift[row - 1] + rng.normal(0, 0.04)
    peaks = 1 + 2 * np.isin(hours, [8, 18]) * (dates.day_of_week < 5)
    means = np.outer(np.where(hours < 5, np.nan, peaks * np.exp(drift)), np.geomspace(20, 200, count))
    counts = np.where(np.isnan(means), np.nan, rng.poisson(np.nan_to_num(means)))
    return [pd.DataFrame(each, dates).add_prefix("s") for each in (counts, means)]


def config(model, test=96, horizon=1, **dataset):
    return {
        "dataset": {"series": "all", **dataset},
        "model": model,
        "split": {"test": test, "horizon": horizon},
    }


def scores(result):
    return result.metrics.query("series == '(all)' and part == 'test'").set_index("model")


def test_a_feed_gives_each_series_own_snapshot_and_holds_no_later_value():
    rng, days = np.random.default_rng(0), pd.date_range("2024-01-01", periods=40)
    late = OwnDay(days[33], "Works", "closed", days[33], announced=days[30])
    partial_sums = pd.DataFrame({"value": [7.0], "since": [24], "until": [28]}, [22])

    def dataset(start, own, partial_sums=None):
        target = pd.Series(rng.normal(size=40), days).mask(rng.random(40) < 0.3)[start:]
        target.iloc[0], price = 1.0, pd.DataFrame({"price": rng.normal(size=40)}, days)[start:]
        return Dataset(
            Frequency.DAILY,
            target,
            price[[]],
            price,
            calendar=Calendar(("US",), own),
            partial_sums=partial_sums,
        )

    datasets = [dataset(0, ()), dataset(5, (late,), partial_sums)]
    feed = PanelFeed(datasets, horizon=3)
    for origin in range(10, 37, 2):
        panel = feed.as_of(origin)
        for values in (panel.actual, panel.target):
            assert np.isnan(values.base[..., origin + 1 :, :]).all() and not values.flags.writeable
        for place, (each, start) in enumerate(zip(datasets, (0, 5), strict=True)):
            alone = each.as_of(origin - start, 3)
            np.testing.assert_array_equal(panel.actual[start:, place], alone.actual)
            np.testing.assert_array_equal(panel.target[start:, place], alone.target)
            for name, values in zip(alone.known_names, alone.known.T, strict=True):
                np.testing.assert_array_equal(panel.known[name][start:, place], values)


def test_capacities_are_those_of_each_origin_alone():
    values = np.random.default_rng(0).normal(1000, 200, 300).round().clip(max=np.repeat([1100, 1300], 150))
    values[5::9], origins = np.nan, np.arange(300)
    found = bounds.capacities(values, origins)
    assert found.tolist() == [bounds.capacity(values[: origin + 1]) for origin in origins]
    assert set(found) == {1100, 1300, np.inf}


def test_the_baseline_is_the_same_in_one_pass_as_origin_by_origin(tmp_path, monkeypatch):
    frame, path = stations(10, 3)[0], tmp_path / "days.csv"
    frame.iloc[:190, 1] = np.nan
    path.write_text("date,name,kind,series\n2024-03-13,Works,closed,s0\n")
    settings = config("seasonal_naive", 60, 5, holidays=str(path))
    at_once = fc.run(settings, frame)
    monkeypatch.setattr(SeasonalNaive, "is_one_pass", False)
    monkeypatch.setattr(running, "ORIGINS_AT_ONCE", 1)
    for name in ("forecasts", "fitted"):
        pd.testing.assert_frame_equal(at_once.tables[name], fc.run(settings, frame).tables[name])


def test_auto_follows_the_network_within_the_day_in_any_unit():
    counts, means = stations()
    result = fc.run(config("auto"), counts)
    found = scores(result)
    # Knowing each period's true mean leaves the noise of counting.
    assert found.loc["auto", "mae"] < 1.4 * (counts - means)[-96:].abs().stack().mean()
    rows = result.forecasts.query("model == 'auto'")
    nights, rows = rows[rows["date"].dt.hour < 5], rows.dropna(subset="actual")
    assert len(nights) and not nights["upper_95"].any()
    for outside in (rows["actual"] < rows["lower_80"], rows["actual"] > rows["upper_80"]):
        assert 0.05 < outside.mean() < 0.15
    in_thousands = scores(fc.run(config("auto") | {"intervals": False}, counts / 1000))
    assert 1000 * in_thousands.loc["auto", "mae"] == pytest.approx(found.loc["auto", "mae"], rel=0.02)


def test_auto_follows_a_fall_of_the_network_that_it_has_never_seen_and_keeps_to_a_closure(tmp_path):
    (counts, means), path = stations(), tmp_path / "days.csv"
    counts.iloc[-24:] *= 0.4
    path.write_text("date,name,kind,series\n2024-03-27,Works,closed,s0\n")
    result = fc.predict(config("auto", horizon=2, holidays=str(path)), counts[:"2024-03-27 12:00"])
    table = result.forecasts.pivot(index="date", columns="series", values="forecast")
    assert not table.pop("s0").any()
    assert table.sum().sum() == pytest.approx(
        0.4 * means.loc[table.index, table.columns].sum().sum(), rel=0.3
    )


@pytest.mark.parametrize("model", ["lightgbm", "random_forest", "svr"])
def test_a_pooled_learner_gives_a_new_series_what_the_others_teach(model):
    rng, days = np.random.default_rng(0), pd.date_range("2024-01-01", periods=150, name="date")
    sale = (rng.random(150) < 0.15).astype(float)
    sale[-40:], sale[-5] = 0, 1
    frame = pd.DataFrame(np.outer(1 + sale, [50, 200, 900, 4000]) * rng.normal(1, 0.03, (150, 4)), days)
    frame.iloc[:-40, 1] = np.nan
    frame = frame.add_prefix("s").assign(sale=sale)
    options = {"type": model, "pooled": True} | (
        {} if model == "svr" else {"trees": 150 if model == "lightgbm" else 30}
    )
    rows = fc.run(config(options, 7, known="sale") | {"intervals": False}, frame).forecasts
    rows = rows[(rows["series"] == "s1") & (rows["model"] == model) & (rows["date"] == days[-5])]
    assert rows["forecast"].item() == pytest.approx(400, rel=0.2)


@pytest.mark.parametrize("leaks", [False, True])
def test_the_audit_covers_a_fit_to_a_panel(tmp_path, monkeypatch, leaks):
    dataset = {"target": None, "series": "all", "total": True, "holidays": "US"}
    pooled = {"type": "lightgbm", "pooled": True, "trees": 5}
    project = Project(tmp_path).write(
        stations(6, 8)[0].reset_index(),
        dataset,
        model="auto",
        compare=[pooled],
        split={"test": 6, "horizon": 2},
    )
    if leaks:
        fill = PanelFeed._fill

        def from_the_next_row(feed, rows):
            feed._actual[rows.stop - 1] = feed._final[rows.stop]
            fill(feed, rows)

        monkeypatch.setattr(PanelFeed, "_fill", from_the_next_row)
    ended = forecast("audit", project.config, "--origins", 1)
    caught = [f"{name} uses the future" in ended.err for name in ("auto", "lightgbm")]
    assert (ended.status, caught) == (int(leaks), [leaks, leaks])
