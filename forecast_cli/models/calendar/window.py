"""The rows that the calendar model reads, and the effects on them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from forecast_cli.core import closures
from forecast_cli.core.bounds import capacity
from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import CALENDAR_PREFIX, Array, Snapshot
from forecast_cli.models.calendar import days, seasons
from forecast_cli.models.calendar.covariance import Effect
from forecast_cli.models.calendar.options import CalendarOptions
from forecast_cli.models.calendar.shapes import one_hot, stacked
from forecast_cli.models.scaling import Scaler

KNOWN = "known:"
"""Starts the name of the effect of one of the user's known columns."""


@dataclass(frozen=True)
class Window:
    first: int
    values: Array
    """From row `first` through the origin; NaN in gaps and closures."""
    cap: float

    @classmethod
    def of(cls, snapshot: Snapshot, history: int, first: int | None = None) -> Self:
        values = closures.when_open(snapshot)
        if first is None:
            # During a long closure the window reaches back to the last data, but to twice its size at most.
            end = min(len(snapshot), np.flatnonzero(~np.isnan(values))[-1] + 1 + history // 2)
            first = max(end - history, len(snapshot) - 2 * history, 0)
        if np.isnan(values[first:]).all():
            values = snapshot.target
        return cls(first, values[first:], capacity(snapshot.actual))

    @property
    def capped(self) -> np.ndarray:
        return self.values >= self.cap


def effects_on(snapshot: Snapshot, first: int, options: CalendarOptions, known: Scaler) -> list[Effect]:
    """From row `first` through the horizon, each with its prior variance."""
    dates, frequency = snapshot.dates[first:], snapshot.frequency
    calendar = {key: values[first:] for key, values in snapshot.calendar.items()}
    if frequency == Frequency.DAILY:
        effects = days.daily(dates, calendar, options.yearly)
    elif frequency == Frequency.HOURLY:
        effects = days.hourly(dates, calendar)
    else:
        effects = seasons.seasonal(len(dates), frequency, calendar, options.growth)
    effects.append(Effect("mean", 100, np.ones((len(dates), 1))))

    for key, counts in calendar.items():
        if "@" in key or key == "event" or (key == "closed" and not frequency.by_day):
            effects.append(
                Effect(key, 1, stacked(counts / np.sqrt(calendar.get("days", 1))), is_calendar=True)
            )
    if "event_name" in calendar:
        by_name = one_hot(calendar["event_name"], calendar["event"] > 0)
        effects.append(Effect("event by name", 1, by_name, is_calendar=True))
    for name, column in zip(snapshot.known_names, known.scale(snapshot.known[first:]).T, strict=True):
        if not name.startswith(CALENDAR_PREFIX):
            effects.append(Effect(KNOWN + name, 0.5, stacked(column)))
    return effects
