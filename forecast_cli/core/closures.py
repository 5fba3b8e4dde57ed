"""Periods in which a place is shut. They say nothing about demand, so they are kept out of the fit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forecast_cli.core.periods import YEAR
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.core.stretches import stretch_lengths

Mask = NDArray[np.bool_]
REPEATS = 3
"""A period that was zero in most of this many seasons is shut as a rule."""
LEAST_WEEKS = 4
"""For which a weekday or an hour must have had no rows, to count as shut."""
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
            return self._long(zeros) if np.nanmin(actual) >= 0 else np.zeros(len(actual), bool)
        if snapshot.frequency.days == 1:
            recent = pd.Series(actual).rolling(14, min_periods=7).quantile(0.25).to_numpy()
            zeros = zeros | (actual < NEXT_TO_NOTHING * recent) & (
                stretch_lengths(actual < NEXT_TO_NOTHING * recent) < 3
            )
        telling = snapshot.observed & ~self._long(zeros) & ~self.listed[: len(actual)]
        slots, brief = np.flatnonzero(telling) % snapshot.season, zeros[telling]
        usually_shut = np.bincount(slots, brief) >= 0.8 * np.bincount(slots)
        is_erratic = (brief & ~usually_shut[slots]).sum() > MOST_ERRATIC * len(brief)
        return self._long(zeros) if is_erratic else zeros

    def _long(self, zeros: Mask) -> Mask:
        return stretch_lengths(zeros) >= max(self.snapshot.frequency.cycle, 3)

    @cached_property
    def when_open(self) -> Array:
        """The target, with NaN in gaps and closures. Months of zeros in a collapse are its depth, and stay."""
        actual, rows = self.snapshot.actual, len(self.snapshot)
        shut = self.zeros if self.snapshot.frequency.by_day else self.zeros & self._by_rule[:rows]
        masked = np.where(self.listed[:rows] | shut, np.nan, actual)
        return actual if np.isnan(masked).all() else masked

    @cached_property
    def expected(self) -> Mask:
        """The steps that a rule of the past shuts."""
        rows = len(self.snapshot)
        if not self.zeros.any():
            return self.unrecorded
        by_rule = self._by_rule[rows:]
        if by_rule.any():
            by_rule = by_rule & ~self._opens_anyway[rows:]
        return by_rule | self._off_season[rows:] | self.unrecorded

    @cached_property
    def _opens_anyway(self) -> Mask:
        """A weekday that is usually shut, but was open in the same week a year ago, as in school holidays."""
        snapshot = self.snapshot
        if snapshot.frequency.days != 1 or len(snapshot) < 364:
            return np.zeros(len(snapshot.dates), bool)
        is_open = pd.Series(snapshot.observed & ~self.zeros)
        around = is_open.groupby(is_open.index % 7).transform(
            lambda own: own.rolling(25, 1, center=True).mean()
        )
        unusual = np.append(is_open & (around < 0.5), np.zeros(snapshot.horizon, bool))
        return np.append(np.zeros(364, bool), unusual[:-364]) & (snapshot.calendar.get("break_day", 0) == 0)

    @cached_property
    def open_ended(self) -> int:
        """For how many periods a closure with no rule and no known end has lasted. One zero is none."""
        rows = len(self.snapshot)
        running = rows - 1 - np.flatnonzero(~self.zeros & self.snapshot.observed).max(initial=-1)
        unexplained = self.zeros & ~(self.listed | self._by_rule | self._off_season)[:rows]
        lasted = int(unexplained[rows - running :].sum())
        return lasted if lasted > (self.snapshot.season if self.snapshot.frequency.within_day else 1) else 0

    def applied(self, demand: Array, open_ended: bool = True) -> Array:
        """The last axis is the step. A closure with no known end lasts, as often as not, as long again as it has."""
        snapshot, rows = self.snapshot, len(self.snapshot)
        shut = self.expected | (np.arange(snapshot.horizon) < self.open_ended) & open_ended
        # Staff or residents may still be counted on a closed day.
        earlier = snapshot.actual[self.listed[:rows] & snapshot.observed]
        return np.where(
            self.listed[rows:], np.median(earlier) if len(earlier) else 0.0, np.where(shut, 0.0, demand)
        )

    @cached_property
    def unrecorded(self) -> Mask:
        """Many exports have no rows for the hours, the weekdays or the months in which the place is shut."""
        snapshot, rows = self.snapshot, len(self.snapshot)
        missing = ~snapshot.observed
        if not missing.any():
            return np.zeros(snapshot.horizon, bool)
        # A gap of a year or more is no season, and one in years that have others with rows may be an accident.
        seasonal = missing & (stretch_lengths(missing) < snapshot.frequency.periods(YEAR))
        seasonal &= ~self._withheld
        earlier = self._years_before(seasonal, 3, before_the_start=True)[:, rows:]
        off_season = np.logical_and.reduce([*earlier, *self._years_before(seasonal, 2)[:, rows:]])
        if not snapshot.frequency.by_day:
            return off_season
        off_season &= self._years_before(self._long(seasonal), 1)[0, rows:]
        shut = self._lately_missing(snapshot.frequency.cycle)
        if snapshot.frequency.within_day:
            return off_season | shut | self._lately_missing(snapshot.season)
        if shut.any():
            # A holiday is shut only if the last one on that weekday had no row either.
            special = snapshot.calendar.get("public_holiday", np.zeros(len(snapshot.dates))) > 0
            alike = special[:rows] & np.isin((np.arange(rows) - rows) % 7, np.flatnonzero(shut) % 7)
            shut &= ~self._opens_anyway[rows:] & ~(special[rows:] & snapshot.observed[alike][-1:].any())
        return off_season | shut

    @cached_property
    def _withheld(self) -> Mask:
        return self.snapshot.dates[: len(self.snapshot)].isin(self.snapshot.withheld)

    def _lately_missing(self, cycle: int) -> Mask:
        missing, withheld = (
            mask[len(mask) % cycle :].reshape(-1, cycle)[-100:]
            for mask in (~self.snapshot.observed, self._withheld)
        )
        cycles = missing[~missing.all(axis=1) & ~withheld.any(axis=1)]
        running = np.cumprod(cycles[::-1], axis=0).sum(axis=0)
        # Where rows often go missing, a few in a row prove nothing.
        others = cycles[:, running < LEAST_WEEKS]
        chance = others.mean() if others.size else 0.0
        return np.resize((running >= LEAST_WEEKS) & (chance**running < 1e-4), self.snapshot.horizon)

    def _years_before(self, past: Mask, years: int, before_the_start: bool = False) -> Mask:
        """(year, row): `past` at the same date of each earlier year, through the horizon."""
        dates, frequency = self.snapshot.dates, self.snapshot.frequency
        found = []
        for back in range(1, years + 1):
            if frequency.days == 1:
                rows = np.asarray((dates - pd.DateOffset(years=back) - dates[0]).days)
            else:
                rows = np.arange(len(dates)) - round(back * YEAR / frequency.days)
            found.append(
                np.where(
                    rows < 0, before_the_start, (rows < len(past)) & past[np.clip(rows, 0, len(past) - 1)]
                )
            )
        return np.array(found)

    @cached_property
    def _off_season(self) -> Mask:
        """Dates that were shut in each of the two years before, as many parks' winters and Christmases are."""
        snapshot, rows = self.snapshot, len(self.snapshot)
        zeros = self.zeros if snapshot.frequency.days == 1 else self._long(self.zeros)
        if not zeros.any() or not snapshot.frequency.by_day:
            return np.zeros(len(snapshot.dates), bool)
        shut = np.logical_and(*self._years_before(zeros & ~self._weekly[:rows], 2))
        stayed_open = (shut[:rows] & snapshot.observed & ~self.zeros)[
            -snapshot.frequency.cycle :
        ].mean() > 0.5
        return shut & ~stayed_open

    @cached_property
    def _weekly(self) -> Mask:
        """Such as every Monday, every night or every January. Holidays have rules of their own."""
        snapshot = self.snapshot
        rows, cycle = np.arange(len(snapshot.dates)), snapshot.frequency.cycle
        shut = np.zeros(len(rows), bool)
        if snapshot.frequency.within_day:
            # An hour of the week that has no history of its own follows that hour of the day.
            shut = self._judged(shut, rows % snapshot.season)
        return self._judged(shut, rows % cycle + cycle * (snapshot.calendar.get("break_day", 0) > 0))

    @cached_property
    def _by_rule(self) -> Mask:
        snapshot, shut = self.snapshot, self._weekly
        if snapshot.frequency.days != 1 or not self.zeros.any():
            return shut
        dates, names = snapshot.dates, snapshot.calendar.get("holiday_name", np.full(len(shut), ""))
        in_break = snapshot.calendar.get("break_day", np.zeros(len(shut))) > 0
        # Such as the second Wednesday of each month. It overrules a weekday that is shut only now and then.
        of_month = np.where(in_break, -1, np.asarray(dates.day_of_week + 7 * ((dates.day - 1) // 7)))
        often = self._rate(np.asarray(dates.day_of_week), 8)
        shut = np.where((often < 0.7) & (often > 0), self._judged(shut, of_month), shut)
        holidays = np.where(names == "", -1, pd.factorize(names)[0])
        return self._judged(shut, holidays, least=1, most=2)

    def _judged(self, shut: Mask, slots: np.ndarray, least: int = 2, most: int = REPEATS) -> Mask:
        """`shut`, overruled in each slot that has been seen `least` times. A negative slot is none."""
        rate = self._rate(slots, most, least)
        return np.where(np.isnan(rate), shut, rate > 0.5)

    def _rate(self, slots: np.ndarray, most: int, least: int = 1) -> Array:
        """For each row, how often its slot was zero in the `most` latest times."""
        if not self.zeros.any():
            return np.full(len(slots), np.nan)
        rows = len(self.snapshot)
        telling = self.snapshot.observed & ~self._long(self.zeros) & ~self.listed[:rows] & (slots[:rows] >= 0)
        own, zeros = slots[:rows][telling], self.zeros[telling]
        is_late = pd.Series(own).groupby(own).cumcount(ascending=False).to_numpy() < most
        counts, shut = (
            np.bincount(own[is_late], weights, slots.max() + 2) for weights in (None, zeros[is_late])
        )
        return np.where(counts >= least, shut / np.maximum(counts, 1), np.nan)[slots]
