import errno
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from forecast_cli.core.distribution import Prediction
from forecast_cli.core.options import type_name
from forecast_cli.models import MODELS
from forecast_cli.runs.folder import RunFolder
from tests.running import forecast, park

KEYWORDS = {"search": {"columns": "all"}}


def manifest(run):
    return json.loads((run / "manifest.json").read_bytes())


def test_a_run_folder_says_what_it_rests_on(project):
    ended = project.write(dataset=KEYWORDS, model="elm", seed=7).run()
    (run,) = project.runs
    assert (ended.status, ended.err) == (0, "")
    assert "seasonal_naive" in ended.out
    assert run.name.endswith("_park")
    found = manifest(run)
    assert (found["status"], found["seed"], found["simulated"], found["look_ahead"]) == (
        "complete",
        7,
        False,
        [],
    )
    assert list(found["data"]["hashes"]) == ["park.csv"]
    assert not (run / "fits").exists()
    header, first = (run / "forecasts.csv").read_text(encoding="utf-8").split("\n")[:2]
    assert (
        header
        == "\ufeffmodel,repeat,origin,date,step,actual,forecast,lower_80,upper_80,lower_95,upper_95,mean"
    )
    assert first.startswith("elm,0,2023-04-23,2023-04-24,1,")


def test_every_test_score_can_be_recomputed_from_the_forecasts(project):
    table = park()
    table.loc[[120, 125], "visitors"] = np.nan, 0
    project.write(table, KEYWORDS, model="elm", repeats=3, split={"test": 28, "horizon": 3, "step": 2}).run()
    scale = table["visitors"][:-28].diff(7).abs().mean()
    metrics = project.table("metrics").query("part == 'test'").set_index("model")
    assert list(metrics.index) == ["elm", "elm-no-keywords", "seasonal_naive"]
    for model, rows in project.table("forecasts").dropna(subset="actual").groupby("model"):
        each = []
        for _, one in rows.groupby("repeat"):
            actual, error = one["actual"], (one["actual"] - one["forecast"]).abs()
            each.append(
                {
                    "n": len(one),
                    "mae": error.mean(),
                    "rmse": (error**2).mean() ** 0.5,
                    "mape": (error / actual)[actual != 0].mean(),
                    "smape": (2 * error / (actual + one["forecast"])).mean(),
                    "mase": error.mean() / scale,
                    "coverage_80": ((one["lower_80"] <= actual) & (actual <= one["upper_80"])).mean(),
                }
            )
        expected = pd.DataFrame(each).mean()
        assert list(metrics.loc[model, expected.index]) == pytest.approx(list(expected))


def test_the_saved_config_gives_the_same_forecasts(project, tmp_path):
    project.write(
        dataset=KEYWORDS | {"holidays": "CN"},
        keywords={"type": "lead_correlation", "threshold": 0.1},
        decomposition={"type": "eemd", "trials": 4, "components": 2},
        model={"type": "elm", "tune": {"hidden": [3, 5]}},
        compare=[{"type": "elm", "keywords": "none"}],
        split={"test": "2023-05-15"},
        intervals=False,
    ).run("--set", "seed=5")
    (first,) = project.runs
    assert forecast("run", first / "config.yaml", "--out", tmp_path / "again").status == 0
    (second,) = (tmp_path / "again").iterdir()
    for name in "forecasts.csv", "config.yaml":
        assert (second / name).read_bytes() == (first / name).read_bytes()


def test_a_failed_model_is_reported_and_the_others_finish(project):
    ended = project.write(
        model={"type": "seasonal_naive", "name": "yearly", "season": 364}, compare="naive"
    ).run()
    assert ended.status == 1
    assert "364 needed, 112 given" in ended.out + ended.err
    assert "Traceback" not in ended.err
    assert (
        set(project.table("forecasts")["model"])
        == set(project.table("metrics")["model"])
        == {"naive", "seasonal_naive"}
    )
    found = manifest(project.runs[0])
    assert (found["status"], [failure["model"] for failure in found["failures"]]) == ("complete", ["yearly"])


def test_a_forecast_that_is_not_a_number_fails_its_model(project, monkeypatch):
    def not_a_number(self, snapshot, origins):
        return Prediction(np.tile([1, np.nan], (len(origins), 1)))

    monkeypatch.setattr("forecast_cli.models.naive.LastSeason.from_origins", not_a_number)
    assert project.write().run().status == 1
    assert "finite" in manifest(project.runs[0])["failures"][0]["cause"]


def test_a_run_in_which_every_model_fails_still_says_why(project):
    ended = project.write(park(8), model="seasonal_naive", split={"test": 3}).run()
    assert ended.status == 1
    assert "7 needed, 5 given" in ended.out + ended.err


@pytest.mark.parametrize(
    "arguments",
    [
        ["--set", "model=nothing"],
        ["--set", "dataset.target=nothing"],
        ["--set", "dataset.path=nothing.csv"],
        ["--set", "dataset.holidays=nothing.csv"],
        ["--set", "split.test=1000"],
        ["nothing.yaml"],
        ["--jobs", "0"],
    ],
)
def test_bad_input_exits_with_2_before_any_folder_is_made(project, arguments):
    ended = project.write().run(*arguments)
    assert (ended.status, ended.out, project.runs) == (2, "", [])
    assert "error:" in ended.err.lower()


