"""Plug-ins, written as the manual shows."""

import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVR

import forecast_cli as fc
from forecast_cli.models.base import LastValue
from forecast_cli.testing import ModelContract
from tests.running import Project, examples, forecast, park

pytestmark = pytest.mark.usefixtures("own_registry")
REGRESSOR, NETWORK, OPTIMISER, MODEL, RANGES, OTHER_PARTS, TESTS = examples("plugins.md")
ALL_PARTS = {
    "dataset": {"search": {"columns": "all"}},
    "model": {
        "type": "ridge",
        "tune": {"alpha": {"from": 1, "to": 10}},
        "optimiser": {"type": "annealing", "evaluations": 2},
    },
    "compare": ["seasonal_mean"],
    "keywords": ["busiest"],
    "decomposition": "detail",
    "keyword_gain": False,
}


@pytest.fixture
def plugin(tmp_path):
    path = tmp_path / "my_model.py"
    path.write_text("\n".join([REGRESSOR, OPTIMISER, MODEL, OTHER_PARTS]), encoding="utf-8")
    return path


def test_a_file_adds_its_parts_to_every_command(plugin, tmp_path):
    project = Project(tmp_path).write(**ALL_PARTS)
    assert "--plugin" in project.run().err
    assert project.run("--plugin", plugin, "--jobs", 2).status == 0
    rows = project.table("forecasts")
    assert rows["lower_80"].notna().all()
    first = rows.query("model == 'seasonal_mean'")["forecast"].iloc[0]
    assert first == pytest.approx(park()["visitors"][[84, 91, 98, 105]].mean())
    sources = json.loads((project.runs[-1] / "manifest.json").read_bytes())["plugins"]
    assert set(sources) == {"ridge", "seasonal_mean", "busiest", "detail", "annealing"}
    assert all(source.startswith("my_model.py, SHA-256") for source in sources.values())
    assert project.predict("--plugin", plugin).status == 0
    for command in ("list", "schema"):
        assert "seasonal_mean" in forecast(command, "--plugin", plugin).out


def test_a_run_resumes_only_with_the_same_plugin(plugin, tmp_path):
    project = Project(tmp_path).write(model="seasonal_mean")
    project.run("--plugin", plugin)
    manifest = project.runs[0] / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"status": "interrupted"}))
    kept = project.runs[0] / "source" / plugin.name
    assert kept.read_bytes() == plugin.read_bytes()
    assert f"--plugin source/{plugin.name}" in (project.runs[0] / "report.html").read_text(encoding="utf-8")
    assert forecast("run", "--resume", project.runs[0], "--plugin", kept).status == 0
    plugin.write_text(MODEL.replace("mean(axis", "max(axis"), encoding="utf-8")
    assert "a plug-in has changed" in forecast("run", "--resume", project.runs[0], "--plugin", plugin).err


def test_an_installed_package_runs_on_two_workers_and_passes_the_audit_and_the_contract(plugin, tmp_path):
    source, site = tmp_path / "package", tmp_path / "site"
    source.mkdir()
    plugin.rename(source / "my_model.py")
    (source / "pyproject.toml").write_text(
        '[build-system]\nbuild-backend = "hatchling.build"\nrequires = ["hatchling"]\n'
        '[project]\nname = "my-model"\nversion = "1.2"\n'
        '[project.entry-points."forecast_cli.plugins"]\nmine = "my_model"\nbroken = "no_such_module"\n'
        '[tool.hatch.build]\ninclude = ["my_model.py"]\n'
    )
    (tmp_path / "test_mine.py").write_text(TESTS, encoding="utf-8")
    project = Project(tmp_path).write(**ALL_PARTS)
    paths = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))
    for command in [
        ["pip", "install", "--no-deps", "--no-index", "--no-build-isolation", "--target", site, source],
        ["forecast_cli", "run", "--jobs", "2"],
        ["forecast_cli", "audit", "--origins", "1"],
        ["pytest", "test_mine.py"],
    ]:
        ended = subprocess.run(
            [sys.executable, "-m", *command],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": paths},
            capture_output=True,
        )
        assert ended.returncode == 0, ended.stdout + ended.stderr
    assert fc.load(project.runs[0]).manifest.plugins["ridge"].startswith("my-model 1.2")


