import json

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats

import forecast_cli as fc
from forecast_cli import pipeline
from forecast_cli.core.errors import InputError
from forecast_cli.scoring.ranks import alike, mean_ranks
from tests.running import forecast, park
from tests.typesetting import typeset

NAMES = ["east", "西门 & co_1", "short"]
SETTINGS = {"model": "theta", "compare": ["naive"], "split": {"test": 28, "horizon": 2}, "intervals": False}


def study_in(folder, **more):
    for rows in (140, 120, 100):
        park(rows)[["date", "visitors"]].to_csv(folder / f"{rows}.csv", index=False)
    datasets = {
        name: {"path": str(folder / f"{rows}.csv")} for name, rows in zip(NAMES, (140, 120, 100), strict=True)
    }
    datasets["short"]["split"] = {"test": 20}
    return {"name": "study", "datasets": datasets | more} | SETTINGS


def written(config, folder):
    (folder / "study.yaml").write_text(yaml.safe_dump(config, allow_unicode=True, sort_keys=False), "utf-8")
    return folder / "study.yaml"


@pytest.fixture(autouse=True)
def _only_the_study_draws(monkeypatch):
    monkeypatch.setattr("forecast_cli.report.plots.draw_all", lambda *given: {})


def test_each_dataset_scores_as_it_does_alone_with_its_own_split(tmp_path):
    study = fc.run(study_in(tmp_path))
    alone = fc.run(
        SETTINGS | {"dataset": {"path": tmp_path / "100.csv"}, "split": {"test": 20, "horizon": 2}}
    )
    pd.testing.assert_frame_equal(study.datasets["short"].forecasts, alone.forecasts)
    table = study.paper_tables()["datasets"].set_index(["dataset", "model"])
    assert table.at[("short", "theta"), "mase"] == alone.metrics.query("model == 'theta'")["mase"].iloc[-1]
    assert list(study.metrics["dataset"].unique()) == NAMES
    assert list(fc.load(study.save(tmp_path)).datasets) == NAMES


def test_a_stopped_study_resumes_and_one_bad_dataset_stops_no_other(tmp_path, monkeypatch):
    config, ran, compute = (
        written(study_in(tmp_path, lost={"path": "lost.csv"}), tmp_path),
        [],
        pipeline.compute,
    )

    def stopping(job, workers, folder, reuse):
        ran.append(job.config.name)
        if len(ran) == 2:
            raise KeyboardInterrupt
        return compute(job, workers, folder)

    monkeypatch.setattr(pipeline, "compute", stopping)
    assert "--resume" in forecast("run", config, "--out", tmp_path / "runs").err
    (run,) = (tmp_path / "runs").iterdir()
    assert "config has changed" in forecast("run", "--resume", run, "--set", "seed=1").err
    ended = forecast("run", config, "--resume", run)
    assert ended.status == 1 and "lost could not be used" in ended.err
    assert (
        ran.count("study: east") == 1
        and json.loads((run / "manifest.json").read_bytes())["status"] == "complete"
    )
    assert "Mean ranks over 3 datasets" in (run / "report.html").read_text("utf-8")

    assert forecast("tables", run).status == 0
    made = {path.name for path in (run / "tables").iterdir()}
    assert {"datasets.tex", "ranks.csv", "critical_difference.pdf", "03_short_confidence_set.md"} < made
    typeset(run / "tables")


def test_the_audit_covers_every_dataset_and_names_the_one_that_leaks(tmp_path):
    park().to_csv(tmp_path / "words.csv", index=False)
    words = {"path": "words.csv", "target": "visitors", "search": {"columns": ["tickets"]}}
    config = study_in(tmp_path, words=words) | {"model": "elm", "look_ahead": "same_period_search"}
    ended = forecast("audit", written(config, tmp_path), "--origins", 1)
    assert ended.status == 1 and ended.out.count("Audit passed") == 3
    assert "words: the audit failed" in ended.err


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"dataset": {"path": "a.csv"}}, "cannot go with `dataset`"),
        ({"datasets": ["a.csv"]}, "each with the keys of a `dataset`"),
        ({"datasets": {"a": {"path": "a.csv"}, "b": {"pth": "b.csv"}}}, r"line 6: dataset\.pth"),
        ({"datasets": {"a": {"path": "a.csv", "split": {"horizon": 0}}}}, r"line 6: split\.horizon"),
        ({"datasets": {"a": {"path": "a.csv"}}}, "a could not be used"),
    ],
)
def test_a_faulty_study_is_refused_before_any_fit(change, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        fc.run(written(study_in(tmp_path) | change, tmp_path))


def test_ranks_agree_with_demsars_formulas_and_table():
    errors = pd.DataFrame(
        np.random.default_rng(0).random((14, 4)) + np.array([0.9, 0, 0.45, 0.1]), columns=list("abcd")
    )
    table = mean_ranks(errors)
    means = (stats.rankdata(errors, axis=1)).mean(axis=0)
    assert list(table["mean_rank"]) == pytest.approx(sorted(means))
    assert table["statistic"][0] == pytest.approx(12 * 14 / 20 * ((means**2).sum() - 25))
    assert table["critical_difference"][0] == pytest.approx(2.569 * (20 / (6 * 14)) ** 0.5, abs=0.001)


@pytest.mark.parametrize(("p_value", "bars"), [(0.01, [(0, 1), (1, 2)]), (0.2, [(0, 3)])])
def test_bars_join_the_models_within_the_critical_difference_or_all_if_friedman_finds_none(p_value, bars):
    ranks = pd.DataFrame({"mean_rank": [1, 1.8, 2.6, 4], "critical_difference": 1, "p_value": p_value})
    assert alike(ranks) == bars


def test_a_model_that_fails_on_one_dataset_is_left_out_of_the_ranks_and_named(tmp_path):
    failing = {"type": "seasonal_naive", "name": "long", "season": 85}
    result = fc.run(study_in(tmp_path) | {"compare": ["naive", failing]})
    assert [(failure.model, failure.series) for failure in result.failures] == [("long", "short")]
    assert "for lack of a score: long" in (result.save_tables(tmp_path / "tables") / "ranks.md").read_text(
        "utf-8"
    )
