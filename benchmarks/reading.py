"""Reading and keyword selection as the table grows, beside a bare pandas read of the same file.

python benchmarks/reading.py

Each case runs in a fresh process, on a made-up table, and is timed in processor seconds on one thread.
"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from threadpoolctl import threadpool_limits

from forecast_cli.data.load import load
from forecast_cli.data.spec import DatasetSpec
from forecast_cli.keywords.random_forest import RandomForest
from forecast_cli.keywords.spearman import Spearman

CASES = [
    ("wide", 1_221, 60),
    ("wide", 12_210, 60),
    ("wide", 1_221, 600),
    ("long", 1_221, 82),
    ("long", 1_221, 820),
    ("series", 365, 300),
    ("series", 365, 3_000),
]


def write_table(path, layout, days, columns):
    rng = np.random.default_rng(0)
    level = 5_000 + 2_000 * np.sin(np.arange(days) / 58)
    values = (level[:, None] * rng.lognormal(0, 0.3, (days, columns + 1))).astype(int)
    dates = pd.date_range(end="2024-05-05", periods=days, name="date")
    table = pd.DataFrame(values, dates, ["游客量", *(f"关键词{at}" for at in range(columns))])
    if layout != "wide":
        table = table.melt(var_name="keyword", value_name="index", ignore_index=False).assign(type="all")
    table.to_csv(path, encoding="gbk")


def timed(work):
    """Its result, its seconds, and the most megabytes that the process held meanwhile."""
    process, done, peaks = psutil.Process(), threading.Event(), []

    def watch():
        while not done.wait(0.005):
            peaks.append(process.memory_info().rss)

    threading.Thread(target=watch).start()
    start = time.thread_time()
    result = work()
    seconds = time.thread_time() - start
    done.set()
    return result, seconds, max([*peaks, process.memory_info().rss]) / 1e6


def measure(path, layout):
    import sklearn.tree  # noqa: F401  (its import is no part of the time)

    keys = {"series": "keyword"} if layout == "series" else {"target": "游客量", "search": [{}]}
    idle = psutil.Process().memory_info().rss / 1e6
    data, reading, peak = timed(lambda: load(DatasetSpec(path=path, **keys)))
    bare = timed(lambda: pd.read_csv(path, encoding="gbk", parse_dates=["date"]))[1]
    cells = [f"{reading:.2f} s", f"{reading / bare:.0f}x", f"{peak - idle:.0f} MB ({peak:.0f})"]
    if layout != "wide":
        return [*cells, "", ""]
    dataset = data.datasets[0]
    snapshot = dataset.as_of(len(dataset) - 1, 1)
    for stage in (Spearman(), RandomForest()):
        _, seconds, _ = timed(lambda stage=stage: stage.select(snapshot, np.random.default_rng(0)))
        cells.append(f"{seconds:.2f} s")
    return cells


def main():
    print("| table | reading | times pandas | added memory (peak) | `spearman` | `random_forest` |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for layout, days, columns in CASES:
            write_table(path, layout, days, columns)
            cells = json.loads(subprocess.check_output([sys.executable, __file__, path, layout]))
            shape = f"{days:,} days x {columns:,} {'series' if layout == 'series' else 'keywords'}"
            rows = "wide" if layout == "wide" else f"{days * (columns + 1):,} rows"
            print("|", " | ".join([f"{shape}, {rows}", *cells]), "|", flush=True)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        with threadpool_limits(1):
            print(json.dumps(measure(Path(sys.argv[1]), sys.argv[2])))
    else:
        main()
