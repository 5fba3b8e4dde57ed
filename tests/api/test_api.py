import json
import runpy
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import forecast_cli as fc
from tests.running import Project, examples, forecast, park

CONFIG = {"dataset": {"target": "visitors"}, "model": "elm", "split": {"test": 28, "horizon": 2}}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_example_in_the_manual_runs(tmp_path):
    (tmp_path / "example.py").write_text(examples("api.md")[0], encoding="utf-8")
    names = runpy.run_path("example.py")
    assert len(names["coming"].forecasts) == 14
    assert names["figure"].axes
    assert (names["folder"] / "report.html").exists()


def test_a_frame_gives_the_tables_of_its_file_and_nothing_is_written_or_printed(tmp_path, capfd):
    result = fc.run(CONFIG, data=park())
    assert not list(tmp_path.iterdir())
    assert capfd.readouterr() == ("", "")
    project = Project(tmp_path).write(model="elm")
    assert project.run().status == 0
    for name in ("forecasts", "metrics"):
        written = project.table(name)
        assert list(result.tables[name]) == list(written)
        np.testing.assert_allclose(
            result.tables[name].select_dtypes("number"), written.select_dtypes("number")
        )


@pytest.mark.parametrize(
    "shaped",
    [
        lambda frame: frame.set_index("date"),
        lambda frame: frame.set_index("date").rename_axis(None)["visitors"],
        lambda frame: frame.set_index("date").to_period("D"),
        lambda frame: frame.sample(frac=1, random_state=0),
    ],
)
def test_dates_may_be_a_column_or_an_index_in_any_order(shaped):
    frame = park().assign(visitors=lambda table: table["visitors"] / 7)
    read = fc.run(CONFIG | {"model": "naive"}, data=shaped(frame)).tables["data"]
    assert read["actual"].tolist() == frame["visitors"].tolist()


def test_a_saved_result_loads_and_its_config_runs_again():
    result = fc.predict(CONFIG, data=park(), until=pd.Timestamp("2023-05-25"))
    folder = result.save("runs")
    pd.testing.assert_frame_equal(fc.load(folder).forecasts, result.forecasts, check_dtype=False)
    assert fc.predict(folder / "config.yaml").forecasts.equals(result.forecasts)


def test_a_run_on_a_frame_can_be_resumed():
    result = fc.run(CONFIG, data=park(), out="runs")
    manifest = result.folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"status": "interrupted"}))
    assert fc.resume(result.folder)[0].forecasts.equals(result.forecasts)


def test_a_sweep_gives_a_result_for_each_value():
    config = CONFIG | {"sweep": {"model.hidden": [2, 3]}}
    assert [result.config["model"]["hidden"] for result in fc.sweep(config, park())] == [2, 3]
    with pytest.raises(fc.InputError, match="Call `sweep`"):
        fc.run(config, park())


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (lambda: fc.run(CONFIG | {"modle": "naive"}, park()), "the config: modle: unknown key"),
        (lambda: fc.run(CONFIG | {"model": "lsmt"}, park()), "The types are: naive, seasonal_naive"),
        (
            lambda: fc.run(CONFIG, park().astype(object).replace({park()["visitors"][3]: "many"})),
            "row 5.*'many'",
        ),
        (lambda: fc.run(CONFIG, pd.concat([park(), park()[:1].assign(visitors=1)])), "has 2 rows"),
        (lambda: fc.run(CONFIG, [1, 2, 3]), "give a pandas DataFrame"),
        (lambda: fc.run(park()), "a config is a path or a dict"),
        (lambda: fc.run(CONFIG, park(), jobs=0), "jobs"),
        (lambda: fc.predict(CONFIG, park(), horizon=0), "horizon"),
        (lambda: fc.predict(CONFIG, park(), max_age="3"), "max_age"),
        (lambda: fc.run(CONFIG, park(), overrides="split.horizon=0"), "split.horizon=0"),
        (lambda: fc.from_sklearn("mine", dict), "a name and an estimator"),
    ],
)
def test_mistakes_raise_our_own_errors(call, told):
    with pytest.raises(fc.InputError, match=told):
        call()


def test_a_prediction_that_failed_says_why():
    result = fc.predict(CONFIG | {"model": "seasonal_naive"}, park(5))
    with pytest.raises(fc.ForecastError, match="too few rows"):
        _ = result.forecasts


def test_importing_the_package_imports_no_library():
    code = "import sys, forecast_cli; assert not {'numpy', 'pandas', 'pydantic'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert all(hasattr(fc, name) for name in fc.__all__)
    assert forecast("--version").status == 0


def test_numbered_columns_an_index_of_years_and_a_pivot_are_read_as_they_look():
    def read(frame, **dataset):
        return (
            fc.predict({"dataset": dataset, "model": "naive", "intervals": False}, frame)
            .tables["data"]
            .dropna(subset="actual")
        )

    visitors = park()["visitors"].tolist()
    assert read(park().set_axis(range(4), axis=1), target=1)["actual"].tolist() == visitors
    assert read(pd.Series(visitors[:20], range(2000, 2020)))["date"].dt.year.tolist() == list(
        range(2000, 2020)
    )
    wide = park().melt("date", var_name="gate").pivot(index="date", columns="gate")
    assert read(wide, series="all").query("series == 'visitors'")["actual"].tolist() == visitors
