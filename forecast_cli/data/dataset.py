"""All the rows of one series. Only the backtest and the scorer hold a Dataset."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.core.issued import Issued
from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import CALENDAR_PREFIX, NO_DATES, Array, Keyword, Snapshot, published, through
from forecast_cli.core.text import listed
from forecast_cli.data.calendar.calendar import Calendar
from forecast_cli.data.clock import dates_from
from forecast_cli.data.findings import Finding, few_of_each
from forecast_cli.data.read.cells import last_marked

PartialSums: TypeAlias = pd.DataFrame
"""By period: the sum is whole for one who has seen period `since` and not yet `until`. Either may be infinite.
`part` names what is absent, and is empty where that is a stretch of time."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """One series with all its keywords, known columns, bookings and forecasts, future rows included."""

    frequency: Frequency
    target: pd.Series
    """Named, on a regular index that has a `freq`, from its first value to its last; NaN in gaps."""
    search: pd.DataFrame
    """On the target's dates, and past their end where there is data. Never filled."""
    known: pd.DataFrame
    """Likewise."""
    ahead: dict[str, int] = field(default_factory=dict)
    """For each keyword that is published before the target, by how many periods."""
    calendar: Calendar | None = None
    series: str | None = None
    """Its label, when a config has many series."""
    partial_sums: PartialSums | None = None
    """By row: the sums that lack a part, each with its `value`. `target` has them as hindsight judges them."""
    withheld: pd.DatetimeIndex = field(default_factory=lambda: NO_DATES)
    """Gaps that are no sign of a closure."""
    bookings: Issued | None = None
    forecasts: Issued | None = None
    """Both hold every issue, early or late. `known` is the special case whose values never change."""
    labels: dict[str, str] = field(default_factory=dict)
    """By column, where `series` names several columns of labels."""
    is_rate: bool = False
    """A rate is averaged where a count is summed."""
    capacity: float = np.inf
    """As the config states it."""
    is_part: bool = False
    """Of a network's total."""
    is_superseded: bool = False
    """Whether it ends because other series count its people from then on, as when a gate is split."""

    def __len__(self) -> int:
        """Return the number of periods from the target's first value to its last."""
        return len(self.target)

    @property
    def end(self) -> pd.Timestamp:
        """Return the date of the target's last row."""
        return self.target.index[-1]

    @property
    def name(self) -> str:
        """Return its label among many series, or else its target's heading."""
        return str(self.series or self.target.name)

    def until(self, last: pd.Timestamp) -> Self:
        """Return the series with its target cut off after that date."""
        target, partial_sums = self.target.loc[:last], self.partial_sums
        if partial_sums is not None:
            partial_sums = partial_sums.loc[: len(target) - 1]
        return replace(self, target=target, partial_sums=partial_sums)

    def dates(self, rows: int) -> pd.DatetimeIndex:
        """Return the first `rows` dates, which may run past the data."""
        index = self.target.index
        return index[:rows] if rows <= len(index) else dates_from(index[0], index.freq, rows)

    @property
    def last_observed(self) -> int:
        """Return the last row that has a value. In a panel, a series that stops early is carried on with gaps."""
        return int(np.flatnonzero(self.target.notna())[-1])

    @property
    def longest_silence(self) -> int:
        """Return the most periods without a value after which it still counts as open."""
        if self.is_superseded:
            return 0
        return silence_of_a_part(self.frequency) if self.is_part else self.frequency.short_gap

    def calendar_columns(self, rows: int) -> dict[str, np.ndarray]:
        """Return the calendar's columns for the first `rows` dates as it turned out, whenever that was announced."""
        return self.calendar.columns(self.dates(rows), self.frequency) if self.calendar else {}

    def calendar_at(self, origin: int) -> Calendar | None:
        """Return the calendar as it was known at that row."""
        return self.calendar and self.calendar.as_of(self.target.index[origin], self.frequency)

    def holidays_after(self, origins: np.ndarray, horizon: int) -> np.ndarray:
        """Return an (origin, step) mask of the periods that were known, at that origin, to be holidays."""
        rows, calendar = origins[:, None] + np.arange(1, horizon + 1), self.calendar_at(origins[0])
        if calendar is None:
            return np.zeros(rows.shape, bool)
        if calendar != self.calendar_at(origins[-1]):
            return np.vstack([self.holidays_after(half, horizon) for half in np.array_split(origins, 2)])
        return calendar.columns(self.dates(rows.max() + 1), self.frequency)["holiday"][rows] != ""

    def actual_at(self, origin: int) -> Array:
        """Return the target through `origin` as it looked then, when a gate that had stopped might yet come back."""
        return self._seen_at(np.full(origin + 1, origin))

    @property
    def first_seen(self) -> pd.Series:
        """Return each row of the target as it looked when it was published, which no later row can change."""
        return pd.Series(self._seen_at(np.arange(len(self))), self.target.index, name=self.target.name)

    def _seen_at(self, origins: np.ndarray) -> Array:
        """Return the target's first rows, each as it looked at its own entry of `origins`."""
        actual = self.target.to_numpy(float, copy=True)[: len(origins)]
        if self.partial_sums is not None:
            partial = self.partial_sums.loc[0 : len(origins) - 1]
            seen = origins[partial.index]
            actual[partial.index] = partial["value"].where(
                (partial["since"] <= seen) & (seen < partial["until"])
            )
        return actual

    def as_of(self, origin: int, horizon: int) -> Snapshot:
        """What could be known when the target's row `origin` was published."""
        dates, actual = self.dates(origin + 1 + horizon), self.actual_at(origin)

        keywords = tuple(Keyword(name, self.ahead.get(name, 0)) for name in self.search.columns)
        search = _padded(self.search, origin + 1 + max(self.ahead.values(), default=0))
        search = published(_carried_forward(search), keywords, origin)

        known_then = self.calendar_at(origin)
        calendar = known_then.columns(dates, self.frequency) if known_then else {}
        inputs = Calendar.inputs(calendar)
        target = _filled(actual, self.frequency)
        known_names = (*self.known.columns, *(CALENDAR_PREFIX + name for name in inputs))
        known = np.column_stack([self._known_through(dates), *inputs.values()])
        bookings, forecasts = (
            own and own.through(origin, horizon) for own in (self.bookings, self.forecasts)
        )
        return Snapshot(
            frequency=self.frequency,
            horizon=horizon,
            dates=dates,
            target=target,
            observed=np.isfinite(actual),
            keywords=keywords,
            search=search,
            known_names=known_names,
            known=known,
            calendar=calendar,
            series=self.series,
            withheld=through(self.withheld, dates, origin),
            bookings=bookings,
            forecasts=forecasts,
            working_calendar=known_then,
            is_rate=self.is_rate,
            capacity=self.capacity,
        )

    def _known_through(self, dates: pd.DatetimeIndex) -> Array:
        """Return the known columns on these dates, with gaps filled. A future value that is missing is an error."""
        values = _padded(self.known, len(dates))
        future = np.isnan(values[len(self) :])
        if future.any():
            first, last = dates[len(self) :][future.any(axis=1)][[0, -1]].strftime(self.frequency.iso_format)
            raise refusal(
                "known_ends",
                "known column {names} has no value from {first} to {last}. "
                "Add rows for those dates, leaving the target empty, or forecast fewer periods.",
                names=listed(self.known.columns[future.any(axis=0)]),
                first=first,
                last=last,
            )
        return (
            np.nan_to_num(_carried_forward(_carried_forward(values)[::-1])[::-1]) if values.size else values
        )

    @cached_property
    def fingerprint(self) -> str:
        """Return a hash of the target's dates and values, however the file spelt them."""
        digest = hashlib.sha256(self.frequency.starts(self.target.index).as_unit("s").asi8.tobytes())
        digest.update(self.target.fillna(np.inf).to_numpy(float).tobytes())
        return digest.hexdigest()