def test_a_traceback_is_shown_only_with_debug(project, monkeypatch):
    monkeypatch.setattr("forecast_cli.pipeline.tabulate", lambda *_: 1 / 0)
    monkeypatch.setattr("forecast_cli.core.console.debug", False)
    plain, debugged = project.write().run(), project.run("--debug")
    assert plain.status == debugged.status == 1
    assert ["Traceback" in ended.err for ended in (plain, debugged)] == [False, True]
    assert manifest(project.runs[0])["status"] == "failed"


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "forecast_cli", "--help"]
    ended = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip().split(".")[0] for line in ended.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "pydantic", "torch", "scipy", "matplotlib", "yaml"}


def test_runs_in_one_second_get_their_own_folders(tmp_path):
    folders = {RunFolder.create(tmp_path, "../x: y").path for _ in range(5)}
    assert set(tmp_path.iterdir()) == folders
    assert len(folders) == 5


def test_users_text_stays_text_and_reads_back(project):
    table = park().rename(columns={"tickets": "=cmd()", "weather": "007"})
    project.write(table, KEYWORDS, model={"type": "elm", "name": "@elm"}).run()
    assert set(project.table("keywords")["keyword"]) == {"'=cmd()", "007"}
    tables = RunFolder(project.runs[0]).read().tables
    assert set(tables["keywords"]["keyword"]) == {"=cmd()", "007"}
    assert tables["forecasts"]["model"][0] == "@elm"


def test_a_sweep_runs_its_grid_and_gives_one_summary(project):
    ended = project.write(model="elm", sweep={"model.hidden": [2, 4], "seed": [0, 1]}).run()
    assert ended.status == 0
    assert "tune:" in ended.out
    (sweep,) = project.runs
    parts = [RunFolder(part).read() for part in sorted(sweep.glob("0*"))]
    assert [(p.config["model"]["hidden"], p.config["seed"]) for p in parts] == [
        (2, 0),
        (2, 1),
        (4, 0),
        (4, 1),
    ]
    assert len({part.tables["forecasts"]["forecast"][0] for part in parts}) == 4
    assert manifest(sweep)["status"] == "complete"


@pytest.mark.parametrize(
    ("sweep", "told"),
    [
        ({"seed": list(range(100)), "repeats": list(range(1, 101))}, "10,000 runs, and the limit is 200"),
        ({"split.horizon": [1, 0]}, "split.horizon"),
        ({"split.test": [7, 500]}, "too few rows"),
    ],
)
def test_a_sweep_that_cannot_finish_never_starts(project, sweep, told):
    ended = project.write(sweep=sweep).run()
    assert (ended.status, project.runs) == (2, [])
    assert told in ended.err


def test_each_of_many_series_is_on_its_own_and_a_bad_one_stops_no_other(project):
    parks = {"east": park(), "west": park(100).assign(visitors=lambda t: t["tickets"]), "new": park(10)}
    long = pd.concat(table.assign(park=name) for name, table in parks.items())
    ended = project.write(long, {"series": "park"}, model="elm").run()
    assert ended.status == 1
    assert [failure["series"] for failure in manifest(project.runs[0])["failures"]] == ["new"]
    together = project.table("forecasts")
    assert set(project.table("metrics")["series"]) == {"(all)", "east", "west"}

    project.write(parks["west"], model="elm").run()
    west = together[together["series"] == "west"].drop(columns="series").reset_index(drop=True)
    pd.testing.assert_frame_equal(west, project.table("forecasts"), check_exact=True)


@pytest.mark.parametrize("writes", [0, 1, 3, 8])
def test_a_full_disk_is_a_clear_error_and_damages_no_finished_run(project, monkeypatch, writes):
    project.write().run()
    (finished,) = project.runs
    before = {path: path.read_bytes() for path in finished.iterdir()}
    write, left = Path.write_bytes, iter(range(writes))

    def filling(path, content):
        if next(left, None) is None:
            write(path, content[:5])
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    with monkeypatch.context() as full:
        full.setattr(Path, "write_bytes", filling)
        ended = project.run()
    assert ended.status == 1
    assert "No space left on device. Check that the disk has space" in ended.err
    assert {path: path.read_bytes() for path in finished.iterdir()} == before
    broken = project.runs[1]
    assert not list(broken.rglob("*.tmp"))
    assert ("--resume" in ended.err) == (writes > 1)
    if writes > 1:
        assert manifest(broken)["status"] != "complete"
        assert forecast("run", "--resume", broken).status == 0
        assert (broken / "forecasts.csv").read_bytes() == before[finished / "forecasts.csv"]


def test_an_unwritable_folder_is_a_clear_error(project):
    ended = forecast("run", project.write().config, "--out", project.config / "runs")
    assert ended.status == 1
    assert f"cannot write {project.config / 'runs'}" in ended.err


def test_list_and_schema_name_every_model():
    listed, schema = forecast("list").out, json.loads(forecast("schema").out)
    names = {type_name(kind) for kind in MODELS}
    assert names <= set(listed.split())
    assert names == set(schema["$defs"]["model"]["anyOf"][0]["enum"])


def test_the_list_ends_each_sentence_about_a_data_set():
    words = forecast("list").out.split()
    before = [words[at - 1] for at, word in enumerate(words) if word in ("Credit:", "Terms:")]
    assert {word[-1] for word in before} == {"."}
