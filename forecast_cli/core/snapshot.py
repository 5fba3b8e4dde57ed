"""All that a model knows of the world."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any, Protocol, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from forecast_cli.core.issued import Issued
from forecast_cli.core.periods import Frequency
from forecast_cli.core.stretches import stretch_lengths

T = TypeVar("T")
Array = NDArray[np.float64]
Forecast = Array
"""One value for each step of the horizon."""
CALENDAR_PREFIX = "calendar:"
"""Starts the name of each known column that comes from `holidays:`."""
BREAK_PREFIX = "holiday:"
"""Starts the name of a column that counts the days of one break in each week or longer period."""
ISSUED = ("bookings", "forecasts")
NO_DATES = pd.DatetimeIndex([])
Preparation = Callable[["Snapshot"], Callable[["Snapshot"], "Snapshot"]]
"""From a training snapshot to what it settles: a function that selects keywords, or takes one component."""


@dataclass(frozen=True)
class Keyword:
    name: str
    ahead: int = 0
    """Periods past the origin that are already published."""
    leads: tuple[int, ...] = ()
    """The leads that a stage chose. With none, models take the newest values."""


class WorkingCalendar(Hashable, Protocol):
    """The days off, holidays, closures and events of any dates, as they were known at an origin."""

    def columns(self, dates: pd.DatetimeIndex, frequency: Frequency) -> dict[str, np.ndarray]:
        """Return the calendar's columns by name, with a value for each date."""


def through(some: pd.DatetimeIndex, dates: pd.DatetimeIndex, origin: int) -> pd.DatetimeIndex:
    """Return those of `some` dates that are no later than the origin's."""
    return some[some <= dates[origin]] if len(some) else some


def _sealed(values: np.ndarray) -> np.ndarray:
    """Return the values as a read-only array that owns its memory. They are copied unless they are one already."""
    if values.base is None and not values.flags.writeable:
        return values
    # A slice would reach the rest of its array through `.base`.
    copy = np.array(values, order="C")
    copy.flags.writeable = False
    return copy


