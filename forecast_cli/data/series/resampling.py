"""Values on the periods of another frequency. A value belongs to the period in which it ends."""

import re
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from forecast_cli.data import limits
from forecast_cli.data.clock import Clock
from forecast_cli.data.series.completeness import lacking_time
from forecast_cli.data.series.flow import Flow


def _spanned(numbers: np.ndarray, own: Clock, clock: Clock) -> np.ndarray:
    """Return the numbers of all the short periods in the longer ones that these reach into."""
    first, last = own.ending_in(numbers[[0, -1]], clock)
    return np.arange(*own.numbers(clock.starts(np.array([first, last + 1]))))


def _sums_and_counts(values: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the sum and the count of the values in each run of equal `groups`, NaN apart."""
    # The last digit of pandas' sums depends on the other groups.
    starts = np.flatnonzero(np.diff(groups, prepend=groups[0] - 1))
    return np.add.reduceat(np.nan_to_num(values), starts), np.add.reduceat(
        ~np.isnan(values), starts, dtype=int
    )


def summed(flow: Flow, clock: Clock, is_log: bool) -> Flow:
    """Return the flow's sums on a coarser clock, with a record of those that lack some of their time or parts."""
    own = flow.clock
    every = _spanned(flow.periods, own, clock)
    ends, padded = own.ending_in(every, clock), replace(flow, first=every[0], values=flow.at(every))
    since = lacking_time(padded, ends - ends[0], clock.frequency.days, is_log)
    found = pd.DataFrame({"since": since, "until": np.inf, "part": ""}, np.unique(ends))[since > -np.inf]
    if (earlier := flow.partial_sums) is not None:
        found = pd.concat([earlier.set_axis(own.ending_in(earlier.index.to_numpy(), clock)), found])
        found = found.groupby(level=0).agg({"since": "max", "until": "min", "part": "first"})
    for key in ("since", "until"):
        known = np.isfinite(found[key].to_numpy())
        found.loc[known, key] = own.ending_in(found[key].to_numpy()[known].astype(np.int64), clock)
    sums, counts = _sums_and_counts(padded.values, ends)
    return Flow(flow.name, clock, ends[0], np.where(counts > 0, sums, np.nan), found).without()


def averaged(frame: pd.DataFrame, own: Clock, clock: Clock) -> pd.DataFrame:
    """Return columns by the periods of `own` as means by those of `clock`. A mean may lack rows, but not its ends."""
    frequency, numbers = own.frequency, frame.index.to_numpy()
    ends = own.ending_in(numbers, clock)
    if frequency == clock.frequency:
        return frame.set_axis(ends)
    if clock.frequency < frequency:
        # Each value holds from its publication until the next is due.
        periods = np.arange(ends[0], own.ending_in(numbers + 1, clock)[-1])
        limits.enforce_shape("search", len(periods), frame.shape[1])
        return frame.reindex(own.numbers(clock.starts(periods + 1)) - 1).set_axis(periods)

    every = _spanned(numbers, own, clock)
    is_due = is_expected = np.ones(len(every), bool)
    if frequency.by_day:
        # Hours or weekdays that have had no row so far are closed, not missing.
        step = min(frequency.season, frequency.periods(clock.frequency.days))
        has_row = np.isin(every, numbers)
        at_start = (every < numbers[0]) & np.isin(numbers[0] + (every - numbers[0]) % step, numbers)
        is_expected = at_start | pd.Series(has_row).groupby(every % frequency.season).cummax().to_numpy()
        # Opening hours vary too much for a day to need its last one.
        is_due = at_start | has_row | (np.isin(every - step, numbers) & (not frequency.within_day))
    due = pd.Series(every[is_due]).groupby(own.ending_in(every[is_due], clock))
    whole = (due.min() >= numbers[0]) & due.max().isin(numbers)
    expected = pd.Series(is_expected).groupby(own.ending_in(every, clock)).sum().reindex(whole.index)
    allowed = np.minimum(expected // 2, np.maximum(frequency.short_gap, expected // 4))
    sums, counts = (
        pd.DataFrame(each, np.unique(ends), frame.columns).reindex(whole.index)
        for each in _sums_and_counts(frame.to_numpy(float), ends)
    )
    return (sums / counts).where(counts.rsub(expected, axis=0).le(allowed, axis=0).mul(whole, axis=0))


def stretch_means(frame: pd.DataFrame, own: Clock, clock: Clock, count: int) -> pd.DataFrame:
    """Return `count` columns for each one: its means in equal stretches of each of `clock`'s periods.

    They are named as in `hotel#1` and `hotel#1@pc`, and have no value where the whole period has no mean.
    """
    whole, numbers = averaged(frame, own, clock), frame.index.to_numpy()
    periods = own.ending_in(numbers, clock)
    first, after = own.numbers(clock.starts(periods + np.c_[[0, 1]]))
    means = frame.groupby([periods, (numbers - first) * count // (after - first)]).mean().unstack()
    columns = {}
    for name, stretch in product(frame, range(count)):
        numbered = re.sub("(?=@(pc|mobile)$|$)", f"#{stretch + 1}", name, count=1)
        columns[numbered] = whole[name].mask(whole[name].notna(), means.get((name, stretch)))
    return pd.DataFrame(columns)
