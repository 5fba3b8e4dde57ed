"""Every model and decomposition on two years of simulated days and on twenty, beside a peer, in CPU time.

python benchmarks/speed.py [--statsforecast PYTHON] [NAME ...]

statsforecast needs an older pandas, so it is timed in the Python of another environment.
"""

import argparse
import logging
import os
import subprocess
import time
import warnings
from functools import partial

import lightgbm  # noqa: F401  Or the first model that grows trees would pay for this.
import numba
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from forecast_cli.core.periods import Frequency
from forecast_cli.data.dataset import Dataset
from forecast_cli.decomposition import DECOMPOSITIONS, Eemd
from forecast_cli.keywords import RandomForest
from forecast_cli.models import MODELS
from forecast_cli.models.lags import Lags
from forecast_cli.models.neural.torch_network import PERIODS_PER_EPOCH
from forecast_cli.models.scaling import Scaler

SIZES, WARM_UP, HORIZON, KEYWORDS = (730, 7300), 100, 7, 26
EPOCHS = 10
EEMD_SIZES = (108, 272, 1221)
STATSFORECAST = {"arima": "AutoARIMA", "ets": "AutoETS", "theta": "Theta"}
IN_OTHER_PYTHON = """
import sys, time, numpy as np
from statsforecast import models
values, model = np.frombuffer(sys.stdin.buffer.read()).copy(), getattr(models, sys.argv[1])(season_length=7)
model.forecast(values[:30], 7)
started = time.process_time()
model.forecast(values, 7)
print(time.process_time() - started)
"""


def snapshot_of(rows, keywords=0):
    """A week, a year, a wandering level and noise."""
    rng, days = np.random.default_rng(0), np.arange(rows)
    level = np.sin(2 * np.pi * days / 365) + 0.05 * rng.normal(size=rows).cumsum()
    values = 1000 + 50 * (level + np.sin(2 * np.pi * days / 7) + 0.4 * rng.normal(size=rows))
    dates = pd.date_range("2000-01-03", periods=rows)
    search = pd.DataFrame(values[:, None] + rng.normal(0, 50, (rows, keywords)), dates).add_prefix("k")
    dataset = Dataset(Frequency.DAILY, pd.Series(values, dates), search, pd.DataFrame(index=dates))
    return dataset.as_of(rows - 1, HORIZON)


def cpu_time():
    """With that of finished subprocesses, where Prophet does its work."""
    return time.process_time() + sum(os.times()[2:4])


def seconds(job):
    """The least of as many runs as fit in a third of a second."""
    times = []
    while sum(times) < 0.3 and len(times) < 25:
        started = cpu_time()
        job()
        times.append(cpu_time() - started)
    return min(times)


def standard(snapshot):
    return (snapshot.target - snapshot.target.mean()) / snapshot.target.std()


def windows(snapshot):
    samples = Lags(14, 1, HORIZON).samples(snapshot)
    return [Scaler.min_max(values).scale(values) for values in (samples.inputs, samples.targets)]


def model(name, snapshot, **options):
    kind = MODELS.kinds[name](**options)
    return seconds(lambda: kind.fit(snapshot, np.random.default_rng(0)).predict(snapshot))


def decomposition(name, snapshot):
    method = DECOMPOSITIONS.kinds[name](sampling="ordinary").suited_to(snapshot)
    return seconds(partial(method.split, snapshot.target, method.count(len(snapshot)), 0))


def stage(snapshot):
    snapshot = snapshot_of(len(snapshot), KEYWORDS)
    return seconds(partial(RandomForest().select, snapshot, np.random.default_rng(0)))


def modes(snapshot):
    return len(snapshot).bit_length() - 2


def statsforecast(python, name, snapshot):
    values = snapshot.target[-1500:] if name == "arima" else snapshot.target  # Our `window`.
    command = [python, "-c", IN_OTHER_PYTHON, STATSFORECAST[name]]
    return float(subprocess.run(command, input=values.tobytes(), capture_output=True, check=True).stdout)


def prophet(snapshot):
    from prophet import Prophet

    logging.getLogger("cmdstanpy").disabled = True
    table = pd.DataFrame({"ds": snapshot.dates}).assign(y=pd.Series(snapshot.target))
    return seconds(
        lambda: Prophet(uncertainty_samples=0).fit(table[:-HORIZON][-1500:]).predict(table[-HORIZON:])
    )


