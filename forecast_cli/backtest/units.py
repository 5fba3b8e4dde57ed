"""The unit of work: one model's fit at one date, on one series or several, and the forecasts that it serves."""

import hashlib
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from forecast_cli.backtest import panels
from forecast_cli.backtest.assemble import assemble
from forecast_cli.backtest.look_ahead import leaking
from forecast_cli.backtest.panel_fits import ceilings_of, forecast_panel, takes_panel
from forecast_cli.backtest.plan import Block, Plan
from forecast_cli.config.lineup import Entry
from forecast_cli.core import bounds
from forecast_cli.core.distribution import LEVELS, Prediction
from forecast_cli.core.errors import ForecastError, InputError
from forecast_cli.core.forecaster import Details, Fitted, Forecaster
from forecast_cli.core.snapshot import CALENDAR_PREFIX, Array, Panel, Snapshot
from forecast_cli.core.text import _
from forecast_cli.data.dataset import Dataset

SNAPSHOTS_AT_ONCE = 64
ROWS_AT_ONCE = 400_000
"""Bounds the memory of a batch: each snapshot holds a copy of its whole past."""


@dataclass(frozen=True)
class Fit:
    """Of one model on one series."""

    dataset: Dataset
    plan: Plan
    entry: Entry
    repeat: int
    block: Block
    seed: int
    explains: bool
    """Whether its outcome carries the fit's details."""

    @cached_property
    def key(self) -> str:
        identity = (self.dataset.series, self.entry.name, self.repeat, self.block.origins[0])
        return hashlib.sha256(repr(identity).encode()).hexdigest()[:24]

    def rng(self, late_by: int = 0) -> np.random.Generator:
        """Independent of order, workers and other models. Twins share draws, so only their difference shows."""
        model = int.from_bytes(hashlib.sha256((self.entry.twin or self.entry.name).encode()).digest()[:8])
        return np.random.default_rng([self.seed, model, self.repeat, self.block.origins[0] + late_by])

    @property
    def is_first_scored(self) -> bool:
        return self.block.origins[0] == self.plan.origins[0]

    @cached_property
    def from_the_end(self) -> tuple[int, ...]:
        """Its origins as periods before the last date, which is how the series of a panel agree on them."""
        return tuple(len(self.dataset) - 1 - origin for origin in self.block.origins)


@dataclass(frozen=True)
class Unit:
    fits: tuple[Fit, ...]
    """With the same dates as their origins."""
    panel: tuple[Dataset, ...] = ()
    """The series that their snapshots come with."""
    is_one_fit: bool = False
    """Whether one fit to the whole panel serves them all."""


@dataclass
class Outcome:
    """Of one fit."""

    key: str
    seconds: float = 0.0
    forecasts: Array | None = None
    """A row per origin; None if the fit failed."""
    ceilings: Array | None = None
    """Likewise: the most that each period could count."""
    quantiles: Array | None = None
    """(origin, level, step), from a model that gives its own."""
    carry_over: Array | None = None
    """Likewise, at its last origin."""
    in_sample: Array | None = None
    """From the first scored fit."""
    pieces: dict[str, Array] = field(default_factory=dict)
    """Of a prediction, by name."""
    details: Details = field(default_factory=dict)
    failure: str = ""
    trace: str = ""


def fits_of(dataset: Dataset, plan: Plan, entries: list[Entry], seed: int) -> list[Fit]:
    return [
        Fit(dataset, plan, entry, repeat, block, seed, explains=repeat == 0 and block is plan.blocks[-1])
        for entry in entries
        for repeat in range(entry.repeats)
        for block in (plan.without_calibration(len(dataset)) if entry.gives_ranges else plan.blocks)
    ]


def units_of(fits: list[Fit], panel: list[Dataset]) -> list[Unit]:
    """A model that treats each series alone gets a unit for each."""
    groups, lengths = panels.groups(panel), np.array([len(each) for each in panel])
    together: dict[object, list[Fit]] = {}
    units: dict[object, Unit] = {}
    for fit in fits:
        entry, horizon = fit.entry, fit.plan.horizon
        is_one_fit = takes_panel(entry, fit.dataset, horizon, fit.from_the_end[0], lengths)
        group = groups.get(fit.dataset.series, ()) if entry.model.reads_panel and not is_one_fit else ()
        # A model shares its forecasts from history with its twin that has no bookings.
        name = entry.twin if entry.role == "no_bookings" and not is_one_fit else entry.name
        key = (group if group or is_one_fit else fit.dataset, name, fit.repeat, fit.from_the_end, horizon)
        if key not in units:
            units[key] = Unit((), tuple(panel) if is_one_fit else group, is_one_fit)
        together.setdefault(key, []).append(fit)
    return [replace(units[key], fits=tuple(own)) for key, own in together.items()]


