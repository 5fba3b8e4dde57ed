"""Two workers beside one, and ten times the series, through the whole `forecast run` command.

python benchmarks/scale.py [--series 366] [--model auto]

The series are the Tourism competition's monthly ones. Nine noisy copies of each make the larger set, so
it says nothing about accuracy. Run it on a quiet machine: the ratios are of wall-clock time.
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

CONFIG = "dataset: {{path: series.csv, series: name}}\nmodel: {model}\nsplit: {{test: 24, horizon: 24}}\n"


@dataclass
class Measured:
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak, over the command and its workers together."""
    run: Path


def write_project(folder, series, copies, model):
    rng, tables = np.random.default_rng(0), []
    for name, values in list(tourism_series().items())[:series]:
        for copy in range(copies):
            noisy = values * rng.lognormal(0, 0.05 if copy else 0, len(values))
            tables.append(noisy.round(4).rename_axis("date").to_frame("value").assign(name=f"{name}-{copy}"))
    folder.mkdir()
    pd.concat(tables).to_csv(folder / "series.csv")
    (folder / "forecast.yaml").write_text(CONFIG.format(model=model))
    return folder


def measured(folder, jobs):
    command = [sys.executable, "-m", "forecast_cli", "run", "--jobs", str(jobs), "--out", f"jobs-{jobs}"]
    started, peak, cpu = time.perf_counter(), 0, {}
    main = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    while main.poll() is None:
        with suppress(psutil.Error):
            family = [main, *main.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in family))
            cpu |= {process.pid: sum(process.cpu_times()[:2]) for process in family}
        time.sleep(0.1)
    if main.returncode:
        sys.exit(f"the run ended with status {main.returncode}")
    (run,) = (folder / f"jobs-{jobs}").iterdir()
    return Measured(time.perf_counter() - started, sum(cpu.values()), peak / 1e6, run)


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--series", type=int, default=366, choices=range(1, 367), metavar="N")
    parser.add_argument("--model", default="auto")
    options = parser.parse_args()

    print("| series | jobs | seconds | CPU seconds | peak MB | report MB |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folders = {
            copies: write_project(Path(scratch, str(copies)), options.series, copies, options.model)
            for copies in (1, 10)
        }
        found = []
        for copies, jobs in (1, 1), (1, 2), (10, 2):
            found.append(each := measured(folders[copies], jobs))
            report = (each.run / "report.html").stat().st_size / 1e6
            print(
                f"| {options.series * copies:,} | {jobs} | {each.seconds:.1f} | {each.cpu_seconds:.1f} "
                f"| {each.megabytes:,.0f} | {report:.1f} |",
                flush=True,
            )
        one, two, tenfold = found
        if (one.run / "forecasts.csv").read_bytes() != (two.run / "forecasts.csv").read_bytes():
            sys.exit("one worker and two gave different forecasts")
    print(f"\nTwo workers are {one.seconds / two.seconds:.2f} times as fast as one, with the same forecasts.")
    print(f"Ten times the series take {tenfold.seconds / two.seconds:.1f} times as long.")


if __name__ == "__main__":
    main()