class TestRegressor(ModelContract):
    model = fc.from_sklearn("piped", make_pipeline(SVR(C=10)))


def test_a_regressor_takes_its_options_from_the_config():
    fc.register(fc.from_sklearn("ridge", Ridge()))
    config = {"dataset": {"target": "visitors"}, "model": {"type": "ridge", "alpha": 1e9}, "intervals": False}
    flat = fc.predict(config, park(), horizon=7).forecasts["forecast"]
    assert np.ptp(flat) < 2  # The series swings by 40.


def test_a_model_cannot_overwrite_a_table_of_the_run(tmp_path):
    class Talkative(LastValue):
        def details(self):
            table = pd.DataFrame({"model": ["007"], "colour": ["001"]})
            return {"Metrics": table, "weights": table, "../own": table}

    @fc.register
    class Mine(fc.Model):
        type: str = "mine"

        def fit(self, snapshot, rng):
            return Talkative()

    tables = fc.load(
        fc.run({"dataset": {"target": "visitors"}, "model": Mine()}, park()).save(tmp_path)
    ).tables
    assert "mae" in tables["metrics"]
    assert {"metrics_of_mine", "weights_of_mine", "own"} <= set(tables)
    assert tables["own"].to_dict("records") == [{"model": "mine", "own_model": "007", "colour": "001"}]


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("import sys\nsys.exit()", "line 2: SystemExit"),
        ("x = 1", "registers nothing"),
        ("\n1 / 0", "line 2: ZeroDivisionError"),
        (MODEL.replace('"seasonal_mean"', '"arima"'), "the type `arima` is taken"),
        (MODEL.replace('type: str = "seasonal_mean"', ""), "needs a name"),
        (OTHER_PARTS.replace("def select", "def choose"), "needs a method `select`"),
        ("import forecast_cli as fc\nfc.register(3)", "takes a subclass"),
    ],
    ids=range(7),
)
def test_a_faulty_file_is_named_with_its_cause(plugin, code, told):
    plugin.write_text(code, encoding="utf-8")
    ended = forecast("list", "--plugin", plugin)
    assert (ended.status, told in ended.err) == (2, True), ended.err


def manuals_model():
    names = {"__name__": __name__}
    exec(RANGES, names)
    return names["Recent"], names["FittedRecent"]


def test_a_model_gives_its_own_ranges_and_pieces(tmp_path):
    config = {"dataset": {"target": "visitors"}, "model": manuals_model()[0]}
    result = fc.predict(config, park(), horizon=3)
    visitors = park()["visitors"]
    shown = result.forecasts[["lower_95", "lower_80", "forecast", "upper_80", "upper_95"]]
    np.testing.assert_allclose(shown, [visitors[-28:].quantile([0.025, 0.1, 0.5, 0.9, 0.975])] * 3)
    pieces = result.tables["explain"].groupby("effect")["change"].first().to_dict()
    level = visitors.median()
    assert pieces == pytest.approx({"level": level, "lately": visitors[-28:].median() - level})
    assert "lately" in (result.save(tmp_path) / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("method", "result", "told"),
    [
        ("learn", None, "must return an fc.Fitted"),
        ("explanation", {"odd": [1, 2]}, "its `odd` needs a finite number"),
        ("distributions", [fc.Prediction(np.ones(3), np.ones((3, 25)))], "every level and step"),
        ("distributions", [fc.Prediction(np.ones(3), np.ones((25, 3)), 0.5)], "its `carry_over` needs"),
    ],
)
def test_a_model_that_returns_the_wrong_thing_fails_with_the_cause(method, result, told):
    model, fitted = manuals_model()
    setattr(model if method == "learn" else fitted, method, lambda *given: result)
    config = {"dataset": {"target": "visitors"}, "model": "recent"}
    assert told in fc.predict(config, park(), horizon=3).failures[0].cause


@pytest.mark.parametrize("command", ["run", "predict"])
def test_a_model_that_exits_fails_by_name(tmp_path, monkeypatch, command):
    monkeypatch.setattr("forecast_cli.report.write.write_report", lambda results, folder: None)
    manuals_model()[0].learn = lambda *given: sys.exit()
    ended = getattr(Project(tmp_path).write(model="recent"), command)()
    assert ended.status == 1
    assert "recent" in ended.err and "SystemExit" in ended.err
