"""The pretrained networks as members. The calendar model tells them what holidays and known columns do."""

from dataclasses import dataclass

import numpy as np

from forecast_cli.core.distribution import MEDIAN, Prediction, around
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.models.calendar.effect import Group
from forecast_cli.models.calendar.fitted import FittedCalendar
from forecast_cli.models.calendar.projection import OfDemand
from forecast_cli.models.calendar.screening import screened
from forecast_cli.models.flownet import days, network, seasons

DAY_KINDS = ("day_off", "holiday_break", "public_holiday", "break_eve", "makeup_workday")
NARROWING = 0.15
"""Of a range's lower half: simulated months fall more often than real ones that the network has not seen."""


@dataclass(frozen=True)
class LearnedSeasons(OfDemand):
    """For weeks, months and quarters. It reads the series with its holidays and known columns divided out."""

    calendar: FittedCalendar
    fold: int | None

    def demand(self, snapshot: Snapshot) -> Prediction:
        rows, season, closures = len(snapshot), snapshot.season, screened(snapshot).closures
        logs = self.calendar.components(snapshot, ("holiday", "event", "known"))[0]
        logs = logs - logs[max(rows - 3 * season, 0) : rows].mean()
        logs[rows:] += self.calendar.from_searches(snapshot)
        factors = np.exp(logs * self.calendar.scale.spread)
        values = np.vstack([np.where(closures.listed[:rows], np.nan, snapshot.actual), _others(snapshot)])
        values = np.pad(values.clip(0) / factors[:rows], [(0, 0), (0, 1)], constant_values=np.nan)
        # A series that has had no rows for a while is read up to its last.
        seen = np.flatnonzero(np.isfinite(values[0])).max(initial=0) + 1
        window = values[None, :, seasons.window_rows(seen, season).clip(-1)]
        inputs = seasons.inputs_of(window, season, np.arange(snapshot.horizon)[None] + 1 + rows - seen)
        quantiles = network.quantiles("seasons", inputs[0, 0], self.fold) * factors[rows:]
        quantiles[:MEDIAN] += NARROWING * (quantiles[MEDIAN] - quantiles[:MEDIAN])
        return _prediction(quantiles, snapshot)


@dataclass(frozen=True)
class LearnedDays(OfDemand):
    """It corrects the calendar model's forecast."""

    calendar: FittedCalendar
    fold: int | None

    def demand(self, snapshot: Snapshot) -> Prediction:
        inputs = days.inputs_of(adjusted_days(self.calendar, snapshot), np.arange(snapshot.horizon)[None] + 1)
        return _prediction(network.quantiles("days", inputs[0], self.fold), snapshot)


def _prediction(quantiles: Array, snapshot: Snapshot) -> Prediction:
    point = np.maximum(quantiles[MEDIAN], max(screened(snapshot).least[-1], 0))
    return Prediction(point, around(quantiles.clip(0), point))


def _others(snapshot: Snapshot) -> Array:
    """(series, row): the rest of the panel, on this series' rows."""
    rows, panel = len(snapshot), snapshot.panel.snapshots if snapshot.panel else ()
    others = [each.actual for each in panel if each.series != snapshot.series]
    return np.reshape([np.append(np.full(rows, np.nan), each)[-rows:] for each in others], (-1, rows))


def adjusted_days(
    calendar: FittedCalendar, snapshot: Snapshot, origins: tuple[int, ...] | None = None
) -> days.Adjusted:
    """What the calendar model made of a daily series from its last row or, for training, from several."""
    run = calendar.run(snapshot, origins)
    rows = np.array(origins or [snapshot.origin])
    places, before = np.searchsorted(run.origins, rows), np.full(run.first, np.nan)
    values = run.observations.values
    groups: tuple[list[Group], ...] = (["weekday"], ["holiday", "event", "known"], ["season"])
    weekdays, holidays, season = (calendar.components(snapshot, each, origins) for each in groups)
    kinds = {"day_off": snapshot.dates.day_of_week >= 5} | dict(snapshot.calendar)
    kinds["break_eve"] = kinds.get("days_to_break", np.zeros(len(snapshot.dates))) == 1
    forecast = run.filtered.ahead[places]
    forecast[-1] += calendar.from_searches(snapshot)
    return days.Adjusted(
        origins=rows,
        values=np.append(before, values),
        errors=np.append(before, (values - run.filtered.expected) / np.sqrt(run.filtered.variance)),
        weekdays=weekdays,
        holidays=holidays,
        season=season,
        forecast=forecast,
        deviation=np.sqrt(run.filtered.variance_ahead[places]),
        day_kinds={key: kinds.get(key, np.zeros(len(snapshot.dates))) > 0 for key in DAY_KINDS},
        others=_others(snapshot),
        unscale=calendar.scale.unscale,
        slope=calendar.scale.slope,
    )
