"""What the machine may do to a run: lock its files, forbid its caches, or replace its weights."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
import pytest

from forecast_cli.backtest.checkpoints import Checkpoints
from forecast_cli.models.auto import Auto
from forecast_cli.models.chronos import WEIGHTS
from forecast_cli.models.weights import revisions
from forecast_cli.runs.folder import RunFolder
from tests.running import forecast

PACKAGE = Path(__file__).parents[2] / "forecast_cli"
needs_chronos = pytest.mark.skipif(not find_spec("chronos"), reason="the `pretrained` extra is not installed")


def test_a_forecast_is_kept_when_excel_has_the_output_open(project, monkeypatch):
    output, replace = project.folder / "next.csv", Path.replace
    output.write_text("old")

    def as_on_windows(draft, path):
        if path == output:
            raise PermissionError(13, "Access is denied")
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    ended = project.write().predict("--output", output)
    (spare,) = project.folder.glob("next-*.csv")
    assert (ended.status, output.read_text()) == (1, "old")
    assert str(spare) in ended.err.replace("\n", "")
    assert list(pd.read_csv(spare)["forecast"]) == list(project.table("forecasts")["forecast"])
    assert not list(project.folder.glob(".*.tmp"))


def test_compiled_code_runs_where_no_cache_can_be_written(tmp_path):
    # A file in a folder's place stops even root.
    (tmp_path / "__pycache__").touch()
    (tmp_path / "halve.py").write_text(
        "from forecast_cli.core.compiled import compiled\nprint(compiled(lambda x: x / 2)(3))"
    )
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "__pycache__"))
    ended = subprocess.run(
        [sys.executable, tmp_path / "halve.py"], env=os.environ | nowhere, capture_output=True
    )
    assert ended.stdout.strip() == b"1.5", ended.stderr


def test_only_the_shared_decorator_asks_numba_for_a_cache():
    asking = [path.name for path in PACKAGE.rglob("*.py") if b"cache=True" in path.read_bytes()]
    assert asking == ["compiled.py"]


@needs_chronos
def test_pretrained_weights_go_by_their_commit():
    from huggingface_hub import snapshot_download

    commit = Path(snapshot_download(WEIGHTS, allow_patterns="config.json")).name
    assert revisions([Auto(pretrained=True)]) == {WEIGHTS: commit}
    assert revisions([Auto()]) == {}


@needs_chronos
def test_resuming_is_refused_after_the_weights_change(project, monkeypatch):
    weights = project.folder / "weights" / "model.safetensors"
    weights.parent.mkdir()
    weights.write_bytes(b"first")

    def press_ctrl_c(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(Checkpoints, "load", press_ctrl_c)
    project.write(model={"type": "chronos", "model": "weights"}).run()
    assert list(RunFolder(project.runs[0]).manifest().weights) == [str(weights.parent)]
    assert "changed" not in forecast("run", "--resume", project.runs[0]).err
    weights.write_bytes(b"second")
    assert "weights have changed" in forecast("run", "--resume", project.runs[0]).err


@pytest.mark.parametrize("length", [215, 245])
def test_a_path_that_windows_finds_too_long_is_refused_before_any_fit(project, monkeypatch, length):
    def limited(call):
        def as_on_windows(path, *arguments, **options):
            if len(str(path)) >= 260:
                raise FileNotFoundError(2, "The system cannot find the path specified")
            return call(path, *arguments, **options)

        return as_on_windows

    for name in ("mkdir", "touch", "open"):
        monkeypatch.setattr(Path, name, limited(getattr(Path, name)))
    out = project.folder / ("深" * 20) / ("x" * (length - 22 - len(str(project.folder))))
    ended = forecast("run", project.write().config, "--out", out)
    assert (ended.status, list(out.iterdir())) == (1, [])
    assert "too long" in " ".join(ended.err.split())
