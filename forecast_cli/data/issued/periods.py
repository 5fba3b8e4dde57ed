"""Entries on a series' own periods. Nothing here lets a later issue change an earlier one."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from forecast_cli.core.issued import HINDSIGHT, Issued
from forecast_cli.core.periods import Frequency
from forecast_cli.data.arrays import day_of
from forecast_cli.data.clock import SECOND, Clock
from forecast_cli.data.dataset import Dataset
from forecast_cli.data.issued.entries import PLACE
from forecast_cli.data.spacing import DAY, frequency_of

_PAIR = ["row", "issued"]
USUAL_OVER = 28
"""Periods with changes, over which their usual rate is taken."""
SILENCE = 10
"""Bookings are out of date when so many changes were due after a first quiet period, and none came."""


@dataclass(frozen=True)
class Timeline:
    """Turns instants into a dataset's row numbers."""

    clock: Clock
    first: int
    length: int
    ahead: int
    cut_off: np.timedelta64 | None = None
    """How far into its period the newest issue is. Earlier periods are read as far in, so that they compare."""

    @classmethod
    def of(cls, dataset: Dataset, delay: int, newest: pd.Timestamp, last: pd.Timestamp | None) -> Self:
        """Return a dataset's timeline. `newest` is the last issue, and `last` a prediction's last known period."""
        clock, cut_off = Clock(dataset.frequency, dataset.target.index[0]), None
        if last and pd.notna(newest):
            now = end_of(newest.to_datetime64())
            current, day_after = clock.numbers(np.array([now, now + DAY]))
            if (ahead := int(current) - clock.number(last)) > delay:
                delay = ahead
                if day_after == current:
                    cut_off = day_of(now) + DAY - clock.starts(current)
        return cls(clock, clock.number(clock.label), len(dataset), delay, cut_off)

    def rows(self, dates: pd.Series) -> np.ndarray:
        """Return the dataset's row number for each date."""
        return self.clock.numbers(dates.to_numpy()) - self.first

    def issued(self, as_of: pd.Series) -> np.ndarray:
        """Return the first row whose origin knows of each issue, or HINDSIGHT for one that has no date."""
        instants = end_of(as_of.to_numpy("datetime64[s]"))
        numbers = self.clock.numbers(instants)
        is_later = self.cut_off is not None and instants - self.clock.starts(numbers) >= self.cut_off
        return np.where(np.isnat(instants), HINDSIGHT, numbers + is_later - self.first)


def end_of(instants: np.ndarray | np.datetime64) -> np.ndarray:
    """Return the instants with each date that has no time of day moved to its last second."""
    return np.where(instants == day_of(instants), instants + DAY - SECOND, instants)


def on_hand(table: pd.DataFrame, are_changes: bool, timeline: Timeline) -> Issued:
    """Return one series' bookings. A period holds the sum over its dates, and nothing changes once it is over."""
    table = table.assign(row=timeline.rows(table["date"]), issued=timeline.issued(table["as_of"]))
    table = table[(table["row"] >= 0) & (table["issued"] <= table["row"])]
    changes = table["booked"]
    if not are_changes:
        table = table.sort_values(["date", "as_of"])
        changes = table.groupby("date")["booked"].diff()
        table["booked"] = changes.fillna(table["booked"])
    news = changes.abs() > 0
    issues = table["issued"].to_numpy()
    current = _periods_up_to_date(issues[news], issues.min(initial=2**30), timeline.length + timeline.ahead)
    sums = table.groupby(_PAIR)["booked"].sum().groupby("row").cumsum().round(9).to_frame()
    if are_changes:
        return _as_issued(sums, timeline, confirmed=current)
    # A snapshot that only repeats the last one, where bookings usually move, is an old one under a new date.
    return _as_issued(sums[sums.index.get_level_values("issued").isin(current)], timeline)


def _periods_up_to_date(changes: np.ndarray, first: int, last: int) -> np.ndarray:
    """Return the periods in which bookings changed, or have been quiet no longer than is usual."""
    every = np.arange(first, last + 1)
    periods, counts = np.unique(changes, return_counts=True)
    recent = pd.DataFrame({"count": counts, "span": np.diff(periods, prepend=first - 1)})
    recent = recent.rolling(USUAL_OVER, min_periods=1).sum()
    rates = np.append(recent["count"] / recent["span"], 0)
    newest = np.searchsorted(periods, every, "right") - 1
    return every[rates[newest] * (every - np.append(periods, 0)[newest] - 1) < SILENCE]


def as_forecast(table: pd.DataFrame, timeline: Timeline) -> Issued:
    """Return one series' forecasts. A period holds the mean over its dates, and each hour holds its day's."""
    names, frequency = list(table.columns.drop(PLACE)), timeline.clock.frequency
    table = table.assign(issued=timeline.issued(table["as_of"])).sort_values(["date", "issued", "as_of"])
    table[names] = table.groupby("date")[names].ffill()
    table = table.drop_duplicates(["date", "issued"], keep="last")
    own = frequency_of(table["date"].to_numpy()) or Frequency.DAILY
    span = frequency.periods(own.days) if own.by_day else 1
    table = table.iloc[np.arange(len(table)).repeat(span)]
    table = table.assign(row=timeline.rows(table["date"]) + np.arange(len(table)) % span)
    return _as_issued(table[table["row"] >= 0].groupby(_PAIR)[names].mean(), timeline)


def _as_issued(values: pd.DataFrame, timeline: Timeline, **more: np.ndarray) -> Issued:
    """Return values that are indexed by their row and their row of issue as an `Issued`."""
    rows, issued = np.array([*map(values.index.get_level_values, _PAIR)], np.int64)
    return Issued(tuple(values), rows, issued, np.array(values, float), ahead=timeline.ahead, **more)
