"""The unit of work: one fit of one model on one series, and the forecasts that it serves."""

import hashlib
import time
import traceback
import warnings
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from forecast_cli.backtest.assemble import assemble
from forecast_cli.backtest.look_ahead import leaking
from forecast_cli.backtest.plan import Block, Plan
from forecast_cli.config.lineup import Entry
from forecast_cli.core.errors import ForecastError, InputError
from forecast_cli.core.forecaster import Details, Forecaster
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.data.dataset import Dataset

SNAPSHOTS_AT_ONCE = 64


@dataclass(frozen=True)
class Unit:
    dataset: Dataset
    plan: Plan
    entry: Entry
    repeat: int
    block: Block
    seed: int
    explains: bool
    """Whether its outcome carries the fit's details."""

    @property
    def key(self) -> str:
        identity = (self.dataset.series, self.entry.name, self.repeat, self.block.origins[0])
        return hashlib.sha256(repr(identity).encode()).hexdigest()[:24]

    def rng(self) -> np.random.Generator:
        """Independent of order, workers and other models. Twins share draws, so only their difference shows."""
        model = int.from_bytes(hashlib.sha256((self.entry.twin or self.entry.name).encode()).digest()[:8])
        return np.random.default_rng([self.seed, model, self.repeat, self.block.origins[0]])


@dataclass(frozen=True)
class Outcome:
    key: str
    seconds: float
    forecasts: Array | None = None
    """A row per origin; None if the fit failed."""
    in_sample: Array | None = None
    """From the first scored fit."""
    details: Details = field(default_factory=dict)
    failure: str = ""
    trace: str = ""


def units_of(dataset: Dataset, plan: Plan, entries: list[Entry], seed: int) -> list[Unit]:
    return [
        Unit(dataset, plan, entry, repeat, block, seed, explains=repeat == 0 and block is plan.blocks[-1])
        for entry in entries
        for repeat in range(entry.repeats)
        for block in plan.blocks
    ]


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  It has a BLAS of its own, which must be loaded to be limited.

    return ThreadpoolController()


def run_unit(unit: Unit) -> Outcome:
    started = time.perf_counter()
    try:
        # Sums depend on how they are split over threads; results must not depend on `--jobs`.
        with _thread_pools().limit(limits=1), warnings.catch_warnings(action="ignore"):
            forecasts, in_sample, details = _fit_and_forecast(unit)
    except Exception as error:
        if isinstance(error, InputError) and unit.dataset.series is None and not unit.block.calibrates:
            raise
        cause = str(error) if isinstance(error, ForecastError) else f"{type(error).__name__}: {error}"
        return Outcome(unit.key, time.perf_counter() - started, failure=cause, trace=traceback.format_exc())
    return Outcome(unit.key, time.perf_counter() - started, forecasts, in_sample, details)


def _fit_and_forecast(unit: Unit) -> tuple[Array, Array | None, Details]:
    dataset, plan, origins = unit.dataset, unit.plan, unit.block.origins
    forecaster: Forecaster = assemble(unit.entry, unit.seed)
    if unit.entry.look_ahead:
        forecaster, dataset = leaking(unit.entry, dataset, plan, unit.seed)

    training = dataset.as_of(origins[0], plan.horizon)
    fitted = forecaster.fit(training, unit.rng())
    rows: list[Array] = []
    for start in range(0, len(origins), SNAPSHOTS_AT_ONCE):
        snapshots = [
            dataset.as_of(origin, plan.horizon) for origin in origins[start : start + SNAPSHOTS_AT_ONCE]
        ]
        rows += map(_in_range, fitted.predict_many(snapshots), snapshots)
    forecasts = np.array(rows, dtype=float)
    if forecasts.shape != (len(origins), plan.horizon) or not np.isfinite(forecasts).all():
        raise ForecastError("it did not give a finite number for every step")

    is_first = origins[0] == plan.origins[0]
    in_sample = _in_range(fitted.in_sample(training), training) if is_first else None
    return forecasts, in_sample, fitted.details() if unit.explains else {}


def _in_range(values: Array, snapshot: Snapshot) -> Array:
    """A series that has never been negative is a count."""
    return np.maximum(values, 0.0) if snapshot.target.min() >= 0 else values
