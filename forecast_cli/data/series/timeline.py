"""A target on the dates that are forecast: cut to the config's span, and summed to its frequency."""

from dataclasses import replace

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError, refusal
from forecast_cli.core.periods import Frequency
from forecast_cli.data.clock import Clock
from forecast_cli.data.gaps import span_text
from forecast_cli.data.series.completeness import never_whole
from forecast_cli.data.series.cumulative import steps_within_year
from forecast_cli.data.series.flow import Flow
from forecast_cli.data.series.reading import Reading
from forecast_cli.data.series.resampling import averaged, summed
from forecast_cli.data.series.sums import Target
from forecast_cli.data.spec import DatasetSpec


def wanted_frequency(target: Target, spec: DatasetSpec) -> Frequency:
    """Return the frequency to forecast a series at. With `aggregate` alone, minutes become hours."""
    own = target.rows.clock.frequency
    return spec.frequency or (max(own, Frequency.HOURLY) if spec.aggregate else own)


def is_chosen(clock: Clock, periods: np.ndarray, spec: DatasetSpec) -> np.ndarray:
    """Return a mask of the periods that `start` and `exclude` leave in."""
    return clock.within(periods, [(spec.start, None)]) & ~clock.within(periods, spec.exclude)


def in_span(target: Target, reading: Reading) -> Flow:
    """Return each period's own value, on the file's periods, without those that the config leaves out."""
    flow, spec = target.flow, reading.spec
    if not flow.clock.within(flow.periods, [(spec.start, None)]).any():
        raise _nothing_left("outside_span", target, spec)
    if spec.cumulative == "year":
        flow = steps_within_year(flow)
        reading.note(
            "year_to_date",
            "The file has totals for the year to date. Each value is the step from the one before, so one "
            "that follows a gap is missing.",
        )
    flow = flow.without(~is_chosen(flow.clock, flow.periods, spec))
    if not flow:
        raise _nothing_left("nothing_left", target, spec)
    return flow


def resampled(target: Target, reading: Reading) -> Flow:
    """Return the series at the frequency that is forecast, with a gap for each period that is not whole."""
    flow, spec, rows = target.flow, reading.spec, target.rows
    own, wanted = flow.clock, wanted_frequency(target, spec)
    if wanted < own.frequency or (wanted.within_day and wanted.multiple % own.frequency.multiple):
        raise refusal(
            "frequency_too_fine",
            "frequency: {name} is {frequency}, and cannot be made {wanted}.",
            name=target.heading,
            frequency=own.frequency.adjective,
            wanted=wanted.adjective,
        )
    clock = own if wanted == own.frequency else Clock(wanted)
    if clock != own and target.is_rate:
        means = averaged(pd.DataFrame(flow.values, flow.periods).dropna(), own, clock)
        flow = Flow.of(flow.name, clock, means[0])
        reading.note("averaged", "The target is a rate, so it is averaged by {period}.", period=wanted.noun)
    elif clock != own:
        flow = _summed(flow, clock, target.is_log, spec.aggregate == "count")
        reading.note(
            "summed",
            "The target is summed by {period}; an incomplete {period} is left out.",
            period=wanted.noun,
        )
    if spec.aggregate == "count":
        flow = replace(flow, values=np.nan_to_num(flow.values))
    if spec.exclude:
        every = np.arange(rows.periods[0], rows.periods[-1] + 1)
        excluded = own.ending_in(every[own.within(every, spec.exclude)], clock)
        flow = flow.without(np.isin(flow.periods, excluded))
    if (partial := flow.partial_sums) is not None:
        partial = partial.assign(value=flow.at(partial.index.to_numpy())).dropna(subset="value")
        is_incomplete = np.isin(flow.periods, partial.index[never_whole(partial)])
        flow = replace(flow, partial_sums=partial).without(is_incomplete)
    if not flow:
        raise _nothing_left("nothing_left", target, spec)
    return flow


def _summed(flow: Flow, clock: Clock, is_log: bool, is_count: bool) -> Flow:
    """Return a count's sums on a coarser clock. Hours go by way of days: a day may lack a quiet hour, a week no day."""
    if flow.frequency < Frequency.DAILY < clock.frequency:
        flow = summed(flow, Clock(Frequency.DAILY), is_log)
    if is_count and not flow.frequency.within_day:
        flow = replace(flow, values=np.nan_to_num(flow.values))
    return summed(flow, clock, is_log and flow.frequency.within_day)


def _nothing_left(code: str, target: Target, spec: DatasetSpec) -> InputError:
    """Return the error for a series of which no whole period is left."""
    clock, periods = target.rows.clock, target.rows.periods
    return refusal(
        code,
        "{name} covers {span}, and no whole {period} of it is left. Check `start`, `end`, `exclude` and "
        "`frequency`.",
        name=target.heading,
        span=span_text(clock.dates(periods[0], np.ptp(periods) + 1), clock.frequency),
        period=wanted_frequency(target, spec).noun,
    )
