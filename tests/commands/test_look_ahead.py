import numpy as np
import pandas as pd
import pytest

from forecast_cli.backtest.other_future import with_other_future
from forecast_cli.data.dataset import Dataset
from forecast_cli.data.load import load
from forecast_cli.data.series import resampling
from forecast_cli.data.spec import DatasetSpec
from forecast_cli.runs.folder import RunFolder
from forecast_cli.scoring.ranges import ErrorHistory
from tests.running import backtest, forecast, park
from tests.samples import assert_same_snapshot, dataset_of

SWITCHES = ["same_period_search", "whole_series_selection", "whole_series_decomposition", "tune_on_test"]


@pytest.fixture
def hybrid(project):
    """Every switch applies to its model."""
    return project.write(
        park(90),
        {"search": {"columns": "all"}},
        keywords={"type": "spearman", "lead": 1, "threshold": 0.01},
        decomposition={"type": "emd", "components": 2},
        model={"type": "elm", "tune": {"hidden": [1, 30]}},
        split={"test": 8, "horizon": 2, "refit": 4},
        intervals=False,
        keyword_gain=False,
    )


@pytest.mark.parametrize("switch", SWITCHES)
def test_the_audit_catches_each_switch_and_names_only_the_leaky_model(hybrid, switch):
    ended = forecast("audit", hybrid.config, "--set", f"look_ahead={switch}")
    assert ended.status == 1
    (problem,) = ended.err.splitlines()[1:]
    assert problem.startswith("emd-elm (look-ahead) uses the future")


def test_the_audit_catches_a_leaky_choice_that_comes_out_the_same(project):
    project.write(model={"type": "seasonal_naive", "tune": {"season": [7]}}, look_ahead="tune_on_test")
    ended = forecast("audit", project.config)
    assert ended.status == 1
    assert "changed, in tuning.csv" in ended.err


def test_the_audit_passes_without_a_switch(hybrid):
    ended = forecast("audit", hybrid.config, "--set", "intervals=true")
    assert (ended.status, ended.err) == (0, "")
    assert "Audit passed" in ended.out


def test_the_audit_takes_no_rounding_for_a_leak(project):
    project.write(park(420), {"holidays": "PT"}, model="calendar", split={"test": 14, "horizon": 7})
    assert forecast("audit", project.config).status == 0


def test_the_audit_catches_an_interval_that_uses_later_errors(project, monkeypatch):
    assert forecast("audit", project.write().config).status == 0
    monkeypatch.setattr(
        ErrorHistory, "errors_known_at", lambda record, origin: record.actual - record.forecast
    )
    assert "naive uses the future" in forecast("audit", project.config).err


@pytest.mark.parametrize(
    "dataset",
    [
        {"search": {"columns": ["tickets"]}, "known": "weather", "delay": 2},
        {"search": {"columns": "all"}, "delay": 2},
        {"search": {"columns": "all"}, "frequency": "weekly"},
    ],
    ids=["searches run ahead", "searches share the delay", "days made weeks"],
)
def test_the_audit_knows_when_each_column_is_published(project, monkeypatch, dataset):
    project.write(park(420), dataset, model="elm", split={"test": 4, "horizon": 2}, intervals=False)
    assert forecast("audit", project.config).status == 0

    as_of = Dataset.as_of

    def a_period_early(data, origin, horizon):
        early = Dataset(data.frequency, data.target, data.search.shift(-1), data.known, data.ahead)
        return as_of(early, origin, horizon)

    monkeypatch.setattr(Dataset, "as_of", a_period_early)
    assert "elm uses the future" in forecast("audit", project.config).err


def test_a_model_that_fails_does_not_pass_the_audit(project):
    ended = forecast("audit", project.write(model={"type": "seasonal_naive", "season": 364}).config)
    assert ended.status == 1
    assert "could not be audited" in ended.err


