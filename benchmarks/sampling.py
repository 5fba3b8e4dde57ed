"""Ordinary against stepwise sampling, and against no decomposition, on the public data sets.

python benchmarks/sampling.py [emd] [eemd] [ceemdan] [vmd] [stl] [ssa]
"""

import sys

import numpy as np
from threadpoolctl import threadpool_limits

from forecast_cli.data.load import load
from forecast_cli.data.spec import DatasetSpec
from forecast_cli.decomposition import Ceemdan, Eemd, Emd, Ssa, Stl, Vmd
from forecast_cli.models.elm.bes_elm import BesElm
from forecast_cli.models.elm.plain import Elm
from forecast_cli.models.naive import SeasonalNaive
from forecast_cli.models.neural.bp import Bp
from forecast_cli.models.neural.nar import Nar
from forecast_cli.models.wrappers.decomposed import Decomposed

# Periods left off the end (the accuracy tasks' test spans), periods scored before them, horizon and step.
TASKS = {
    "shanghai_metro": (364, 182, 7, 7),
    "siguniang": (182, 182, 7, 7),
    "hongkong_daily": (364, 182, 7, 7),
    "malaysia_rail": (364, 182, 7, 7),
    "japan_from_china": (24, 18, 3, 1),
    "macau": (24, 18, 3, 1),
}
MODELS = (Elm(), BesElm(iterations=10), Bp(hidden=6), Nar(hidden=6))
METHODS = {each.type: each for each in (Emd(), Eemd(), Ceemdan(trials=20), Vmd(), Stl(), Ssa())}
SAMPLINGS = ("ordinary", "stepwise")


def task(name):
    """A snapshot at each origin, without keywords, and what followed it."""
    dataset = load(DatasetSpec(name=name, search=[])).datasets[0]
    unused, scored, horizon, step = TASKS[name]
    end = len(dataset) - unused
    origins = range(end - scored - 1, end - horizon, step)
    actual = np.array([dataset.target.to_numpy()[origin + 1 :][:horizon] for origin in origins])
    return [dataset.as_of(origin, horizon) for origin in origins], actual


def error(model, snapshots, actual, seed=0):
    fitted = model.fit(snapshots[0], np.random.default_rng(seed))
    return np.nanmean(np.abs(fitted.predict_many(snapshots) - actual))


def relative_errors(model, tasks):
    """Each set's MAE over that of seasonal naive."""
    return np.array([error(model, *each) / error(SeasonalNaive(), *each) for each in tasks])


def print_row(label, errors):
    """`errors` has a row for the plain model and for each sampling."""
    means = " | ".join(f"{mean:.2f}" for mean in np.exp(np.log(errors).mean(axis=1)))
    print(f"| {label} | {means} | {(errors[2] < errors[1]).sum()} of {errors.shape[1]} |", flush=True)


def main(names):
    tasks = [task(name) for name in TASKS]
    plain = [relative_errors(model, tasks) for model in MODELS]
    print("| hybrid | no decomposition | ordinary | stepwise | stepwise beats ordinary |")
    print("|---|---|---|---|---|")
    for name in names:
        methods = [METHODS[name].model_copy(update={"sampling": sampling}) for sampling in SAMPLINGS]
        errors = []
        for model, alone in zip(MODELS, plain, strict=True):
            hybrids = [relative_errors(Decomposed(method, model, 0), tasks) for method in methods]
            errors.append(np.array([alone, *hybrids]))
            print_row(f"{name}-{model.type}", errors[-1])
        print_row(f"**{name}, all four**", np.hstack(errors))


if __name__ == "__main__":
    with threadpool_limits(1):
        main(sys.argv[1:] or METHODS)