def regressor(name, snapshot):
    """The library's own defaults on the same lags. Where it gives one output, a step is timed for all."""
    from lightgbm import LGBMRegressor
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.svm import SVR

    inputs, targets = windows(snapshot)
    if name == "random_forest":
        return 5 * seconds(partial(RandomForestRegressor(20).fit, inputs, targets))
    estimator = SVR() if name == "svr" else LGBMRegressor(n_jobs=1, verbose=-1)
    return HORIZON * seconds(partial(estimator.fit, inputs, targets[:, HORIZON // 2]))


def perceptrons(snapshot):
    from sklearn.neural_network import MLPRegressor

    inputs, targets = windows(snapshot)
    options = {"activation": "tanh", "early_stopping": True, "max_iter": 1000, "random_state": 0}
    return seconds(
        lambda: [
            MLPRegressor(hidden_layer_sizes=size, **options).fit(inputs, targets) for size in range(6, 16)
        ]
    )


def darts(name, snapshot):
    """The same cell, units, window, batch and samples in an epoch, with its logging and validation off."""
    from darts import TimeSeries
    from darts.models import BlockRNNModel

    logging.disable()
    series = TimeSeries.from_values(standard(snapshot).astype(np.float32))
    quiet = {"accelerator": "cpu", "enable_progress_bar": False, "enable_model_summary": False}

    def job():
        network = BlockRNNModel(
            14, HORIZON, model=name.upper(), hidden_dim=64, batch_size=32, pl_trainer_kwargs=quiet
        )
        network.fit(series, epochs=EPOCHS, max_samples_per_ts=min(PERIODS_PER_EPOCH // 14, len(series) - 20))
        network.predict(HORIZON)

    return seconds(job)


def mealpy(snapshot):
    """Its BES, with a NumPy `pinv` for each candidate. Five of the hundred iterations are timed."""
    from mealpy import BES, FloatVar

    inputs, targets = windows(snapshot)
    seen, ones = len(inputs) * 4 // 5, np.ones(15 * 20)

    def cost(position):
        layer = position.reshape(15, 20)
        units = 1 / (1 + np.exp(-(inputs @ layer[:-1] + layer[-1])))
        return np.mean((units[seen:] @ (np.linalg.pinv(units[:seen]) @ targets[:seen]) - targets[seen:]) ** 2)

    problem = {"obj_func": cost, "bounds": FloatVar(lb=-ones, ub=ones), "minmax": "min", "log_to": None}
    return 301 / 16 * seconds(lambda: BES.OriginalBES(epoch=5, pop_size=30).solve(problem, seed=0))


def pyemd_rs(snapshot):
    import pyemd_rs

    return seconds(partial(pyemd_rs.emd, standard(snapshot)))


def pyemd(name, snapshot):
    """With the same noise (its EEMD scales it by the range) and modes. Ten of the hundred trials are timed."""
    from PyEMD import CEEMDAN, EEMD

    values, options = standard(snapshot), {"trials": 10, "parallel": False}
    peer = (
        EEMD(noise_width=Eemd().noise / np.ptp(values), **options) if name == "eemd" else CEEMDAN(**options)
    )
    peer.noise_seed(0)
    return 10 * seconds(partial(peer, values, max_imf=modes(snapshot)))


def vmdpy(snapshot):
    from vmdpy import VMD

    return seconds(partial(VMD, standard(snapshot), 2000, 0, modes(snapshot), 0, 1, 1e-7))


def pyts(snapshot):
    from pyts.decomposition import SingularSpectrumAnalysis

    return seconds(partial(SingularSpectrumAnalysis(14).transform, standard(snapshot)[None]))


def stl(snapshot):
    from statsmodels.tsa.seasonal import STL

    return seconds(lambda: STL(snapshot.target, 7, 11).fit())


def permutations(snapshot):
    """Twenty of the hundred trees are timed, and each keyword is shuffled once."""
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.inspection import permutation_importance

    rows = snapshot_of(len(snapshot), KEYWORDS).search, snapshot.target
    forest = RandomForestRegressor(20, max_features=1 / 3, min_samples_leaf=5)
    return 5 * seconds(lambda: permutation_importance(forest.fit(*rows), *rows, n_repeats=1))


PEERS = {
    "prophet": ("Prophet alone", prophet),
    "svr": ("scikit-learn, one for each step", partial(regressor, "svr")),
    "random_forest": ("scikit-learn, one for all steps", partial(regressor, "random_forest")),
    "lightgbm": ("LightGBM, one for each step", partial(regressor, "lightgbm")),
    "bp": ("scikit-learn's MLP, the same ten sizes", perceptrons),
    "lstm": (f"darts, {EPOCHS} epochs each", partial(darts, "lstm")),
    "gru": (f"darts, {EPOCHS} epochs each", partial(darts, "gru")),
    "bes_elm": ("mealpy", mealpy),
    "emd": ("pyemd-rs", pyemd_rs),
    "eemd": ("PyEMD", partial(pyemd, "eemd")),
    "ceemdan": ("PyEMD", partial(pyemd, "ceemdan")),
    "vmd": ("vmdpy", vmdpy),
    "stl": ("statsmodels alone", stl),
    "ssa": ("pyts", pyts),
    "stage": ("scikit-learn's permutation importance", permutations),
}


def shown(taken):
    return f"{taken:.1f} s" if taken >= 1 else f"{1000 * taken:.3g} ms"


def cells(ours, peer, sizes):
    for job in filter(None, (ours, peer)):
        job(snapshot_of(WARM_UP))  # Imports and compiles.
    for snapshot in map(snapshot_of, sizes):
        taken = ours(snapshot)
        yield f"{shown(taken)} | {peer(snapshot) / taken:.1f}" if peer else f"{shown(taken)} |"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*")
    parser.add_argument("--statsforecast")
    given = parser.parse_args()
    jobs = {name: partial(model, name) for name in MODELS.kinds if name not in ("combine", "pickup")}
    jobs |= {name: partial(model, name, epochs=EPOCHS, early_stopping=False) for name in ("lstm", "gru")}
    jobs |= {name: partial(decomposition, name) for name in DECOMPOSITIONS.kinds} | {"stage": stage}
    for name in STATSFORECAST if given.statsforecast else ():
        PEERS[name] = "statsforecast", partial(statsforecast, given.statsforecast, name)

    print("| job | peer | " + " | ".join(f"{rows:,} rows | times faster" for rows in SIZES) + " |")
    print("|---|---|" + "--:|--:|" * len(SIZES))
    for name in given.names or jobs:
        label, peer = PEERS.get(name, ("", None))
        print(f"| `{name}` | {label} | {' | '.join(cells(jobs[name], peer, SIZES))} |", flush=True)
    if "eemd" in (given.names or jobs):
        for rows, cell in zip(EEMD_SIZES, cells(jobs["eemd"], PEERS["eemd"][1], EEMD_SIZES), strict=True):
            print(f"`eemd` at {rows:,} rows: {cell}")


if __name__ == "__main__":
    import scipy.linalg  # noqa: F401  Its own BLAS must be loaded to be limited.

    numba.config.NUMBA_NUM_THREADS = 1
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main()
