"""Proof by experiment: change everything unpublished at an origin, and see whether its forecast moves."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pandas as pd

from forecast_cli.backtest.collect import collect
from forecast_cli.backtest.job import Job, panel_of
from forecast_cli.backtest.other_future import with_other_future, with_other_parts
from forecast_cli.backtest.running import run_unit
from forecast_cli.backtest.totals import reconciled
from forecast_cli.config.spec import Config
from forecast_cli.core.errors import Failure
from forecast_cli.core.forecaster import Details
from forecast_cli.core.memo import Memo
from forecast_cli.core.sampling import evenly_spread
from forecast_cli.core.snapshot import Array
from forecast_cli.data.load import load

MAX_SERIES = 3
ROUNDING = 1e-10
"""Of the largest value. The other future may give a fit an empty column, which reorders its sums."""


@dataclass(frozen=True)
class Finding:
    model: str
    series: str | None
    origin: pd.Timestamp
    moved: float = 0.0
    """The largest change in a forecast or a bound."""
    changed: tuple[str, ...] = ()
    """The fit's tables that changed. They show a leaky choice even where the same candidate wins again."""
    failure: str = ""


Reading = tuple[Array, Details]
"""A forecast above its quantiles, and the tables of its fit."""


def audit(config: Config, origins: int) -> tuple[Job, Iterator[Finding]]:
    """Return the backtest job, and an iterator of the look-ahead findings at this many of its origins."""
    plain = config.model_copy(update={"repeats": 1, "above": None, "importance": False})
    job = Job.backtest(plain, load(config.dataset))
    if job.hierarchy:  # A network is audited whole, since its sums rest on every part.
        return job, _findings(job, origins)
    samples = evenly_spread(job.plans, MAX_SERIES)
    return job, chain.from_iterable(_findings(replace(job, plans=[each]), origins) for each in samples)


def _findings(job: Job, count: int) -> Iterator[Finding]:
    """Yield, for each model and series at `count` origins, what changed when the future was altered."""
    first, plan = job.plans[0]
    origins = evenly_spread(plan.origins, count)
    before, failures = _readings(job, first.target.index[origins])
    for origin in origins:
        dates, other = first.target.index[[origin]], _in_other_future(job, origin)
        after, new_failures = _readings(other, dates)
        twins = {each.series: each for each, _plan in other.plans}
        for dataset in (each for each, _plan in job.plans if each.series in twins):
            row, twin = origin + len(dataset) - len(first), twins[dataset.series]
            for each in failures + new_failures:
                if each.series == dataset.series:
                    yield Finding(str(each.model), each.series, dates[0], failure=each.cause)
            # A past that has moved is a leak, whether or not a forecast happens to rest on it.
            if not _is_same(dataset.actual_at(row), twin.actual_at(row)):
                yield from (
                    Finding(entry.name, dataset.series, dates[0], changed=("data",)) for entry in job.entries
                )
        yield from (_compared(place, before[place], after[place]) for place in after if place in before)


def _in_other_future(job: Job, origin: int) -> Job:
    """Return the job with all altered that was unpublished at this origin of its first series.

    A network is planned again, since other parts open and end.
    """
    dataset, plan = job.plans[0]
    altered = with_other_future(job.config.dataset, job.data, dataset, origin, plan.horizon)
    if job.panel:
        altered = with_other_parts(altered, dataset.target.index[origin], ends_one=job.config.dataset.total)
    if job.hierarchy:
        return Job.backtest(job.config, altered)
    panel = panel_of(job.config, altered)
    twin = next(other for other in panel or altered.datasets if other.series == dataset.series)
    return replace(job, panel=panel, plans=[(twin, plan)])


def _readings(job: Job, dates: pd.DatetimeIndex) -> tuple[dict[Finding, Reading], list[Failure]]:
    """Return what fresh fits give at these origin dates, by model, series and origin, and the failures."""
    Memo.forget_all()
    fits = []
    for fit in job.fits():
        own = fit.dataset.target.index[list(fit.block.origins)]
        is_audited = not fit.block.calibrates and own.isin(dates).any()
        # Ranges may rest on every earlier forecast. The first scored fit also gives the training fit.
        is_earlier = own[0] <= dates[-1] and fit.plan.has_ranges and not fit.entry.gives_ranges
        if is_audited or is_earlier or fit.plan.origins[0] in fit.block.origins:
            fits.append(replace(fit, explains=bool(is_audited)))
    outcomes = {outcome.key: outcome for unit in job.units(fits) for outcome in run_unit(unit)}
    details = {
        (fit.entry.name, fit.dataset.series, origin): outcomes[fit.key].details
        for fit in fits
        if not fit.block.calibrates
        for origin in fit.block.origins
    }
    found, readings = reconciled(job, collect(fits, outcomes)), {}
    for model in found.models:
        name, dataset = model.fit.entry.name, model.fit.dataset
        for origin, forecast, quantiles in zip(model.origins, model.forecast, model.quantiles, strict=True):
            if (date := dataset.target.index[origin]) in dates:
                tables = details.get((name, dataset.series, origin), {})
                readings[Finding(name, dataset.series, date)] = np.vstack([forecast, quantiles]), tables
    return readings, found.failures


def _compared(finding: Finding, before: Reading, after: Reading) -> Finding:
    """Return the finding with the largest change between two readings, and the names of the tables that differ."""
    (old, old_tables), (new, new_tables) = before, after
    moved = 0.0 if _is_same(old, new) else np.nanmax(abs(old - new)) or np.inf
    changed = (
        name
        for name in old_tables | new_tables
        if not _is_same_table(old_tables.get(name), new_tables.get(name))
    )
    return replace(finding, moved=moved, changed=tuple(changed))


def _is_same(old: Array, new: Array) -> bool:
    """Return whether two arrays have one shape and are equal up to rounding. NaN equals NaN."""
    largest = np.abs(old[np.isfinite(old)]).max(initial=0)
    return old.shape == new.shape and np.allclose(old, new, 0, ROUNDING * largest, equal_nan=True)


def _is_same_table(old: pd.DataFrame | None, new: pd.DataFrame | None) -> bool:
    """Return whether both tables exist and are equal, up to rounding in their floats."""
    if old is None or new is None or not old.dtypes.equals(new.dtypes):
        return False
    return all(
        _is_same(old[name].to_numpy(), new[name].to_numpy())
        if kind == "float64"
        else old[name].equals(new[name])
        for name, kind in old.dtypes.items()
    )
