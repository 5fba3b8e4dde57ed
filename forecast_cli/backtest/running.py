"""Running one unit of work: each fit, its forecasts pass by pass, and the last step that every model shares."""

import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from forecast_cli.backtest.assemble import assemble
from forecast_cli.backtest.inside import error_sums, parts_table, shuffles
from forecast_cli.backtest.look_ahead import leaking
from forecast_cli.backtest.panel_fits import NetworkFit, PartOfNetwork
from forecast_cli.backtest.units import Fit, Outcome, Unit
from forecast_cli.core import bounds
from forecast_cli.core.distribution import LEVELS, Prediction, joined
from forecast_cli.core.errors import ForecastError, InputError
from forecast_cli.core.forecaster import Forecaster, merged, total
from forecast_cli.core.limits import Limits
from forecast_cli.core.snapshot import CALENDAR_PREFIX, Array, Panel, Snapshot
from forecast_cli.core.text import _
from forecast_cli.data.calendar.calendar import Calendar
from forecast_cli.data.dataset import Dataset

ORIGINS_AT_ONCE = 64
ROWS_AT_ONCE = 400_000
"""Bounds the memory of a pass: a model may hold a copy of the whole past for each origin."""


@cache
def thread_pools() -> ThreadpoolController:
    """Return the controller of the threads that linear algebra uses."""
    import scipy.linalg  # noqa: F401  It has a BLAS of its own, which must be loaded to be limited.

    return ThreadpoolController()