@cache
def thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  It has a BLAS of its own, which must be loaded to be limited.

    return ThreadpoolController()


def run_unit(unit: Unit) -> list[Outcome]:
    # Sums depend on how they are split over threads; results must not depend on `--jobs`.
    with thread_pools().limit(limits=1), warnings.catch_warnings(action="ignore"):
        if unit.is_one_fit:
            return _run_as_one(unit)
        running = [_Running(fit) for fit in unit.fits]
        dates, horizon = unit.fits[0].from_the_end, unit.fits[0].plan.horizon
        rows = sum(map(len, unit.panel or [unit.fits[0].dataset]))
        size = min(max(ROWS_AT_ONCE // rows, 1), SNAPSHOTS_AT_ONCE)
        for start in range(0, len(dates), size):
            cut = {back: _panel_at(unit.panel, back, horizon) for back in dates[start : start + size]}
            for each in running:
                if not each.outcome.failure:
                    with each.guarded():
                        each.advance(cut)
    return [each.outcome for each in running]


def _run_as_one(unit: Unit) -> list[Outcome]:
    started, first = time.perf_counter(), unit.fits[0]
    try:
        rng = first.rng(late_by=max(map(len, unit.panel)) - len(first.dataset))
        is_first = any(fit.is_first_scored for fit in unit.fits)
        found = forecast_panel(first.entry, unit.panel, first.from_the_end, first.plan.horizon, rng, is_first)
        details = found.fitted.details()
        pieces = found.fitted.explanation(found.last) if first.from_the_end[-1] == 0 else {}
    except Exception as error:
        return [_failed(fit.key, error, 0.0) for fit in unit.fits]
    places, outcomes = {each.series: place for place, each in enumerate(found.datasets)}, []
    seconds = (time.perf_counter() - started) / len(unit.fits)
    for fit in unit.fits:
        place = places[fit.dataset.series]
        ceilings = ceilings_of(fit.dataset, fit.block.origins, found.when_closed[place])
        outcome = Outcome(fit.key, seconds, found.forecasts[place], ceilings)
        if found.quantiles is not None and fit.plan.has_ranges:
            outcome.quantiles = found.quantiles[place]
        if found.in_sample is not None and fit.is_first_scored:
            outcome.in_sample = found.in_sample[place, found.last.starts[place] :]
        if fit.explains:
            outcome.details, outcome.pieces = details, {name: each[place] for name, each in pieces.items()}
        if not all(
            np.isfinite(each).all() for each in (outcome.forecasts, outcome.quantiles) if each is not None
        ):
            outcome = Outcome(fit.key, seconds, failure=_("it did not give a finite number for every step"))
        outcomes.append(outcome)
    return outcomes


def _failed(key: str, error: BaseException, seconds: float) -> Outcome:
    cause = str(error) if isinstance(error, ForecastError) else f"{type(error).__name__}: {error}"
    return Outcome(key, seconds, failure=cause, trace=traceback.format_exc())


def _panel_at(datasets: tuple[Dataset, ...], back: int, horizon: int) -> Panel | None:
    """`back` periods before the last date. Those that had not begun are not in it."""
    snapshots = []
    for dataset in datasets:
        if back < len(dataset):
            alone = replace(
                dataset,
                known=dataset.known.iloc[:, :0],
                search=dataset.search.iloc[:, :0],
                ahead={},
                bookings=None,
                forecasts=None,
            )
            snapshots.append(alone.as_of(len(dataset) - 1 - back, horizon))
    return Panel(tuple(snapshots)) if len(snapshots) > 1 else None


def _by_step(values: Array, snapshot: Snapshot, name: str) -> Array:
    """What a plug-in gives is checked here, where it still fails alone."""
    values = np.asarray(values, float)
    if values.shape != (snapshot.horizon,) or not np.isfinite(values).all():
        raise ForecastError(_("its `{name}` needs a finite number for every step", name=name))
    return values


def _unheard_inputs(dataset: Dataset, origin: int) -> set[str]:
    """The calendar's inputs that only later notices bring. Even a column of zeros changes a model's random start."""
    if dataset.calendar is None or not any(day.announced for day in dataset.calendar.own):
        return set()
    known_then = dataset.calendar.as_of(dataset.target.index[origin], dataset.frequency)
    known_through = known_then.known_through or pd.Timestamp.max
    heard = tuple(day for day in known_then.own if not day.announced or day.announced <= known_through)
    with_all, with_heard = (
        each.inputs(each.columns(dataset.target.index[:1], dataset.frequency))
        for each in (known_then, replace(known_then, own=heard))
    )
    return {CALENDAR_PREFIX + name for name in with_all.keys() - with_heard.keys()}


class _Running:
    """A fit that is part of the way through its origins."""

    def __init__(self, fit: Fit) -> None:
        self.fit, self.dataset, self.outcome = fit, fit.dataset, Outcome(fit.key)
        self.fitted: Fitted | None = None
        self.predictions: list[Prediction] = []
        self.ceilings: list[Array] = []
        self.unheard = _unheard_inputs(fit.dataset, fit.block.origins[0])

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """A model that fails is reported as failed, with the cause. The others finish."""
        started = time.perf_counter()
        try:
            yield
        except (Exception, SystemExit) as error:  # A plug-in may call sys.exit().
            if (
                isinstance(error, InputError)
                and self.fit.entry.role == "main"
                and self.dataset.series is None
                and not self.fit.block.calibrates
            ):
                raise
            self.outcome = _failed(self.fit.key, error, self.outcome.seconds)
        self.outcome.seconds += time.perf_counter() - started

    def advance(self, panels: dict[int, Panel | None]) -> None:
        if self.fitted is None:
            self._assemble()
        snapshots = [self._snapshot(back, panel) for back, panel in panels.items()]
        fitted = self.fitted = self.fitted or self._fit(snapshots[0])
        if self.fit.plan.has_ranges:
            predictions = fitted.distributions(snapshots)
        else:
            predictions = list(map(Prediction, fitted.predict_many(snapshots)))
        for prediction, snapshot in zip(predictions, snapshots, strict=True):
            if np.shape(prediction.point) != (snapshot.horizon,) or not np.isfinite(prediction.point).all():
                raise ForecastError(_("it did not give a finite number for every step"))
            self.predictions.append(
                replace(prediction, point=np.maximum(prediction.point, bounds.floor(snapshot)))
            )
            self.ceilings.append(bounds.ceiling(snapshot))
        if len(self.predictions) == len(self.fit.block.origins):
            self._finish(fitted, snapshots[-1])

    def _finish(self, fitted: Fitted, last: Snapshot) -> None:
        outcome, predictions = self.outcome, self.predictions
        if self.fit.explains:
            outcome.details = fitted.details()
            pieces = fitted.explanation(last) if len(last) == len(self.dataset) else {}
            outcome.pieces = {name: _by_step(values, last, name) for name, values in pieces.items()}
        outcome.forecasts = np.array([prediction.point for prediction in predictions], dtype=float)
        outcome.ceilings = np.array(self.ceilings)
        if all(prediction.quantiles is not None for prediction in predictions):
            outcome.quantiles = np.array([prediction.quantiles for prediction in predictions], dtype=float)
            if (carry_over := predictions[-1].carry_over) is not None:
                outcome.carry_over = _by_step(carry_over, last, "carry_over")
            if (
                outcome.quantiles.shape[1:] != (len(LEVELS), last.horizon)
                or not np.isfinite(outcome.quantiles).all()
            ):
                raise ForecastError(_("it did not give a finite quantile for every level and step"))

    def _assemble(self) -> None:
        fit = self.fit
        self.forecaster: Forecaster = assemble(fit.entry, fit.seed)
        if fit.entry.look_ahead:
            self.forecaster, self.dataset = leaking(fit.entry, fit.dataset, fit.plan, fit.seed)

    def _fit(self, training: Snapshot) -> Fitted:
        fit = self.fit
        fitted = self.forecaster.fit(training, fit.rng())
        if fit.is_first_scored:
            self.outcome.in_sample = np.maximum(fitted.in_sample(training), bounds.floor(training))
        return fitted

    def _snapshot(self, back: int, panel: Panel | None) -> Snapshot:
        snapshot = self.dataset.as_of(len(self.dataset) - 1 - back, self.fit.plan.horizon)
        if self.unheard:
            kept = [at for at, name in enumerate(snapshot.known_names) if name not in self.unheard]
            names = tuple(snapshot.known_names[at] for at in kept)
            snapshot = replace(snapshot, known_names=names, known=snapshot.known[:, kept])
        return replace(snapshot, panel=panel) if panel else snapshot
