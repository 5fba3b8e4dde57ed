"""`auto`'s backtest of the Shanghai Metro task beside Chronos-2 with the calendar, in wall-clock time.

python benchmarks/auto_speed.py

`auto` runs through the whole pipeline on one core, with its intervals. Chronos is called directly on every
core, with its weights already loaded, and forecasts only the test origins.
"""

import os
import time
from pathlib import Path

import numpy as np
import torch
from chronos import Chronos2Pipeline

from forecast_cli.backtest.job import Job
from forecast_cli.backtest.workers import Workers
from forecast_cli.config.load import load_config
from forecast_cli.data.load import load
from forecast_cli.models.chronos import CALENDAR_INPUTS, WEIGHTS
from forecast_cli.pipeline import compute


def task_of(snapshot):
    known = {
        n: c for n, c in zip(snapshot.known_names, snapshot.known.T, strict=True) if n in CALENDAR_INPUTS
    }
    return {
        "target": snapshot.actual,
        "past_covariates": {name: column[: len(snapshot)] for name, column in known.items()},
        "future_covariates": {name: column[len(snapshot) :] for name, column in known.items()},
    }


def main():
    config = load_config(Path(__file__).with_name("tasks") / "shanghai_metro.yaml")
    job = Job.backtest(config, load(config.dataset))
    started = time.perf_counter()
    mae = compute(job, Workers()).tables["metrics"].query("part == 'test'")["mae"].iloc[0]
    ours = time.perf_counter() - started
    print(f"auto: {ours:.1f} s, MAE {mae:.2f}")

    dataset, plan = job.plans[0]
    tasks = [task_of(dataset.as_of(origin, plan.horizon)) for origin in plan.origins]
    pipeline = Chronos2Pipeline.from_pretrained(WEIGHTS)
    torch.set_num_threads(os.cpu_count())
    started = time.perf_counter()
    quantiles = pipeline.predict(tasks, plan.horizon, batch_size=20)
    theirs = time.perf_counter() - started
    medians = np.array([found[0, pipeline.quantiles.index(0.5)] for found in quantiles])
    actual = dataset.target.to_numpy()[np.array(plan.origins)[:, None] + np.arange(1, plan.horizon + 1)]
    print(f"Chronos-2 with the calendar: {theirs:.1f} s, MAE {np.nanmean(np.abs(medians - actual)):.2f}")
    print(f"auto is {theirs / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
