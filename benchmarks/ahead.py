"""What bookings on hand and weather forecasts are worth: six real tasks, beside the best peer on each.

python benchmarks/ahead.py FOLDER                  # FOLDER holds a table for each set, and its bookings or forecasts
python benchmarks/ahead.py FOLDER fukui_hotels     # some tasks
python benchmarks/ahead.py FOLDER --earlier 1      # the span before the test, for choosing settings

`mae` is a ratio to the best peer, `Chronos-2` to that model on history alone, and the rest to models of the same run.
`auto` is scored with the networks that never saw the task's source.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from flows import FOLDS, HERE, TAILS, scored

import forecast_cli as fc


def measured(task, folder, earlier):
    table = pd.read_csv(folder / f"{task.set}.csv", parse_dates=["date"], index_col="date")[[task.column]]
    config = {
        "dataset": {"holidays": task.holidays, task.kind: folder / f"{task.issued}.csv"},
        "model": {"type": "auto", "fold": int(FOLDS[task.fold_of])},
        "split": {"test": task.test, "horizon": task.horizon, "step": task.step, "refit": 56},
    }
    rows = fc.run(config, table[: len(table) - earlier * task.test]).forecasts
    scores = {model: scored(own) for model, own in rows.groupby("model")}
    others = {"without": scores[f"auto-no-{task.kind}"]["mae"]}
    if "pickup" in scores:
        others["pickup"] = scores["pickup"]["mae"]
    if not earlier:
        others |= {"mae": task.best_peer, "Chronos-2": task.chronos2}
    ours = scores["auto"]
    return {name: ours["mae"] / error for name, error in others.items()} | {key: ours[key] for key in TAILS}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("only", nargs="*")
    parser.add_argument("--earlier", type=int, default=0)
    options, tasks = parser.parse_args(), pd.read_csv(HERE / "ahead.csv", index_col="task")
    tasks = tasks.loc[options.only or tasks.index]
    scores = pd.DataFrame(
        [measured(t, options.folder, options.earlier) for t in tasks.itertuples()], tasks.index
    )
    print(scores.round(3).to_string())
    print(np.exp(np.log(scores.drop(columns=list(TAILS))).groupby(tasks["kind"]).mean()).round(3))


if __name__ == "__main__":
    main()