@dataclass(frozen=True, eq=False)
class Snapshot:
    """What could be known at one origin. Row 0 of every array is the same period."""

    frequency: Frequency
    horizon: int
    dates: pd.DatetimeIndex
    """From the first period through the horizon."""
    target: Array
    """Through the origin, with every gap filled from the past."""
    observed: NDArray[np.bool_]
    """False where the target was filled. Those values are never training targets."""
    keywords: tuple[Keyword, ...]
    search: Array
    """A column per keyword, filled from the past; NaN before its first value and past its publication."""
    known_names: tuple[str, ...]
    known: Array
    """Inputs that are known in advance, the calendar's included, through the horizon."""
    calendar: Mapping[str, np.ndarray] = field(default_factory=dict)
    """The working calendar in full, through the horizon. Empty without `holidays:`."""
    vintages: Array | None = None
    """For a target whose past is revised (a stepwise component): row t is its tail as it looked at t."""
    series: str | None = None
    """Its label, in a run of many series."""
    panel: "Panel | None" = None
    """The run's series at the same date, for a model that sets `reads_panel`."""
    withheld: pd.DatetimeIndex = field(default_factory=lambda: NO_DATES)
    """Gaps that are no sign of a closure: they are under `exclude`, or inside a total for the year to date."""
    bookings: Issued | None = None
    """What was on hand for each row, at the origin and at every earlier one."""
    forecasts: Issued | None = None
    """Others' forecasts, such as the weather, as they had been issued by the origin."""
    working_calendar: WorkingCalendar | None = None
    """Where `calendar` comes from, for other dates or another frequency."""
    is_rate: bool = False
    """Whether the target is a share, such as occupancy, and so cannot pass 100%."""
    capacity: float = np.inf
    """The most that a period can count, where the config states it."""
    made_from: "tuple[Snapshot, Preparation] | None" = None
    """For validation: the snapshot that a selection or a decomposition made this one from, and how."""
    target_at: Callable[[int], Array] | None = None
    """For validation: a component as it was decomposed at an earlier origin, where later rows have changed it."""

    def __post_init__(self) -> None:
        for name in ("target", "observed", "search", "known", "vintages"):
            if (values := getattr(self, name)) is not None:
                object.__setattr__(self, name, _sealed(values))
        object.__setattr__(self, "calendar", {key: _sealed(days) for key, days in self.calendar.items()})

    def __len__(self) -> int:
        return len(self.target)

    @property
    def origin(self) -> int:
        """Return the row of the forecast origin, which is the target's last."""
        return len(self) - 1

    @property
    def season(self) -> int:
        """Return the number of periods in a season of its frequency."""
        return self.frequency.season

    @property
    def actual(self) -> Array:
        """Return the target with NaN in its gaps."""
        return np.where(self.observed, self.target, np.nan)

    @property
    def own_known(self) -> list[int]:
        """Return the columns of `known` that are the user's own, and not the calendar's."""
        return [at for at, name in enumerate(self.known_names) if not name.startswith(CALENDAR_PREFIX)]

    @property
    def days_off(self) -> NDArray[np.bool_]:
        """Return whether each row through the horizon is a day off. With no calendar, Saturdays and Sundays are."""
        return self.calendar["day_off"] > 0 if self.calendar else np.asarray(self.dates.day_of_week >= 5)

    def rows_after(self, origins: np.ndarray) -> np.ndarray:
        """Return the rows that are forecast from each origin, as (origin, step)."""
        return origins[:, None] + np.arange(1, self.horizon + 1)

    @cached_property
    def usable(self) -> NDArray[np.bool_]:
        """Return where the target may be a training input: observed, or filled across a short gap."""
        return _sealed(stretch_lengths(~self.observed) <= self.frequency.short_gap)

    def rewind(self, origin: int) -> "Snapshot":
        """Return the snapshot at an earlier origin."""
        if not 0 <= origin <= self.origin:
            raise ValueError(f"a snapshot at row {self.origin} cannot be moved to row {origin}")
        if origin == self.origin:
            return self
        rows, reach = origin + 1, origin + 1 + self.horizon
        cut: dict[str, Any] = {name: getattr(self, name)[:rows] for name in ("target", "observed")}
        cut |= {name: each.through(origin, self.horizon) for name in ISSUED if (each := getattr(self, name))}
        cut["calendar"] = {key: days[:reach] for key, days in self.calendar.items()}
        cut["vintages"] = None if self.vintages is None else self.vintages[:rows]
        cut["panel"] = self.panel and self.panel.earlier(self.origin - origin)
        return replace(
            self,
            withheld=through(self.withheld, self.dates, origin),
            dates=self.dates[:reach],
            search=published(self.search, self.keywords, origin),
            known=self.known[:reach],
            made_from=None,
            target_at=None,
            **cut,
        )

    def with_keywords(self, keywords: Sequence[Keyword]) -> "Snapshot":
        """Return the snapshot with only these keywords, with their leads. Publication stays as it is."""
        if not keywords and not self.keywords:
            return self
        position = {keyword.name: column for column, keyword in enumerate(self.keywords)}
        columns = [position[keyword.name] for keyword in keywords]
        kept = tuple(replace(self.keywords[c], leads=k.leads) for c, k in zip(columns, keywords, strict=True))
        return replace(self, keywords=kept, search=published(self.search[:, columns], kept, self.origin))

    def without_known(self, names: Collection[str]) -> "Snapshot":
        """Return the snapshot without these known columns."""
        if not names:
            return self
        kept = [name not in names for name in self.known_names]
        return replace(self, known_names=tuple(compress(self.known_names, kept)), known=self.known[:, kept])

    def without_calendar(self) -> "Snapshot":
        """Return the snapshot as if the config had no `holidays:`."""
        if (panel := self.panel) is not None:
            each = panel.snapshots
            panel = panel.once("without calendar", lambda: Panel(tuple(map(Snapshot.without_calendar, each))))
        own = self.without_known([name for name in self.known_names if name.startswith(CALENDAR_PREFIX)])
        return replace(own, calendar={}, working_calendar=None, panel=panel)

    def with_horizon(self, horizon: int) -> "Snapshot":
        """Return the snapshot with another horizon. Past the old one, known columns keep their last values."""
        if horizon == self.horizon:
            return self
        dates = pd.date_range(
            self.dates[0], periods=len(self) + horizon, freq=self.frequency.offset(self.dates[0])
        )
        known = self.known[np.minimum(np.arange(len(dates)), len(self.known) - 1)]
        calendar = self.working_calendar.columns(dates, self.frequency) if self.working_calendar else {}
        return replace(self, horizon=horizon, dates=dates, known=known, calendar=calendar)

    def with_target(self, target: Array, vintages: Array | None = None) -> "Snapshot":
        """Return the snapshot with another series to forecast, such as one component."""
        return replace(
            self, target=target, vintages=vintages, panel=None, bookings=None, is_rate=False, capacity=np.inf
        )


@dataclass(frozen=True, eq=False)
class Panel:
    """The snapshots of several series, cut at one date. They end together, but may start apart."""

    snapshots: tuple[Snapshot, ...]
    _shared: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    def earlier(self, periods: int) -> "Panel":
        """Return the panel so many periods before, less the series that had not begun."""
        begun = [each for each in self.snapshots if periods < len(each)]
        return self.once(periods, lambda: Panel(tuple(each.rewind(each.origin - periods) for each in begun)))

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return the result of work on the whole panel, which every series in it would otherwise repeat."""
        if key not in self._shared:
            self._shared[key] = compute()
        return self._shared[key]


def is_constant(snapshot: Snapshot) -> bool:
    """Return whether every observed value of the target is the same."""
    return bool(np.ptp(snapshot.target[snapshot.observed]) == 0)


def published(search: Array, keywords: Sequence[Keyword], origin: int) -> Array:
    """Return the rows of `search` that are out at the origin, with NaN for a keyword that is not."""
    last = origin + np.array([keyword.ahead for keyword in keywords], dtype=int)
    rows = int(last.max(initial=origin)) + 1
    return np.where(np.arange(rows)[:, None] <= last, search[:rows], np.nan)