def test_a_leaky_model_is_marked_and_its_twin_is_the_honest_run(hybrid):
    hybrid.run("--set", "split.test=24")
    honest = hybrid.table("forecasts")
    ended = hybrid.run("--set", "split.test=24", "--set", f"look_ahead=[{', '.join(SWITCHES)}]")
    assert "look-ahead" in ended.out
    assert RunFolder(hybrid.runs[-1]).manifest().look_ahead == SWITCHES
    rows = hybrid.table("forecasts")
    assert set(rows.loc[rows["look_ahead"], "model"]) == {"emd-elm (look-ahead)"}
    twin = rows[~rows["look_ahead"]].drop(columns="look_ahead").reset_index(drop=True)
    pd.testing.assert_frame_equal(twin, honest, check_exact=True)
    tests = hybrid.table("significance")
    assert list(tests.loc[tests["look_ahead"], "against"]) == ["emd-elm"]
    assert "emd-elm (look-ahead)" not in set(tests["against"])


def errors(results):
    return results.tables["metrics"].query("part == 'test'").set_index("model")["mae"]


def test_same_period_search_reads_the_day_that_it_forecasts():
    searches = np.random.default_rng(0).normal(50, 10, 150)
    dataset = dataset_of(3 * searches, search={"tickets": searches})
    mae = errors(backtest(dataset, model={"type": "elm", "lags": 1}, look_ahead="same_period_search"))
    assert mae["elm (look-ahead)"] < mae["elm"] / 10


def test_whole_series_selection_keeps_a_keyword_that_only_the_test_span_favours():
    target, searches = np.random.default_rng(0).normal(50, 5, (2, 100))
    target[60:], searches[60:] = target[60:] + 100, searches[60:] + 100
    results = backtest(
        dataset_of(target, search={"tickets": searches}),
        model="elm",
        keywords={"type": "spearman", "threshold": 0.5},
        split={"test": 40},
        look_ahead="whole_series_selection",
    )
    kept = results.tables["keywords"].query("stage == 'spearman'").set_index("model")["kept"]
    assert dict(kept) == {"elm (look-ahead)": True, "elm": False}


def test_tune_on_test_picks_the_lowest_test_error_and_tuning_cannot():
    target = np.concatenate([np.resize([10.0, 50], 80), np.resize([10.0, 30, 90], 30)])
    model = {"type": "seasonal_naive", "name": "cycle", "tune": {"season": [2, 3]}}
    results = backtest(dataset_of(target), model=model, split={"test": 27}, look_ahead="tune_on_test")
    chosen = results.tables["tuning"].query("chosen").set_index("model")["setting"]
    assert dict(chosen) == {"cycle (look-ahead)": "season=3", "cycle": "season=2"}
    assert errors(results)["cycle (look-ahead)"] == 0


def test_a_switch_that_changes_nothing_says_so():
    results = backtest(dataset_of(np.arange(30)), look_ahead="tune_on_test")
    assert [model.name for model in results.manifest.models] == ["naive", "seasonal_naive"]
    assert "tune_on_test changes no model" in results.manifest.notes[0]


def test_the_audit_catches_a_sum_that_expects_what_only_later_rows_have(project, monkeypatch):
    table = park(420).query("date.dt.day_of_week > 0")
    project.write(table, {"frequency": "weekly"}, split={"test": 8, "horizon": 2}, intervals=False)
    assert forecast("audit", project.config).status == 0

    def by_the_whole_file(flow, within, days, is_log):
        weekdays, absent = flow.periods % 7, np.isnan(flow.values)
        return np.where(np.bincount(within, absent & np.isin(weekdays, weekdays[~absent])), np.inf, -np.inf)

    monkeypatch.setattr(resampling, "lacking_time", by_the_whole_file)
    ended = forecast("audit", project.config, "--origins", 1)
    assert ended.status == 1 and "naive uses the future" in ended.err


def test_the_audit_opens_and_drops_gates_in_every_series(tmp_path):
    rows = [park(100).assign(site=site, gate=gate) for site in "ab" for gate in ("east", "west")]
    pd.concat(rows).to_csv(tmp_path / "gates.csv", index=False)
    spec = DatasetSpec(path=tmp_path / "gates.csv", target="visitors", series="site", aggregate="sum")
    data = load(spec)
    other = with_other_future(spec, data, data.datasets[0], 60, 1)
    for old, new in zip(data.datasets, other.datasets, strict=True):
        assert_same_snapshot(old.as_of(60, 1), new.as_of(60, 1))
        assert (old.target[61:] != new.target[61:]).all() and new.partial_sums is not None
