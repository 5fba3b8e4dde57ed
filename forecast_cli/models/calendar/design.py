"""Which effects a fit has. Later snapshots get the same columns, so that the filter can carry on."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from forecast_cli.core.periods import YEAR, Frequency
from forecast_cli.core.snapshot import CALENDAR_PREFIX, Array, Snapshot
from forecast_cli.models.calendar import days, seasons, state_space
from forecast_cli.models.calendar.bases import one_hot, stacked
from forecast_cli.models.calendar.effect import Effect, Group
from forecast_cli.models.calendar.known import KnownColumn
from forecast_cli.models.calendar.options import CalendarOptions
from forecast_cli.models.calendar.recurring import recurring_effects

LOOK_BACK = 28
"""Rows that an effect may read before its own."""


@dataclass(frozen=True)
class PooledPrior:
    """The effects of a panel's older series, with their coefficients in a young one's units."""

    design: "Design"
    coefficients: dict[str, Array]

    def added_to(self, effects: list[Effect], snapshot: Snapshot, start: int) -> list[Effect]:
        """The series is expected to follow the older ones, and its own effects are then only how it differs."""
        parts: dict[Group, list[Array]] = {}
        for effect in self.design.effects(snapshot, start):
            if effect.group in ("holiday", "season") and effect.is_slow and effect.columns is not None:
                parts.setdefault(effect.group, []).append(effect.columns @ self.coefficients[effect.name])
        own = [
            replace(e, variance=0.3 * e.variance) if e.is_slow and e.group in parts else e for e in effects
        ]
        return own + [
            Effect(
                f"borrowed {group}", 0.1, stacked(np.sum(each, axis=0)), group=group, is_slow=True, mean=0.8
            )
            for group, each in parts.items()
        ]


@dataclass(frozen=True)
class Design:
    options: CalendarOptions
    names: dict[str, np.ndarray]
    """Of the breaks, holidays and events that have an effect of their own."""
    known: list[KnownColumn]
    keys: tuple[str, ...]
    """The calendar's columns."""
    is_young: bool
    """With less than a year of rows."""
    pooled: PooledPrior | None
    kept: dict[str, np.ndarray] = field(default_factory=dict)
    """Of each holiday effect, the columns that the place has any use for."""
    anomalies: Array | None = None
    """Of each training day, which may recur in later years."""

    @classmethod
    def of(
        cls, options: CalendarOptions, snapshot: Snapshot, first: int, pooled: PooledPrior | None
    ) -> tuple[Self, list[Effect]]:
        names = {
            key: np.array(sorted(set(snapshot.calendar[key][first:]) - {""}), object)
            for key in ("holiday", "holiday_name", "event_name")
            if key in snapshot.calendar
        }
        columns = zip(snapshot.known_names, snapshot.known[first : len(snapshot)].T, strict=True)
        known = [
            KnownColumn.of(name, values) for name, values in columns if not name.startswith(CALENDAR_PREFIX)
        ]
        is_young = (len(snapshot) - first) * snapshot.frequency.days < YEAR
        design = cls(options, names, known, tuple(snapshot.calendar), is_young, pooled)
        effects = design.effects(snapshot, first)
        if is_young:
            return design, effects
        holidays = {e.name: e.columns for e in effects if e.group == "holiday" and e.columns is not None}
        design = replace(
            design, kept={name: np.flatnonzero(own.any(axis=0)) for name, own in holidays.items()}
        )
        return design, design._trimmed(effects, 0)

    def effects(self, snapshot: Snapshot, first: int) -> list[Effect]:
        """From row `first` through the horizon, each with its prior variance."""
        start, frequency = max(first - LOOK_BACK, 0), snapshot.frequency
        dates, day_off = snapshot.dates[start:], None
        calendar = {
            key: snapshot.calendar.get(key, np.zeros(len(snapshot.dates)))[start:] for key in self.keys
        }
        if frequency.by_day:
            effects = days.daily(dates, calendar, self.names, self.options.yearly, self.is_young)
            day_off = calendar.get("day_off", dates.day_of_week >= days.SATURDAY)
        else:
            effects = seasons.seasonal(dates, frequency, calendar, self.options.growth)
        effects.append(Effect("mean", 100))

        for key, counts in calendar.items():
            if "@" in key or key == "event" or (key == "closed" and not frequency.by_day):
                share = stacked(counts / np.sqrt(calendar.get("days", 1)))
                effects.append(
                    Effect(key, 1, share, group="holiday" if "@" in key else "event", is_slow=True)
                )
        if "event_name" in self.names:
            by_name = one_hot(calendar["event_name"], self.names["event_name"])
            effects.append(Effect("event by name", 1, by_name, group="event", is_slow=True))
        for column in self.known:
            effects += column.effects(
                snapshot.known[start:, snapshot.known_names.index(column.name)], dates, day_off
            )
        if self.pooled is not None:
            effects = self.pooled.added_to(effects, snapshot, start)
        if self.anomalies is not None:
            effects += recurring_effects(self.anomalies, dates, start)
        return self._trimmed(effects, first - start)

    def _trimmed(self, effects: list[Effect], rows: int) -> list[Effect]:
        return [effect.from_row(rows, self.kept.get(effect.name, slice(None))) for effect in effects]


def robustness_for(options: CalendarOptions, frequency: Frequency) -> state_space.Robustness:
    if frequency.by_day:
        return state_space.FOR_DAYS
    return state_space.FOR_CHANGING_GROWTH if options.growth == "changing" else state_space.FOR_SEASONS
