"""Proof by experiment: change everything unpublished at an origin, and see whether its forecast moves."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from forecast_cli.backtest.collect import collect
from forecast_cli.backtest.job import Job, panel_of
from forecast_cli.backtest.other_future import with_other_future
from forecast_cli.backtest.plan import Plan
from forecast_cli.backtest.totals import reconciled
from forecast_cli.backtest.units import fits_of, run_unit
from forecast_cli.config.spec import Config
from forecast_cli.core.forecaster import Details
from forecast_cli.core.memo import Memo
from forecast_cli.core.snapshot import Array
from forecast_cli.data.dataset import Dataset
from forecast_cli.data.load import load

MAX_SERIES = 3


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


@dataclass(frozen=True)
class Reading:
    values: Array
    """The forecast from one origin, and its quantiles."""
    details: Details


def audit(config: Config, origins: int) -> tuple[Job, Iterator[Finding]]:
    job = Job.backtest(config.model_copy(update={"repeats": 1}), load(config.dataset))
    return job, _findings(job, origins)


def _findings(job: Job, origins: int) -> Iterator[Finding]:
    for dataset, plan in _spread(job.plans, MAX_SERIES):
        chosen = _spread(plan.origins, origins)
        before = _readings(job, dataset, plan, chosen)
        for origin in chosen:
            altered = with_other_future(job.config.dataset, job.data, dataset, origin, plan.horizon)
            panel = panel_of(job.config, altered)
            twin = next(other for other in panel or altered.datasets if other.series == dataset.series)
            after = _readings(replace(job, panel=panel), twin, plan, [origin])
            # A past that has moved is a leak, whether or not this forecast happens to rest on it.
            is_same = np.array_equal(dataset.actual_at(origin), twin.actual_at(origin), equal_nan=True)
            for entry in job.entries:
                date = dataset.target.index[origin]
                found = Finding(entry.name, dataset.series, date, changed=() if is_same else ("data",))
                old, new = before[entry.name], after[entry.name]
                if isinstance(old, str) or isinstance(new, str):
                    yield replace(found, failure=old if isinstance(old, str) else str(new))
                else:
                    yield _compared(found, old[origin], new[origin])


def _spread(items: list, count: int) -> list:
    """Evenly from the first to the last."""
    return [
        items[position] for position in np.unique(np.linspace(0, len(items) - 1, count).round().astype(int))
    ]


def _readings(
    job: Job, dataset: Dataset, plan: Plan, origins: list[int]
) -> dict[str, dict[int, Reading] | str]:
    """For each model, what it gives at each origin, or why it failed."""
    Memo.forget_all()

    planned = [(dataset, plan)]
    if job.config.dataset.total:  # Each forecast of a network rests on all the others.
        plans = {other.series: own for other, own in job.plans}
        planned = [(other, plans[other.series]) for other in job.panel if other.series in plans]
    fits = []
    for other, own in planned:
        audited = {origin + len(other) - len(dataset) for origin in origins}
        for fit in fits_of(other, own, job.entries, job.config.seed):
            is_audited = not fit.block.calibrates and not audited.isdisjoint(fit.block.origins)
            # Ranges may rest on every earlier forecast. The first scored fit also gives the training fit.
            is_earlier = (
                fit.block.origins[0] <= max(audited) and own.has_ranges and not fit.entry.gives_ranges
            )
            if is_audited or is_earlier or own.origins[0] in fit.block.origins:
                fits.append(replace(fit, explains=is_audited))
    outcomes = {outcome.key: outcome for unit in job.units(fits) for outcome in run_unit(unit)}
    details = {
        (fit.entry.name, origin): outcomes[fit.key].details
        for fit in fits
        if fit.dataset.series == dataset.series
        for origin in fit.block.origins
    }
    found = collect(fits, outcomes)
    results: dict[str, dict[int, Reading] | str] = {}
    for model in reconciled(found.models) if job.config.dataset.total else found.models:
        if model.fit.dataset.series == dataset.series:
            name, places = model.fit.entry.name, np.searchsorted(model.origins, origins)
            results[name] = {
                origin: Reading(np.vstack([model.forecast[at], model.quantiles[at]]), details[name, origin])
                for origin, at in zip(origins, places, strict=True)
            }
    return {str(failure.model): failure.cause for failure in found.failures} | results


def _compared(finding: Finding, old: Reading, new: Reading) -> Finding:
    moved = 0.0
    if not np.array_equal(old.values, new.values, equal_nan=True):
        moved = float(np.nanmax(np.abs(old.values - new.values))) or np.inf
    tables = old.details | new.details
    changed = [
        name
        for name in tables
        if not (name in old.details and old.details[name].equals(new.details.get(name)))
    ]
    return replace(finding, moved=moved, changed=(*finding.changed, *changed))
