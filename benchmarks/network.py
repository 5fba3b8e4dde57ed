"""A metro's stations, one period ahead: the whole `forecast run` command beside one plain LightGBM.

python benchmarks/network.py TABLE [--test 451] [--holidays CN] [--copies 1]

TABLE is a CSV file with a row for every period, dates first and then a column for each station.
`--copies 10` adds noisy copies of the stations, to show how time grows; it says nothing about accuracy.
"""

import argparse
import json
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scale import measured

LIKE_DAYS = 5


def plain_lightgbm(path, test):
    """Its MAE. It forecasts the departure from the median of the last like days, over that median's root."""
    import lightgbm

    table = pd.read_csv(path, index_col=0, parse_dates=True)
    dates, day = table.index, pd.Timedelta(days=1) // (table.index[1] - table.index[0])
    like = table.groupby([dates.day_of_week > 4, dates.time])
    with warnings.catch_warnings(action="ignore"):
        usual = np.nanmedian([like.shift(back) for back in range(1, LIKE_DAYS + 1)], axis=0)
    root = np.sqrt(usual + 1)
    departures = (table - usual) / root
    features = [departures.shift(back) for back in (1, 2, 3, 4, day, 7 * day)]
    rows, stations = np.indices(table.shape)
    features += [departures.mean(axis=1).shift().to_numpy()[rows], rows % day, stations]
    features, wanted = np.stack(features, axis=2), departures.to_numpy()
    is_test = rows >= len(table) - test
    taught, scored = ~np.isnan(wanted) & ~is_test, ~np.isnan(wanted) & is_test
    options = {"objective": "l1", "learning_rate": 0.05, "num_leaves": 63, "num_threads": 1, "verbose": -1}
    trees = lightgbm.train(options, lightgbm.Dataset(features[taught], wanted[taught]), 400)
    forecasts = np.maximum(usual[scored] + root[scored] * trees.predict(features[scored], num_threads=1), 0)
    return np.abs(forecasts - table.to_numpy()[scored]).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("table", type=Path)
    parser.add_argument("--test", type=int, default=451)
    parser.add_argument("--holidays", default="CN")
    parser.add_argument("--copies", type=int, default=1)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        folder, table, rng = Path(scratch), pd.read_csv(options.table, index_col=0), np.random.default_rng(0)
        copies = [
            (table * rng.lognormal(0, 0.05, table.shape)).round().add_suffix(f"-{copy}")
            for copy in range(1, options.copies)
        ]
        pd.concat([table, *copies], axis=1).to_csv(folder / "stations.csv")
        dataset = {"path": "stations.csv", "series": "all", "holidays": options.holidays}
        config = {"dataset": dataset, "model": "auto", "split": {"test": options.test, "horizon": 1}}
        (folder / "forecast.yaml").write_text(json.dumps(config))
        ours = measured(folder, jobs=1)
        rows = pd.read_csv(ours.run / "forecasts.csv").query("model == 'auto'").dropna(subset="actual")
        started = time.process_time()
        their_error = plain_lightgbm(folder / "stations.csv", options.test)
        their_seconds = time.process_time() - started

    error = (rows["forecast"] - rows["actual"]).abs().mean()
    below, above = (rows["actual"] < rows["lower_80"]).mean(), (rows["actual"] > rows["upper_80"]).mean()
    print("| | MAE | CPU seconds |\n|---|--:|--:|")
    print(f"| `forecast run`, with the baseline, ranges and report | {error:.2f} | {ours.cpu_seconds:.1f} |")
    print(f"| one LightGBM | {their_error:.2f} | {their_seconds:.1f} |")
    print(f"| ratio | {error / their_error:.3f} | {ours.cpu_seconds / their_seconds:.2f} |")
    print(f"\n{below:.1%} fell below the 80% range and {above:.1%} above. Peak: {ours.megabytes:,.0f} MB.")


if __name__ == "__main__":
    main()
