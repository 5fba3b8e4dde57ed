"""Running the tool in tests: as a command in this process, or on a Dataset with no files."""

import io
import re
import signal
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from forecast_cli.backtest.job import Job
from forecast_cli.backtest.workers import Workers
from forecast_cli.cli.app import main
from forecast_cli.config.spec import Config
from forecast_cli.data.dataset import Data
from forecast_cli.pipeline import compute
from tests.samples import weekly_pattern


@dataclass
class Ended:
    status: int
    out: str
    err: str


def forecast(*arguments):
    out, err, status = io.StringIO(), io.StringIO(), 0
    handler = signal.getsignal(signal.SIGTERM)
    with redirect_stdout(out), redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
    signal.signal(signal.SIGTERM, handler)
    return Ended(status, out.getvalue(), err.getvalue())


def examples(page):
    """The Python in a page of the manual."""
    text = (Path(__file__).resolve().parents[1] / "docs" / page).read_text(encoding="utf-8")
    return re.findall(r"```python\n(.*?)```", text, flags=re.S)


def job_of(*datasets, **settings):
    plain = {"dataset": {"path": "unread.csv"}, "model": "naive", "intervals": False, "keyword_gain": False}
    return Job.backtest(Config.model_validate(plain | settings), Data(list(datasets)))


def backtest(*datasets, **settings):
    return compute(job_of(*datasets, **settings), Workers())


def park(rows=140, start="2023-01-02"):
    """Daily visitors, a keyword that leads them by a day, and one that is noise."""
    rng = np.random.default_rng(1)
    interest = rng.normal(50, 10, rows + 1)
    columns = {
        "date": pd.date_range(start, periods=rows),
        "visitors": weekly_pattern(rows) + interest[:-1],
        "tickets": interest[1:],
        "weather": rng.normal(50, 10, rows),
    }
    return pd.DataFrame(columns).round({"visitors": 2, "tickets": 2, "weather": 2})


@dataclass
class Project:
    """A user's folder, with a table and a config."""

    folder: Path

    @property
    def config(self):
        return self.folder / "park.yaml"

    @property
    def runs(self):
        return sorted(
            (self.folder / "runs").glob("*"), key=lambda run: (run.name[:15], len(run.name), run.name)
        )

    def write(self, table=None, dataset=None, **settings):
        (park() if table is None else table).to_csv(self.folder / "park.csv", index=False)
        source = {"path": "park.csv", "target": "visitors"} | (dataset or {})
        tree = {"dataset": source, "model": "naive", "split": {"test": 28, "horizon": 2}} | settings
        self.config.write_text(yaml.safe_dump(tree, allow_unicode=True, sort_keys=False), encoding="utf-8")
        return self

    def run(self, *arguments):
        return forecast("run", self.config, "--out", self.folder / "runs", *arguments)

    def predict(self, *arguments):
        return forecast("predict", self.config, "--out", self.folder / "runs", *arguments)

    def table(self, name):
        """From the newest run."""
        return pd.read_csv(self.runs[-1] / f"{name}.csv", encoding="utf-8-sig")
