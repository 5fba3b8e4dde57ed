"""Many series through the whole command: two workers beside one, ten times the series, and `predict` beside peers.

python benchmarks/scale.py monthly [--series 366]
python benchmarks/scale.py daily TABLE [--series 100] [--peers OTHER_ENV/bin/python]

The monthly series are the Tourism competition's. The daily ones are the last three years of TABLE's columns. Noisy
copies make up the number, so this says nothing about accuracy. The peers need statsforecast, mlforecast and lightgbm.
Run it on a quiet machine: the ratio of the workers is of wall-clock time.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from forecast_cli.data.catalog import tourism_series

MONTHLY = "dataset: {path: series.csv, series: name}\nsplit: {test: 24, horizon: 24}\n"
DAILY = "dataset: {path: series.csv, series: all, holidays: CN}\nsplit: {horizon: 14}\n"
READ = """import pandas as pd
rows = pd.read_csv("series.csv", parse_dates=["date"], index_col="date").interpolate(limit_direction="both")
rows = rows.rename_axis("ds").reset_index().melt("ds", var_name="unique_id", value_name="y")
"""
PEERS = {
    "statsforecast's MSTL": """from statsforecast import StatsForecast
from statsforecast.models import MSTL
StatsForecast([MSTL([7, 365])], "D").forecast(14, rows, level=[80, 95]).to_csv("peer.csv")""",
    "mlforecast's LightGBM": """from lightgbm import LGBMRegressor
from mlforecast import MLForecast
from mlforecast.utils import PredictionIntervals
lags = [*range(1, 15), 21, 28, 364]
model = MLForecast([LGBMRegressor(n_jobs=1)], "D", lags=lags, date_features=["dayofweek", "month"])
model.fit(rows, prediction_intervals=PredictionIntervals(n_windows=5, h=14))
model.predict(14, level=[80, 95]).to_csv("peer.csv")""",
}


@dataclass
class Measured:
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak, over the command and its workers together."""
    run: Path | None = None


def timed(command, folder):
    started, peak, cpu = time.perf_counter(), 0, {}
    main = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    while main.poll() is None:
        with suppress(psutil.Error):
            family = [main, *main.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in family))
            cpu |= {process.pid: sum(process.cpu_times()[:2]) for process in family}
        time.sleep(0.1)
    if main.returncode:
        sys.exit(f"{command[:4]} ended with status {main.returncode}")
    return Measured(time.perf_counter() - started, sum(cpu.values()), peak / 1e6)


def measured(folder, jobs, command="run"):
    found = timed(
        [sys.executable, "-m", "forecast_cli", command, "--jobs", str(jobs), "--out", f"jobs-{jobs}"], folder
    )
    (found.run,) = (folder / f"jobs-{jobs}").iterdir()
    return found


def show(job, each):
    print(f"| {job} | {each.seconds:.1f} | {each.cpu_seconds:.1f} | {each.megabytes:,.0f} |", flush=True)
    return each


def project(folder, table, config):
    folder.mkdir()
    table.to_csv(folder / "series.csv")
    (folder / "forecast.yaml").write_text(config)
    return folder


def monthly(scratch, series):
    rng, tables = np.random.default_rng(0), []
    for name, values in list(tourism_series().items())[:series]:
        for copy in range(10):
            noisy = values * rng.lognormal(0, 0.05 if copy else 0, len(values))
            tables.append(noisy.round(4).rename_axis("date").to_frame("value").assign(name=f"{name}-{copy}"))
    few = project(scratch / "few", pd.concat(tables[::10]), MONTHLY)
    one, two = (show(f"{series} series, --jobs {jobs}", measured(few, jobs)) for jobs in (1, 2))
    if (one.run / "forecasts.csv").read_bytes() != (two.run / "forecasts.csv").read_bytes():
        sys.exit("one worker and two gave different forecasts")
    show(
        f"{len(tables):,} series, --jobs 2",
        measured(project(scratch / "many", pd.concat(tables), MONTHLY), 2),
    )


def daily(scratch, path, series, peers):
    table = pd.read_csv(path, index_col=0).rename_axis("date")[-1095:]
    table = table.iloc[:, np.arange(series) % table.shape[1]].set_axis(
        [f"s{at}" for at in range(series)], axis=1
    )
    folder = project(
        scratch / "days", (table * np.random.default_rng(0).lognormal(0, 0.03, table.shape)).round(), DAILY
    )
    one, two = (show(f"`predict`, --jobs {jobs}", measured(folder, jobs, "predict")) for jobs in (1, 2))
    if (one.run / "forecasts.csv").read_bytes() != (two.run / "forecasts.csv").read_bytes():
        sys.exit("one worker and two gave different forecasts")
    for name, code in PEERS.items() if peers else ():
        show(name, timed([peers, "-c", READ + code], folder))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=["monthly", "daily"])
    parser.add_argument("table", nargs="?", type=Path)
    parser.add_argument("--series", type=int)
    parser.add_argument("--peers")
    options = parser.parse_args()
    print("| job | seconds | CPU seconds | peak MB |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        if options.kind == "monthly":
            monthly(Path(scratch), options.series or 366)
        else:
            daily(Path(scratch), options.table, options.series or 100, options.peers)


if __name__ == "__main__":
    main()
