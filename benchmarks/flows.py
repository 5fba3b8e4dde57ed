"""The wide benchmark: 59 real tasks of ten kinds, beside the best peer on each.

python benchmarks/flows.py FOLDER                     # auto; FOLDER holds a table for each set
python benchmarks/flows.py FOLDER intraday tsa        # some kinds or tasks
python benchmarks/flows.py FOLDER --model "{type: auto, pretrained: true}"
python benchmarks/flows.py FOLDER --earlier 1         # the span before the test, for choosing settings
python benchmarks/flows.py FOLDER panel --total       # each panel's total, beside forecasting it alone

docs/benchmarks.md says where the tables come from. `mae` and `range` are ratios to the best peer.
`auto` is scored with the networks that never saw the task's source.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

import forecast_cli as fc

HERE = Path(__file__).with_name("flows")
FOLDS = pd.read_csv(HERE / "sources.csv", index_col="name")["fold"]
BEST = pd.read_csv(HERE / "peers.csv").groupby("task")[["mae", "range"]].min()
TAILS = {"below 95": "lower_95", "below 80": "lower_80", "above 80": "upper_80", "above 95": "upper_95"}


def table_of(task, folder, earlier):
    table = pd.read_csv(folder / f"{task.set}.csv", parse_dates=["date"], index_col="date")
    series, known = task.columns.split("|"), task.known.split("|") if task.known else []
    table = table.loc[task.start or None : task.end or None]
    table = table[series].join(table[known].ffill().bfill())
    return table[: len(table) - earlier * task.test], series, known


def backtest(task, table, dataset, options):
    split = {key: getattr(task, key) for key in ("test", "horizon", "step", "refit")}
    model = {"type": options.model} if isinstance(options.model, str) else options.model
    if model["type"] == "auto":
        model = {"fold": int(FOLDS[task.set])} | model
    config = {"dataset": dataset | {"holidays": task.holidays}, "model": model, "split": split}
    if "target" in dataset:
        # A limit that about half of the periods pass, known before the test.
        config["above"] = float(table[dataset["target"]][: -task.test][-task.test :].median())
    result = fc.run(config, table, jobs=options.jobs)
    rows = result.forecasts[result.forecasts["model"] == result.manifest.models[0].name]
    return rows.assign(passed=rows["actual"] > config.get("above", np.inf))


def scored(rows):
    rows = rows.dropna(subset="actual")
    actual = rows["actual"]
    misses = {0.1: actual - rows["lower_80"], 0.9: actual - rows["upper_80"]}
    loss = sum(np.maximum(level * miss, (level - 1) * miss) for level, miss in misses.items())
    tails = {
        name: (actual < rows[end] if "below" in name else actual > rows[end]).mean()
        for name, end in TAILS.items()
    }
    return {"mae": (actual - rows["forecast"]).abs().mean(), "range": loss.mean(), **tails}


def tasks():
    return pd.read_csv(HERE / "tasks.csv", keep_default_na=False).itertuples()


def run_task(task, options):
    """Its scores, as ratios to the best peer's unless the span is an earlier one, and its forecasts."""
    table, series, known = table_of(task, options.folder, options.earlier)
    targets = {"series": series} if len(series) > 1 else {"target": series[0]}
    rows = backtest(task, table, targets | {"known": known}, options)
    score = scored(rows)
    if not options.earlier:
        score |= {key: score[key] / BEST.loc[task.task, key] for key in BEST}
    return score, rows


def compare_total(task, table, series, options):
    rows = backtest(task, table, {"series": series, "total": True}, options)
    alone = scored(
        backtest(task, table.sum(axis=1, skipna=False).to_frame("total"), {"target": "total"}, options)
    )
    by_series = rows.pivot_table("forecast", ["origin", "date"], "series")
    gap = (by_series.pop("total") - by_series.sum(axis=1)).abs().max()
    total, parts = scored(rows[rows["series"] == "total"]), scored(rows[rows["series"] != "total"])
    print(
        f"{task.task:16}largest gap {gap:.1g}; MAE {total['mae'] / alone['mae']:.3f} of the total's alone; "
        f"80% range covers {1 - total['below 80'] - total['above 80']:.1%}; parts' MAE {parts['mae']:,.0f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("only", nargs="*")
    parser.add_argument("--model", default="auto", type=yaml.safe_load)
    parser.add_argument("--earlier", type=int, default=0)
    parser.add_argument("--total", action="store_true")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()

    scores, chances = [], []
    for task in tasks():
        if options.only and not {task.task, task.kind} & set(options.only):
            continue
        if options.total:
            compare_total(task, *table_of(task, options.folder, options.earlier)[:2], options)
            continue
        started = time.perf_counter()
        score, rows = run_task(task, options)
        scores.append({"kind": task.kind, **score})
        if "chance_above" in rows and (rows["date"].iloc[1] - rows["date"].iloc[0]).days == 1:
            chances.append(rows.dropna(subset="actual"))
        seconds = time.perf_counter() - started
        print(
            f"{task.task:26}mae {score['mae']:.3f}  range {score['range']:.3f}  {seconds:.0f} s", flush=True
        )
    if scores:
        summarise(pd.DataFrame(scores), chances)


def summarise(scores, chances):
    how = dict.fromkeys(["mae", "range"], lambda ratios: np.exp(np.log(ratios).mean())) | dict.fromkeys(
        TAILS, "mean"
    )
    print(pd.concat([scores, scores.assign(kind="all")]).groupby("kind", sort=False).agg(how).round(3))
    if chances:
        rows = pd.concat(chances)
        fifths = rows.groupby(pd.cut(rows["chance_above"], np.linspace(0, 1, 6), include_lowest=True))
        print(
            fifths.agg(said=("chance_above", "mean"), seen=("passed", "mean"), days=("passed", "size")).round(
                3
            )
        )


if __name__ == "__main__":
    main()
