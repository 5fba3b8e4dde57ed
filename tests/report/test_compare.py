import shutil

import pandas as pd
import pytest

from forecast_cli.report.run import Run
from forecast_cli.report.tables.contrast import Contrast
from tests.report.names import MODEL
from tests.running import backtest, forecast, park
from tests.samples import dataset_of, weekly_pattern


def compare(project, *arguments):
    return forecast("compare", "--out", project.folder / "compared", *arguments)


def contrast(*results):
    return Contrast({f"run{number}": Run(each) for number, each in enumerate(results, 1)})


@pytest.fixture
def two(project):
    for hidden in (3, 30):
        project.write(name=f"h{hidden}", model={"type": "elm", "hidden": hidden}, intervals=False).run()
    return project


def test_runs_are_ranked_in_one_table_with_the_keys_that_differ(two):
    export = two.folder / "table.csv"
    ended = compare(two, *two.runs, "--export", export)
    assert ended.status == 0
    rows = pd.concat(pd.read_csv(run / "forecasts.csv").assign(run=run.name[16:]) for run in two.runs)
    rows.loc[rows["model"] == "seasonal_naive", "run"] = "(all)"
    errors = (rows["actual"] - rows["forecast"]).abs().groupby(rows["run"]).mean().sort_values()
    table = pd.read_csv(export)
    assert list(table["run"]) == list(errors.index)
    assert list(table["rank"]) == [1, 2, 3]
    assert list(table["mae"]) == pytest.approx(list(errors))
    assert table.set_index("run")["model.hidden"].dropna().to_dict() == {"h3": 3, "h30": 30}
    assert "model.hidden" in ended.out
    assert "model.type" not in ended.out
    (folder,) = (two.folder / "compared").iterdir()
    assert {"report.html", "comparison.png", "comparison.md", "comparison.tex"} <= {
        p.name for p in folder.rglob("*")
    }


@pytest.mark.parametrize(
    ("seed", "split", "reason"),
    [
        (1, {"test": 20}, "different data"),
        (0, {"test": 22}, "different points"),
        (0, {"test": 20, "horizon": 2}, "different points"),
    ],
)
def test_runs_on_other_data_or_test_points_get_no_rank(seed, split, reason):
    first = backtest(dataset_of(weekly_pattern()), split={"test": 20})
    found = contrast(first, backtest(dataset_of(weekly_pattern(seed=seed)), split=split))
    assert reason in found.obstacle
    assert found.rows["rank"].isna().all()
    assert list(found.rows["run"]) == ["run1", "run1", "run2", "run2"]


def test_the_same_points_are_ranked_however_the_split_is_written():
    runs = [backtest(dataset_of(weekly_pattern()), split={"test": test}) for test in (14, 0.1)]
    assert contrast(*runs).obstacle == ""


def test_runs_whose_overall_scores_cover_other_series_get_no_rank():
    both = [dataset_of(weekly_pattern(rows), series=str(rows)) for rows in (40, 140)]
    runs = [backtest(*both, model={"type": "elm", "lags": lags}, split={"test": 4}) for lags in (2, 60)]
    assert "2 series" in contrast(*runs).obstacle


def test_options_that_only_follow_from_the_type_are_not_listed():
    models = ["naive", {"type": "elm", "hidden": 3}, {"type": "elm", "hidden": 4, "keywords": "none"}]
    runs = [backtest(dataset_of(weekly_pattern()), model=model) for model in models]
    assert list(contrast(*runs).settings) == ["model.hidden", "model.keywords", "model.type"]


def test_an_export_says_why_it_is_not_ranked_and_keeps_names_as_text(project, leaky):
    project.write(park(100), intervals=False).run()
    exports = [project.folder / f"table{suffix}" for suffix in (".csv", ".md", ".tex")]
    ended = compare(project, *leaky.runs, *project.runs, *(f"--export={path}" for path in exports))
    assert "These runs are not ranked" in ended.out
    assert "lowest" not in ended.out
    assert f"'{MODEL}" in set(pd.read_csv(exports[0])["model"])
    markdown, latex = (path.read_text(encoding="utf-8") for path in exports[1:])
    assert r"=\[red\]\<b\>\$\\frac\$\|%{y}\&\</b\>" in markdown
    assert r"\$\textbackslash{}frac\$\textbar{}\%\{y\}\&" in latex
    assert all("different data" in text and "Look-ahead" in text for text in (markdown, latex))
    assert "private" not in ended.out.partition("Report:")[0] + exports[0].read_text(encoding="utf-8")


def test_look_ahead_is_last_and_has_no_rank(leaky):
    rows = contrast(leaky.results, leaky.results).rows
    assert list(rows["look_ahead"]) == list(rows["rank"].isna()) == [False, False, False, True]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("park.csv", "already exists"), ("table.xlsx", ".csv, .md or .tex"), ("no/table.md", "does not exist")],
)
def test_a_bad_export_is_refused_before_anything_is_written(two, name, cause):
    before = (two.folder / "park.csv").read_bytes()
    ended = compare(two, *two.runs, "--export", two.folder / name)
    assert (ended.status, cause in ended.err) == (2, True)
    assert (two.folder / "park.csv").read_bytes() == before
    assert not (two.folder / "compared").exists()


def test_what_is_not_a_whole_backtest_is_refused_by_name(two, predicted):
    first, second = two.runs
    (shutil.copytree(second, two.folder / "damaged") / "metrics.csv").unlink()
    causes = {
        first: "at least two",
        two.folder: "not a run folder",
        predicted.runs[0]: "from `forecast predict`",
        two.folder / "damaged": "metrics.csv is missing",
    }
    for other, cause in causes.items():
        ended = compare(two, first, other)
        assert (ended.status, cause in ended.err) == (2, True)


def test_a_sweep_has_one_summary_that_warns_against_picking_its_winner(project):
    ended = project.write(model="elm", intervals=False, sweep={"model.lags": [1, 7, 500]}).run()
    (folder,) = project.runs
    assert "003: elm failed: too few rows" in ended.err
    for text in (
        ended.out,
        *((folder / name).read_text("utf-8") for name in ("report.html", "comparison.md")),
    ):
        assert "flatters" in text
        assert "tune:" in text
    table = pd.read_csv(folder / "comparison.csv").query("model == 'elm'")
    assert list(table["model.lags"]) == [7, 1]
    assert "park/002" in compare(project, folder).out


def test_a_sweep_over_the_horizon_says_what_it_pools_and_gives_the_last_step_alone(project):
    ended = project.write(
        intervals=False, split={"test": 28, "step": 1}, sweep={"split.horizon": [1, 3]}
    ).run()
    rows = pd.read_csv(project.runs[-1] / "002" / "forecasts.csv").query("model == 'naive' and step == 3")
    alone = (rows["actual"] - rows["forecast"]).abs().mean()
    table = project.table("comparison").query("model == 'naive'").set_index("steps_pooled")
    assert table.at[3, "last_step_mae"] == pytest.approx(alone) != table.at[3, "mae"]
    assert table.at[1, "last_step_mae"] == pytest.approx(table.at[1, "mae"])
    assert "pools every step" in ended.out and "1 to 3" in ended.out and f"{alone:.2f}" in ended.out
