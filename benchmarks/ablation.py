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
from forecast_cli.models.auto.members import NETWORK, fit_members

from forecast_cli.models.calendar.design import robustness_for


def without_network(*given):
    main, members = fit_members(*given)
    return main, [member for member in members if member.name != NETWORK]


WITHOUT = {
    "the networks": {"models.auto.combination.fit_members": without_network},
    "the calendar as a member": {"models.auto.combination.TOLERANCE": 1e-9},
    "the trees": {"models.auto.correction.Corrected.of": lambda *given: None},
    "less weight for a member that strays": {"models.auto.combination.TOLERANCE": 1e9},
    "the panel's other series": {"models.auto.Auto.reads_panel": False},
    "setting collapses aside": {
        "core.shocks.disrupted": lambda actual, frequency: np.zeros(len(actual), bool)
    },
    "inferred closures": {
        "core.closures.chance_shut": lambda shut, counts, seen, **kind: np.zeros(len(seen.dates))
    },
    "the filter's jumps": {
        "models.calendar.fitted.robustness_for": lambda *given: robustness_for(*given)._replace(jump_size=0.0)
    },
    "odd days that recur": {
        f"models.calendar.{module}.recurring_effects": lambda *given: [] for module in ("fitted", "design")
    },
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
