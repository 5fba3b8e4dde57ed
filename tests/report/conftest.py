import shutil
from dataclasses import replace

import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from forecast_cli.runs.folder import RunFolder
from tests.report.names import HOLIDAY, KEYWORD, MODEL, SERIES, TARGET
from tests.running import Project, park


def finished(project, ended):
    assert ended.status == 0, ended.err
    project.out, project.results = ended.out, RunFolder(project.runs[-1]).read()
    return project


def with_holidays(folder):
    days = ["2023-04-29", "2023-05-02", "2023-05-03", "2023-05-24", "2023-05-25"]
    pd.DataFrame({"date": days, "name": HOLIDAY, "kind": "holiday"}).to_csv(folder / "days.csv", index=False)
    return {"holidays": "days.csv", "target": TARGET}


@pytest.fixture(scope="session")
def leaky(tmp_path_factory):
    """A run with keywords, holidays and look-ahead, in which every name is hostile."""
    project = Project(tmp_path_factory.mktemp("private folder"))
    project.write(
        park().rename(columns={"visitors": TARGET, "tickets": KEYWORD}),
        with_holidays(project.folder) | {"search": [{"columns": "all"}]},
        name=MODEL,
        model={"type": "elm", "name": MODEL, "lags": 7},
        keywords=[{"type": "spearman", "threshold": -1}],
        look_ahead=["same_period_search"],
    )
    return finished(project, project.run())


@pytest.fixture(scope="session")
def predicted(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("private folder"))
    table = park().rename(columns={"visitors": TARGET})
    project.write(table, with_holidays(project.folder), model="auto")
    return finished(project, project.predict("--horizon", 5))


@pytest.fixture(scope="session")
def many(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("private folder"))
    names = [SERIES, *(f"gate {number}" for number in range(39))]
    table = pd.concat(
        park(60).assign(gate=name, visitors=lambda t, n=n: t["visitors"] + t["weather"] * n)
        for n, name in enumerate(names)
    )
    project.write(table, {"series": "gate"}, intervals=False, split={"test": 4, "horizon": 4})
    return finished(project, project.run())


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Its runs draw no report of their own."""
    monkeypatch.setattr("forecast_cli.report.write.write_report", lambda results, folder: None)
    return Project(tmp_path)


@pytest.fixture
def simulated(leaky):
    manifest = leaky.results.manifest.model_copy(deep=True, update={"simulated": True})
    manifest.data.credit = "the park's own count"
    return replace(leaky.results, manifest=manifest)


@pytest.fixture
def figures(monkeypatch):
    """Each matplotlib figure that is saved, in order."""
    saved, draw = [], FigureCanvasAgg.draw

    def spy(canvas):
        saved.append(canvas.figure)
        draw(canvas)

    monkeypatch.setattr(FigureCanvasAgg, "draw", spy)
    return saved


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on PATH")
    with playwright.sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=program)
        yield chromium
        chromium.close()
