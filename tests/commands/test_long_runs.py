"""However a run is spread, broken or resumed, its tables are those of a plain one."""

import itertools
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest

from forecast_cli.backtest import workers
from forecast_cli.backtest.checkpoints import Checkpoints
from forecast_cli.runs.folder import RunFolder
from tests.running import Project, forecast, park


def prepared(project, **more):
    (project.folder / "events.csv").write_text("date,name,kind\n2023-03-01,Fair,event\n")
    return project.write(
        dataset={"search": {"columns": "all"}, "holidays": "events.csv"},
        keywords={"type": "lead_correlation", "threshold": 0.1},
        model={"type": "elm", "tune": {"hidden": [3, 5]}},
        repeats=2,
        split={"test": 12, "horizon": 2, "refit": 2},
        keyword_gain=False,
        **more,
    )


def tables_of(run):
    assert RunFolder(run).manifest().status == "complete"
    return {path.name: path.read_bytes() for path in run.glob("*.csv")}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    project = prepared(Project(tmp_path_factory.mktemp("plain")))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("forecast_cli.report.write.write_report", lambda results, folder: None)
        assert project.run().status == 0
    tables = tables_of(project.runs[0])
    assert {"forecasts.csv", "keywords.csv", "tuning.csv"} < set(tables)
    return tables


def after_fit(monkeypatch, number, act):
    save, saved = Checkpoints.save, itertools.count(1)

    def saving(checkpoints, outcome):
        save(checkpoints, outcome)
        if next(saved) == number:
            act()

    monkeypatch.setattr(Checkpoints, "save", saving)


def press_ctrl_c():
    raise KeyboardInterrupt


def test_two_jobs_under_a_temporary_folder_whose_name_is_not_ascii(project, plain, monkeypatch):
    (project.folder / "临时é").mkdir()
    for name in ("JOBLIB_TEMP_FOLDER", "TMPDIR", "TEMP"):
        monkeypatch.setenv(name, str(project.folder / "临时é"))
    assert prepared(project).run("--jobs", 2).status == 0
    assert tables_of(project.runs[0]) == plain


def test_a_killed_local_worker_leaves_a_run_that_resumes(project, plain, monkeypatch):
    def kill_workers():
        for worker in list(workers._pool(2)._processes):
            psutil.Process(worker).kill()

    after_fit(monkeypatch, 2, kill_workers)
    ended = prepared(project).run("--jobs", 2)
    assert ended.status == 1
    assert "a worker process was killed" in ended.err
    assert forecast("run", "--resume", project.runs[0]).status == 0
    assert tables_of(project.runs[0]) == plain


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed", reason="the `dask` extra is not installed")
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=2, memory_limit=0, **loopback) as started:
        yield started


def test_dask(project, plain, cluster):
    assert prepared(project).run("--scheduler", cluster.scheduler_address).status == 0
    assert tables_of(project.runs[0]) == plain


def test_dask_workers_speak_the_language_of_the_command(project, cluster):
    options = ["--set", "model={type: nar, lags: 300}", "--language", "zh"]
    assert "数据行数不足" in prepared(project).run("--scheduler", cluster.scheduler_address, *options).err


def test_dask_with_a_worker_killed_midway(project, plain, cluster, monkeypatch):
    worker = psutil.Process(cluster.workers[0].pid)
    after_fit(monkeypatch, 3, worker.kill)
    assert prepared(project).run("--scheduler", cluster.scheduler_address).status == 0
    assert not worker.is_running()
    assert tables_of(project.runs[0]) == plain


def test_a_scheduler_that_is_not_there_is_a_clear_error(project, monkeypatch):
    pytest.importorskip("distributed", reason="the `dask` extra is not installed")
    monkeypatch.setattr("forecast_cli.backtest.workers.CONNECT_SECONDS", 0.2)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        ended = project.write().run("--scheduler", f"127.0.0.1:{unanswered.getsockname()[1]}")
    assert ended.status == 1
    assert "cannot reach the Dask scheduler" in ended.err


@pytest.mark.skipif(sys.platform == "win32", reason="it sends Unix signals")
@pytest.mark.parametrize(
    ("name", "status", "code"), [("SIGINT", "interrupted", 1), ("SIGKILL", "running", -9)]
)
def test_a_signalled_process_resumes(project, plain, name, status, code):
    command = [sys.executable, "-m", "forecast_cli", "run", prepared(project).config]
    # A shell's background job inherits an ignored SIGINT, but a handler is reset to the default.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, cwd=project.folder, stderr=subprocess.PIPE, encoding="utf-8") as process:
        signal.signal(signal.SIGINT, inherited)
        while process.poll() is None and len(list(project.folder.glob("runs/*/fits/*.json"))) < 3:
            time.sleep(0.02)
        process.send_signal(getattr(signal, name))
        assert "Traceback" not in process.communicate()[1]
    (run,) = project.runs
    assert (RunFolder(run).manifest().status, process.returncode) == (status, code)
    assert "fits are already done" in forecast("run", "--resume", run).err
    assert tables_of(run) == plain


def test_resuming_makes_only_the_missing_and_damaged_fits(project, monkeypatch):
    prepared(project, decomposition={"type": "emd", "components": 2}).run()
    after_fit(monkeypatch, 25, press_ctrl_c)
    ended = project.run()
    unbroken, run = project.runs
    assert f'forecast run --resume "{run}"' in ended.err
    min((run / "fits").iterdir()).write_text('{"seconds": 0.1, "forec')
    made = []
    monkeypatch.setattr(Checkpoints, "save", lambda checkpoints, outcome: made.append(outcome))
    ended = forecast("run", project.config, "--resume", run)
    assert f"24 of {24 + len(made)} fits" in ended.err
    assert "components.csv" in tables_of(run)
    assert tables_of(run) == tables_of(unbroken)
    assert "already complete" in forecast("run", "--resume", run).out


@pytest.mark.parametrize("changed", ["table", "calendar", "saved config", "config", "override", "software"])
def test_resuming_is_refused_after_a_change(project, monkeypatch, changed):
    after_fit(monkeypatch, 1, press_ctrl_c)
    prepared(project).run()
    (run,), arguments = project.runs, []
    match changed:
        case "table":
            park().assign(weather=1).to_csv(project.folder / "park.csv", index=False)
        case "calendar":
            (project.folder / "events.csv").write_text("date,name,kind\n2023-03-02,Fair,event\n")
        case "saved config":
            saved = run / "config.yaml"
            saved.write_bytes(saved.read_bytes().replace(b"seed: 0", b"seed: 1"))
        case "config":
            arguments = [prepared(project, seed=1).config]
        case "override":
            arguments = ["--set", "seed=1"]
        case "software":
            monkeypatch.setattr("forecast_cli.runs.provenance.versions", lambda: {"numpy": "0"})
    ended = forecast("run", "--resume", run, *arguments)
    assert ended.status == 2
    assert "has changed. Start a new run." in ended.err
    assert RunFolder(run).manifest().status == "interrupted"


def test_a_sweep_resumes_where_it_stopped(project, monkeypatch):
    project.write(model="elm", sweep={"seed": [0, 1, 2]}, intervals=False).run()
    after_fit(monkeypatch, 3, press_ctrl_c)
    assert project.run().status == 1
    whole, broken = project.runs
    finished = (broken / "001" / "manifest.json").read_bytes()
    assert forecast("run", "--resume", broken).status == 0
    assert (broken / "001" / "manifest.json").read_bytes() == finished
    for part in "001", "002", "003", ".":
        assert tables_of(broken / part) == tables_of(whole / part)
