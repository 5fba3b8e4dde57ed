"""The package as pip installs it, used outside the checkout. Its dependencies are this environment's."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
OFFLINE = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check"]


def call(*command, **where):
    ended = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", **where)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_example_runs_outside_the_checkout(source, tmp_path):
    pytest.importorskip("hatchling", reason="the build backend is not installed")
    if source == "wheel":
        call(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", tmp_path, CHECKOUT)
        (package,) = tmp_path.glob("*.whl")
    elif shutil.which("git") and (CHECKOUT / ".git").exists():
        package = f"git+{CHECKOUT.as_uri()}"
    else:
        pytest.skip("this is not a git checkout")
    site, work = tmp_path / "site", tmp_path / "work"
    call(sys.executable, "-m", "pip", "install", *OFFLINE, "--no-compile", "--target", site, package)
    work.mkdir()
    outside = {"cwd": work, "env": os.environ | {"PYTHONPATH": str(site)}}
    found = call(sys.executable, "-c", "import forecast_cli.core.bundled as b; print(b.root())", **outside)
    assert Path(found.strip()).is_relative_to(site.resolve())

    command = shutil.which("forecast", path=site / "bin")
    call(command, "init", "--example", "hangzhou_lstm", **outside)
    # The LSTM's own settings are the smoke runs' to try; every file of the example is still read.
    quick = ["model=elm", "compare=[]", "keywords.2=list", "split.test=7", "intervals=false"]
    assert "simulated" in call(command, "run", *(f"--set={key}" for key in quick), **outside)
    (run,) = (work / "runs").iterdir()
    assert json.loads((run / "manifest.json").read_bytes())["status"] == "complete"
    assert (run / "report.html").exists()
    assert list(run.glob("plots/*.png"))
