"""The job behind an impact: one forecast from just before a span, and the same test at earlier dates."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from forecast_cli.backtest.job import Job
from forecast_cli.backtest.plan import Block, Plan, in_own_rows
from forecast_cli.backtest.spans import end_of
from forecast_cli.config.lineup import lineup
from forecast_cli.config.spec import Config
from forecast_cli.config.split import MAX_HORIZON
from forecast_cli.core.errors import InputError
from forecast_cli.core.notices import notice
from forecast_cli.core.spans import Span
from forecast_cli.core.text import _, listed
from forecast_cli.core.validation import MIN_TRAINING_ROWS
from forecast_cli.data.calendar.days import OwnDay
from forecast_cli.data.dataset import Data, Dataset

MOST_PLACEBOS = 52
PLACEBO_FITS = 2
HISTORY_TESTED = 0.6
"""The most of the history that the earlier tests may cover. Their first fit learns from the rest."""


def impact_job(config: Config, data: Data, span: Span) -> Job:
    """Return the job that forecasts the span's counterfactual and its placebo tests, with the main model alone.

    Its last origin is the row before the span, and its horizon the span.
    """
    frequency = data.datasets[0].frequency
    first = min(each.target.index[0] for each in data.datasets)
    last = max(each.target.index[-1] for each in data.datasets)
    if all(_inside(span, each).isna().all() for each in data.datasets):
        raise InputError(
            _(
                "there is no data for {span}. The data runs from {first} to {last}.",
                span=span.name,
                first=frequency.written(first),
                last=frequency.written(last),
            )
        )
    hidden = {day for each in data.datasets for day in _told(each, span)}
    data = replace(data, datasets=[_without(hidden, each) for each in data.datasets])
    has_ranges = lineup(config, True)[0].gives_ranges

    def plan_of(dataset: Dataset, longest: Dataset | None) -> Plan | None:
        """Return the plan in this series' own rows, or None for a series of a panel that has no value in the span."""
        if longest and _inside(span, dataset).isna().all():
            return None
        plan, late_by = _plan(longest or dataset, span, has_ranges), len(longest or dataset) - len(dataset)
        least = max(MIN_TRAINING_ROWS, frequency.season)
        if plan.origins[-1] + 1 - late_by < least:
            raise InputError(
                _("there is too little data before {span} to say what was expected.", span=span.name)
            )
        return replace(plan, blocks=tuple(in_own_rows(plan.blocks, late_by, least)))

    def warnings() -> Iterator[str]:
        """Yield warnings on what the effect leaves out."""
        if hidden:
            yield notice(
                "events_hidden",
                "The expected figures leave out these rows of your calendar: {names}.",
                names=listed(sorted({day.name for day in hidden})),
            )
        if config.dataset.known:
            yield notice(
                "known_in_expected",
                "The expected figures use the values that these columns really had, so whatever "
                "worked through them is not in the effect: {names}.",
                names=listed(config.dataset.known),
            )
        if max(map(end_of, data.datasets)) < span.stop:
            yield notice(
                "span_cut_short",
                "The data ends on {date}, so the effect is counted only that far.",
                date=frequency.written(last),
            )

    return replace(Job.planned("impact", config, data, plan_of), warnings=tuple(warnings()))


def _plan(dataset: Dataset, span: Span, has_ranges: bool) -> Plan:
    """Return the plan of the placebo origins, and then of the origin just before the span."""
    frequency, rows = dataset.frequency, np.flatnonzero(span.shares(dataset.target.index, dataset.frequency))
    if not len(rows):
        raise InputError(_("there is no data for {span}.", span=span.name))
    origin, horizon = int(rows[0]) - 1, len(rows)
    if horizon > MAX_HORIZON:
        raise InputError(
            _(
                "{span} is longer than {most} periods. Shorten it, or set a coarser `dataset.frequency`.",
                span=span.name,
                most=MAX_HORIZON,
            )
        )
    reach = min(max(frequency.memory, 26 * horizon), int(HISTORY_TESTED * origin))
    # Each test starts on the same weekday or at the same hour, and ends before the span begins.
    unit = frequency.season if frequency.by_day else 1
    apart = unit * max(math.ceil(reach / MOST_PLACEBOS / unit), 1)
    earlier = range(origin - unit * math.ceil(horizon / unit), origin - reach - 1, -apart)[::-1]
    blocks = [tuple(each.tolist()) for each in np.array_split(earlier, PLACEBO_FITS)]
    return Plan(horizon, tuple(map(Block, [*filter(None, blocks), (origin,)])), has_ranges)


def _inside(span: Span, dataset: Dataset) -> pd.Series:
    """Return the target in the periods that the span touches."""
    return dataset.target[span.shares(dataset.target.index, dataset.frequency) > 0]


def _told(dataset: Dataset, span: Span) -> Iterator[OwnDay]:
    """Yield the calendar's events, and its closures that do not repeat, that would tell the model of the span."""
    days = _inside(span, dataset).index
    for day in dataset.calendar.own if dataset.calendar and len(days) else ():
        is_unusual = day.kind == "event" or (day.kind == "closed" and not day.repeats)
        if is_unusual and day.date < span.stop and (day.covers(days).any() or day.date >= span.start):
            yield day


def _without(hidden: set[OwnDay], dataset: Dataset) -> Dataset:
    """Return the dataset without these rows of its calendar."""
    if not dataset.calendar:
        return dataset
    own = tuple(day for day in dataset.calendar.own if day not in hidden)
    return replace(dataset, calendar=replace(dataset.calendar, own=own))
