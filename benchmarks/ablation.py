"""What each of `auto`'s members and rules is worth: the wide benchmark without it, over the same with it.

python benchmarks/ablation.py FOLDER                      # FOLDER holds a table for each set, as for flows.py
python benchmarks/ablation.py FOLDER "the trees" --earlier 1

The networks are not trained again, so a rule that shaped their inputs may seem to be worth a little more than it is.
"""

import argparse
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from flows import run_task, tasks

from forecast_cli.models.calendar.fitted import FittedCalendar
from forecast_cli.models.calendar.options import CalendarOptions


def calendar_alone(snapshot, fold):
    return FittedCalendar.of(CalendarOptions(growth="steady"), snapshot)


def never_shut(timetable):
    return np.zeros(len(timetable.shut)), np.zeros((len(timetable.origins), timetable.snapshot.horizon))


WITHOUT = {
    "the networks": {
        "models.auto.days.LearnedDays": calendar_alone,
        "models.auto.seasons.LearnedSeasons": calendar_alone,
    },
    "inferred closures": {"core.timetable.Timetable.chances": never_shut},
    "the months' level, far ahead": {"models.auto.far_ahead.NEAR_DAYS": 1000},
    "the trees within the day": {"models.auto.hours.LEAST_DAYS": 10_000},
    "setting collapses aside": {
        "core.shocks.disrupted": lambda actual, frequency: np.zeros(len(actual), bool)
    },
    "days that recur": {"models.calendar.recurring.LEAST_SIZE": 1e9},
}


def errors(options, changes):
    with ExitStack() as patches:
        for name, value in changes.items():
            patches.enter_context(patch(f"forecast_cli.{name}", value))
        return pd.DataFrame([run_task(task, options)[0] for task in tasks()])[["mae", "range"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=list(WITHOUT))
    parser.add_argument("--earlier", type=int, default=0)
    parser.set_defaults(model="auto", jobs=1)
    options = parser.parse_args()
    whole = errors(options, {})
    print("| without | tasks changed | MAE | ranges | MAE, at worst |\n|---|--:|--:|--:|--:|")
    for part in options.parts:
        ratios = errors(options, WITHOUT[part]) / whole
        ratios = ratios[~np.isclose(ratios["mae"], 1, rtol=1e-6)]
        mae, ranges = np.exp(np.log(ratios).mean())
        print(
            f"| {part} | {len(ratios)} | {mae:.3f} | {ranges:.3f} | {ratios['mae'].max():.2f} |", flush=True
        )


if __name__ == "__main__":
    main()