def run_unit(unit: Unit) -> list[Outcome]:
    """Return the outcome of each of the unit's fits. They take each pass in turn, so as to share its panel."""
    first, outcomes = unit.fits[0], [Outcome(fit.key) for fit in unit.fits]
    backs, datasets = np.array(first.from_the_end), [*unit.panel, *(fit.dataset for fit in unit.fits)]
    size = np.clip(ROWS_AT_ONCE // sum(map(len, unit.panel or [first.dataset])), 1, ORIGINS_AT_ONCE)
    if unit.network_steps == first.plan.horizon or (first.entry.model.is_one_pass and first.is_plain):
        size = len(backs)
    passes = [each for at in range(0, len(backs), size) for each in _passes(datasets, backs[at : at + size])]
    panel_at = lru_cache(2)(partial(_panel_at, list(map(first.in_window, unit.panel)), first.plan.horizon))
    # Sums depend on how they are split over threads; results must not depend on `--jobs`.
    with thread_pools().limit(limits=1), warnings.catch_warnings(action="ignore"):
        with _guarded(first, outcomes):
            network = NetworkFit(unit) if unit.network else None
        if outcomes[0].failure:
            return outcomes
        running = [_run(*own, passes, panel_at, network) for own in zip(unit.fits, outcomes, strict=True)]
        for _backs in passes:
            for fit, outcome, steps in zip(unit.fits, outcomes, running, strict=True):
                with _guarded(fit, [outcome]):
                    next(steps, None)
    return outcomes


@contextmanager
def _guarded(fit: Fit, outcomes: Sequence[Outcome]) -> Iterator[None]:
    """Time the block, and record any error in it as the failure of these outcomes, so that other fits can finish.

    An InputError is raised instead if it comes from a scored fit of the main model on a lone series.
    """
    started = time.perf_counter()
    try:
        yield
    except (Exception, SystemExit) as error:  # A plug-in may call sys.exit().
        is_the_whole_run = (
            fit.entry.role == "main" and fit.dataset.series is None and not fit.block.calibrates
        )
        if isinstance(error, InputError) and is_the_whole_run:
            raise
        for outcome in outcomes:
            outcome.failure = (
                str(error) if isinstance(error, ForecastError) else f"{type(error).__name__}: {error}"
            )
            outcome.trace = traceback.format_exc()
    outcomes[0].seconds += time.perf_counter() - started


def _run(
    fit: Fit,
    outcome: Outcome,
    passes: list[np.ndarray],
    panel_at: Callable[[int], Panel | None],
    network: NetworkFit | None,
) -> Iterator[None]:
    """Fit the model, forecast each pass of origins and fill in the outcome. It pauses between passes."""
    dataset = fit.in_window(fit.dataset)
    forecaster: Forecaster = assemble(fit.entry, fit.noise_seed)
    dropped, unheard = len(fit.dataset) - len(dataset), _unheard_inputs(fit.dataset, fit.block.origins[0])
    if fit.entry.look_ahead:
        forecaster, dataset = leaking(fit.entry, dataset, fit.plan, fit.noise_seed, dropped)

    def snapshot_at(back: int, source: Dataset = dataset) -> Snapshot:
        """Return what the model may know so many periods before the last date."""
        snapshot = source.as_of(len(source) - 1 - back, fit.plan.horizon).without_known(unheard)
        return replace(snapshot, panel=panel) if (panel := panel_at(back)) else snapshot

    training = snapshot_at(fit.from_the_end[0])
    is_served = network and network.steps == training.horizon
    fitted: Any = None if is_served else forecaster.fit(training, fit.rng())
    if network:
        fitted = PartOfNetwork(network, training, fitted)
    if fit.is_first_scored:
        in_sample = np.maximum(fitted.in_sample(training), bounds.floor(training))
        outcome.in_sample = np.append(np.full(dropped, np.nan), in_sample)

    predictions: list[Prediction] = []
    ceilings, rows = [], []
    for backs in passes:
        if predictions:
            yield
        origins = len(dataset) - 1 - backs
        snapshot = training if origins[-1] == training.origin else snapshot_at(backs[-1])
        limits = Limits(snapshot, origins, len(training))
        parts = fitted.parts(map(snapshot.rewind, origins.tolist()))
        found = Prediction(total(parts)) if parts else fitted.from_origins(snapshot, origins)
        _checked(
            found.point, (len(origins), snapshot.horizon), _("it did not give a finite number for every step")
        )
        found = limits.possible(found if fit.plan.has_ranges else Prediction(found.point))
        predictions.append(found)
        ceilings.append(limits.ceilings)
        if fit.block.calibrates:
            continue
        if parts and not fit.repeat:
            rows.append({"parts": parts_table(parts, found.point, fitted, dataset, origins)})
        for shuffle in shuffles(fit):
            same_fit = replace(fitted, shuffle=shuffle) if network else fitted
            other = limits.possible(same_fit.from_origins(snapshot_at(backs[-1], shuffle(dataset)), origins))
            rows.append({"importance": error_sums(shuffle.name, found.point, other.point, dataset, origins)})

    if fit.explains:
        outcome.details = fitted.details()
        pieces = {} if backs[-1] else fitted.explanation(snapshot)
        outcome.pieces = {name: _by_step(values, snapshot.horizon, name) for name, values in pieces.items()}
    outcome.rows = merged(*rows)
    _fill(outcome, joined(predictions, np.concatenate), np.concatenate(ceilings))


def _fill(outcome: Outcome, whole: Prediction, ceilings: Array) -> None:
    """Put the forecasts from all the origins in the outcome, after checking any distribution that they have."""
    origins, horizon = whole.point.shape
    if whole.quantiles is not None:
        complaint = _("it did not give a finite quantile for every level and step")
        outcome.quantiles = _checked(whole.quantiles, (origins, len(LEVELS), horizon), complaint)
        if whole.carry_over is not None:
            outcome.carry_over = _by_step(whole.carry_over, horizon, "carry_over")
    outcome.forecasts, outcome.ceilings = whole.point.astype(float), ceilings


def _passes(datasets: list[Dataset], backs: np.ndarray) -> list[np.ndarray]:
    """Return the origins in runs, in each of which the last one's snapshot can be rewound to the others'."""
    if len(backs) == 1 or all(
        _is_unrevised(each, len(each) - 1 - backs[backs < len(each)]) for each in datasets
    ):
        return [backs]
    return [each for half in np.array_split(backs, 2) for each in _passes(datasets, half)]


def _is_unrevised(dataset: Dataset, origins: np.ndarray) -> bool:
    """Return whether the calendar and the past looked the same from each of these origins as from the last."""
    if len(origins) < 2:
        return True
    has_begun = not dataset.known.shape[1] or dataset.known.iloc[: origins[0] + 1].count().all()
    if not has_begun or dataset.calendar_at(origins[0]) != dataset.calendar_at(origins[-1]):
        return False
    latest = dataset.actual_at(origins[-1])
    revisable = () if dataset.partial_sums is None else origins
    return all(np.array_equal(dataset.actual_at(at), latest[: at + 1], equal_nan=True) for at in revisable)


def _panel_at(datasets: list[Dataset], horizon: int, back: int) -> Panel | None:
    """Return the series that had begun `back` periods before the last date, without their inputs."""
    snapshots = []
    for dataset in (each for each in datasets if back < len(each)):
        no_columns = dataset.known.iloc[:, :0]
        alone = replace(dataset, known=no_columns, search=no_columns, ahead={}, bookings=None, forecasts=None)
        snapshots.append(alone.as_of(len(dataset) - 1 - back, horizon))
    return Panel(tuple(snapshots)) if len(snapshots) > 1 else None


def _checked(values: Array, shape: tuple[int, ...], complaint: str) -> Array:
    """Return what a plug-in gave as an array. It is checked here, where it still fails alone."""
    values = np.asarray(values, float)
    if values.shape != shape or not np.isfinite(values).all():
        raise ForecastError(complaint)
    return values


def _by_step(values: Array, horizon: int, name: str) -> Array:
    """Return a named array of the model's, which must have a number for each step."""
    return _checked(values, (horizon,), _("its `{name}` needs a finite number for every step", name=name))


def _unheard_inputs(dataset: Dataset, origin: int) -> set[str]:
    """Return the calendar's inputs that only later notices bring. Even a column of zeros changes a random start."""
    if dataset.calendar is None or not any(day.announced for day in dataset.calendar.own):
        return set()
    known_then = dataset.calendar.as_of(dataset.target.index[origin], dataset.frequency)
    heard = tuple(filter(known_then.is_announced, known_then.own))
    with_all, with_heard = (
        Calendar.inputs(each.columns(dataset.target.index[:1], dataset.frequency))
        for each in (known_then, replace(known_then, own=heard))
    )
    return {CALENDAR_PREFIX + name for name in with_all.keys() - with_heard.keys()}