def silence_of_a_part(frequency: Frequency) -> int:
    """Return for how many periods a total still counts a silent part: three turns, as its feed may be late."""
    if frequency.by_day:
        return 3 * frequency.short_gap
    return frequency.short_gap if frequency > Frequency.MONTHLY else 3


def _padded(frame: pd.DataFrame, rows: int) -> Array:
    """Return the first `rows` rows of a table, with NaN past its end."""
    values = np.full((rows, frame.shape[1]), np.nan)
    values[: len(frame)] = frame.to_numpy(float)[:rows]
    return values


def _carried_forward(values: Array) -> Array:
    """Return the table with each NaN replaced by the last value above it."""
    if not (missing := np.isnan(values)).any():
        return values
    return np.take_along_axis(values, last_marked(~missing), axis=0)


def _filled(actual: Array, frequency: Frequency) -> Array:
    """Return the target with each gap filled from the past, for use as input."""
    # Hours and days differ more from their neighbour than from the last season.
    back = frequency.season if frequency.by_day else 1
    filled = actual.copy()
    for row in np.flatnonzero(np.isnan(actual)):
        filled[row] = filled[row - back if row >= back else row - 1]
    return filled


@dataclass(frozen=True)
class Data:
    """All that a config's `dataset:` gave."""

    datasets: list[Dataset]
    hashes: dict[str, str] = field(default_factory=dict)
    """SHA-256 of each file that was read, by file name."""
    findings: list[Finding] = field(default_factory=list)
    rejected: dict[str, str] = field(default_factory=dict)
    """With many series: those that could not be used, and why."""
    simulated: bool = False
    credit: str = ""
    has_real_dates: bool = True
    """False where the source gives none, so that its series only seem to share them."""
    frame: bytes | None = None
    """A DataFrame that stood in for the main file, as CSV."""
    left_out: pd.DataFrame | None = None
    """The `file`, `row`, `column`, `value` and `code` of each number that was read and is not used."""

    @property
    def notes(self) -> list[str]:
        """Return the sentences on gaps, rows that were left out and the like, a few of each kind."""
        return few_of_each(each.message for each in self.findings if each.severity == "note")

    @property
    def warnings(self) -> list[str]:
        """Return the sentences on what may well make a forecast wrong, a few of each kind."""
        return few_of_each(each.message for each in self.findings if each.severity == "warning")
