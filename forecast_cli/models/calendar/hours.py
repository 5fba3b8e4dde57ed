"""Within the day: the calendar model forecasts each day's total, and similar days share it out.

So what years of days have shown of holidays and seasons reaches the hours.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from forecast_cli.core.forecaster import Details, merged
from forecast_cli.core.names import LEVEL
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.models.calendar import explain, similar_days
from forecast_cli.models.calendar.fitted import LEAST_ROWS, FittedCalendar
from forecast_cli.models.calendar.options import CalendarOptions
from forecast_cli.models.calendar.pooling import longest_series
from forecast_cli.models.calendar.projection import Projecting, Projection, record_origins
from forecast_cli.models.calendar.screening import screened
from forecast_cli.models.calendar.whole_days import days_of

RECORD_DAYS = 400
"""From each of which a total is forecast."""


def has_whole_days(snapshot: Snapshot) -> bool:
    return not snapshot.frequency.within_day or days_of(snapshot).totals.observed.sum() >= LEAST_ROWS


@dataclass(frozen=True)
class FittedHours(Projecting):
    training: Snapshot
    daily: FittedCalendar

    @classmethod
    def of(cls, options: CalendarOptions, snapshot: Snapshot) -> Self:
        totals, pooled_fit = days_of(snapshot).totals, None
        if snapshot.panel and (longest := longest_series(snapshot)):
            pooled_fit = snapshot.panel.once(
                "pooled fit", lambda: FittedCalendar.of(CalendarOptions(), days_of(longest).totals)
            )
        return cls(snapshot, FittedCalendar.of(options, totals, _day_origins(totals), pooled_fit))

    def projection(self, snapshot: Snapshot, origins: np.ndarray | None = None) -> Projection:
        days, slots = days_of(snapshot), snapshot.season
        origins = record_origins(snapshot) if origins is None else origins
        today, elapsed = np.divmod(origins + 1 + days.late_start, slots)
        totals, doubt = self._totals(days.totals, today)
        shapes, scatter = (
            (totals[:, :, None] * shares).reshape(len(origins), -1)
            for shares in similar_days.shapes(days, today, totals)
        )
        demand = shapes * similar_days.as_today_goes(days, today, elapsed, shapes)
        # Even a period that has always been empty may have a few.
        typical = np.maximum(totals, 0.01 * days.totals.target.mean()).repeat(slots, axis=1) / slots
        spread = np.sqrt(
            (doubt.repeat(slots, axis=1) * demand) ** 2
            + scatter**2
            + 0.0016 * (demand + typical / 50) * typical
        )
        steps = elapsed[:, None] + np.arange(snapshot.horizon)
        return Projection(
            np.take_along_axis(demand, steps, 1) + days.floor, np.take_along_axis(spread, steps, 1)
        )

    def _totals(self, totals: Snapshot, today: np.ndarray) -> tuple[Array, Array]:
        """(origin, day ahead): each day's total, and its spread as a share of it."""
        origins = _day_origins(totals)
        daily, places = self.daily.projection(totals, origins), today - 1 - origins[0]
        demand = np.where(places[:, None] >= 0, daily.demand[places.clip(0)], np.nan)
        # Small counts hide a closed day among their other zeros, but the day's total shows it.
        closures = screened(totals).closures
        is_shut = np.append(closures.zeros, closures.expected)[today[:, None] + np.arange(totals.horizon)]
        return demand * ~is_shut, (daily.spread[places.clip(0)] / np.maximum(demand, 1e-300)).clip(0, 1)

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Each of the latest days, from the days before it."""
        slots, steps = snapshot.season, min(snapshot.season, snapshot.horizon)
        midnights = np.arange(slots - 1 - days_of(snapshot).late_start, len(snapshot), slots)[-RECORD_DAYS:]
        demand = self.projection(snapshot, np.append(midnights, snapshot.origin)).demand
        fit = np.full(len(snapshot) + slots, np.nan)
        fit[midnights[:, None] + np.arange(1, steps + 1)] = demand[:-1, :steps]
        return np.where(snapshot.observed, fit[: len(snapshot)], np.nan)

    def pieces(self, snapshot: Snapshot) -> dict[str, Array]:
        days, slots = days_of(snapshot), snapshot.season
        day = ((len(snapshot) + days.late_start) % slots + np.arange(snapshot.horizon)) // slots
        demand, daily = self.projection(snapshot).demand[-1], self.daily.pieces(days.totals)
        share = (demand - days.floor) / np.maximum(np.sum(list(daily.values()), axis=0)[day], 1e-300)
        pieces = {name: values[day] * share for name, values in daily.items()}
        level = daily[LEVEL][day] / slots
        return pieces | {LEVEL: level + days.floor, "time of day": pieces[LEVEL] - level}

    def details(self) -> Details:
        slots = self.training.season
        usual = pd.DataFrame(days_of(self.training).counts[-RECORD_DAYS:]).mean()
        usual = usual.groupby([f"{slot * 24 // slots:02}:00" for slot in range(slots)]).mean().dropna()
        hours = (usual / usual.mean() - 1).rename_axis("effect").reset_index(name="change")
        of_days = self.daily.details()
        of_days.pop("assumptions", None)
        return merged({"effects": hours}, of_days, explain.assumed(self.training))


def _day_origins(totals: Snapshot) -> np.ndarray:
    return np.arange(max(len(totals) - RECORD_DAYS, 0), len(totals))
