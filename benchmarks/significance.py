"""How often each test tells simulated models apart at the 5% level: equal ones, and one that is 10% better.

python benchmarks/significance.py            # the table of docs/scores.md
"""

import argparse

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from forecast_cli.report.tables.export import markdown
from forecast_cli.report.tables.table import Table
from forecast_cli.scoring.significance import LEVEL, Losses

MODELS = 5
CASES = {
    "12 origins": {"origins": 12},
    "22 origins, 3 overlap": {"origins": 22, "overlap": 3},
    "52 origins, 7 overlap": {"origins": 52, "overlap": 7},
    "120 origins": {"origins": 120},
    "120 origins, errors that persist": {"origins": 120, "persistence": 0.7},
    "364 origins": {"origins": 364},
    "120 origins, 3 repeats": {"origins": 120, "repeats": 3},
    "120 origins, 10 repeats": {"origins": 120, "repeats": 10},
    "120 origins, 3 repeats against a fixed model": {"origins": 120, "repeats": 3, "fixed": 1},
    "30 series, 3 repeats": {"origins": 30, "repeats": 3, "overlap": None},
}


def simulated(rng, origins, overlap=1, persistence=0.0, repeats=1, fixed=0, gain=0.0, models=MODELS):
    """Absolute errors of equal models, the last of them then cut by `gain`. The first `fixed` are not random.

    The errors of two models correlate at 0.8. A seed adds a bias, which moves its MAE by about 7%.
    """
    steps = overlap or 1

    def errors(rows):
        shocks = rng.normal(size=(rows, origins + steps + 30))
        lasting = lfilter([(1 - persistence**2) ** 0.5], [1, -persistence], shocks)
        return lfilter(np.ones(steps) / steps**0.5, 1, lasting)[:, -origins:]

    shared, columns = errors(1), {}
    for model in range(models):
        own, bias = 0.8**0.5 * shared + 0.2**0.5 * errors(1), 0.33
        if repeats > 1 and model >= fixed:
            own = (own + bias * rng.normal(size=(repeats, 1))) / (1 + bias**2) ** 0.5
        losses = np.abs(own) * (1 - gain * (model == models - 1))
        columns |= {(str(model), repeat): row for repeat, row in enumerate(losses)}
    return Losses(
        pd.DataFrame(columns), overlap, [str(model) for model in range(fixed, models) if repeats > 1]
    )


def rejections(case, trials, gain=0.0):
    """The share of trials in which each test finds a difference."""
    rng, found = np.random.default_rng(0), []
    for _ in range(trials):
        losses = simulated(rng, **case, gain=gain)
        pair = losses.tests([("0", str(MODELS - 1))]).iloc[0]
        kept = losses.confidence_set(list(losses.of_model))["kept"]
        found.append([pair["p_value"] < LEVEL, pair["p_textbook"] < LEVEL, not kept.all()])
    return np.mean(found, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trials", type=int, default=500)
    trials = parser.parse_args().trials
    rows = []
    for name, case in CASES.items():
        shares = zip(rejections(case, trials), rejections(case, trials, gain=0.1), strict=True)
        rows.append([name, *(f"{size:.1%} / {power:.0%}" for size, power in shares)])
    print(
        markdown(Table(pd.DataFrame(rows, columns=["simulated case", "p", "textbook p", "confidence set"])))
    )


if __name__ == "__main__":
    main()
