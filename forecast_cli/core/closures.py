"""Periods in which a place is shut. They say nothing about demand, so they are kept out of the fit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from forecast_cli.core.periods import YEAR
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.core.stretches import stretch_lengths
from forecast_cli.core.timetable import Mask, chance_shut, is_long

MOST_ERRATIC = 0.25
"""The share of the rows that may be closures without a pattern."""
NEXT_TO_NOTHING = 0.02
"""Of a usual day: the staff and the residents."""


@dataclass(frozen=True)
class Closures:
    """Masks of the future have a value for each step, and those of the past one for each row."""

    snapshot: Snapshot

    @cached_property
    def listed(self) -> Mask:
        """By a calendar file, for the whole period; past and future."""
        calendar = self.snapshot.calendar
        return calendar.get("closed", np.zeros(len(self.snapshot.dates))) >= calendar.get("days", 1)

    @cached_property
    def zeros(self) -> Mask:
        """Unless they are ordinary values: small counts, or a flow that often stops for no clear reason."""
        snapshot, actual = self.snapshot, self.snapshot.actual
        zeros, positive = actual == 0, actual[actual > 0]
        levels = np.unique(positive)
        if (
            np.nanmin(actual) < 0
            or len(levels) < 2
            or np.quantile(positive, 0.05) <= 5 * np.diff(levels).min()
        ):
            return is_long(zeros, snapshot) if np.nanmin(actual) >= 0 else np.zeros(len(actual), bool)
        if snapshot.frequency.days == 1:
            recent = pd.Series(actual).rolling(14, min_periods=7).quantile(0.25).to_numpy()
            zeros = zeros | (actual < NEXT_TO_NOTHING * recent) & (
                stretch_lengths(actual < NEXT_TO_NOTHING * recent) < 3
            )
        telling = snapshot.observed & ~is_long(zeros, snapshot) & ~self.listed[: len(actual)]
        slots, brief = np.flatnonzero(telling) % snapshot.season, zeros[telling]
        usually_shut = np.bincount(slots, brief) >= 0.8 * np.bincount(slots)
        is_erratic = (brief & ~usually_shut[slots]).sum() > MOST_ERRATIC * len(brief)
        return is_long(zeros, snapshot) if is_erratic else zeros

    @cached_property
    def when_open(self) -> Array:
        """The target, with NaN in gaps and closures. Months of zeros in a collapse are its depth, and stay."""
        actual, rows = self.snapshot.actual, len(self.snapshot)
        shut = self.zeros if self.snapshot.frequency.by_day else self.zeros & (self._by_zeros[:rows] > 0.5)
        masked = np.where(self.listed[:rows] | shut, np.nan, actual)
        return actual if np.isnan(masked).all() else masked

    @cached_property
    def _by_zeros(self) -> Array:
        snapshot = self.snapshot
        return chance_shut(self.zeros, snapshot.observed & ~self.listed[: len(snapshot)], snapshot)

    @cached_property
    def _by_gaps(self) -> Array:
        """Many exports have no rows for the hours, the weekdays or the months in which the place is shut."""
        snapshot = self.snapshot
        missing = ~snapshot.observed
        if not missing.any():
            return np.zeros(snapshot.horizon)
        # A gap of a year or more is no season.
        counts = stretch_lengths(missing) < snapshot.frequency.periods(YEAR)
        counts &= ~snapshot.dates[: len(snapshot)].isin(snapshot.withheld)
        # A gap may also be a lost record, so it takes more evidence than a zero does.
        return chance_shut(missing, counts, snapshot, are_gaps=True)[len(snapshot) :] ** 2

    @property
    def unrecorded(self) -> Mask:
        """The steps that are expected to have no row."""
        return self._by_gaps > 0.5

    @cached_property
    def chance(self) -> Array:
        """Of a closure at each step that no calendar lists. A row that is only now and then missing is no closure."""
        return np.maximum(self._by_zeros[len(self.snapshot) :], self._by_gaps * self.unrecorded)

    @property
    def expected(self) -> Mask:
        """The steps that are more likely shut than open, going by the past."""
        return self.chance > 0.5

    @cached_property
    def open_ended(self) -> int:
        """For how many periods a closure with no rule and no known end has lasted. One zero is none."""
        rows = len(self.snapshot)
        running = rows - 1 - np.flatnonzero(~self.zeros & self.snapshot.observed).max(initial=-1)
        unexplained = self.zeros & ~(self.listed | (self._by_zeros > 0.5))[:rows]
        lasted = int(unexplained[rows - running :].sum())
        return lasted if lasted > (self.snapshot.season if self.snapshot.frequency.within_day else 1) else 0

    def applied(self, demand: Array) -> Array:
        """The last axis is the step. A closure with no known end lasts, as often as not, as long again as it has."""
        shut = self.expected | (np.arange(self.snapshot.horizon) < self.open_ended)
        return self.as_listed(np.where(shut, 0.0, demand))

    def as_listed(self, demand: Array) -> Array:
        """With the calendar's closures alone. Staff or residents may still be counted on a closed day."""
        snapshot, rows = self.snapshot, len(self.snapshot)
        earlier = snapshot.actual[self.listed[:rows] & snapshot.observed]
        return np.where(self.listed[rows:], np.median(earlier) if len(earlier) else 0.0, demand)
