"""Days: the pretrained network corrects the calendar model's forecast."""

from dataclasses import replace

import numpy as np

from forecast_cli.core.distribution import LEVELS, SCORES, Prediction
from forecast_cli.core.occasions import NONE
from forecast_cli.core.periods import YEAR
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.models.auto import far_ahead
from forecast_cli.models.auto.seasons import NetworkModel, as_prediction
from forecast_cli.models.calendar.bases import from_new_year, year_phase
from forecast_cli.models.calendar.fitted import CalendarPass
from forecast_cli.models.flownet import day_steps, network
from forecast_cli.models.flownet.day_history import Adjusted

UNSEEN_SEASON, SEASON_DAYS = 0.35, 120
"""The spread, in logs, of a season that a series has not seen, and the lead at which all of it counts."""
_FLAGS = ("holiday_break", "public_holiday", "makeup_workday", "school_break", "event")
_LIKE_DAYS = (
    ("date",),
    ("weekday",),
    ("lunar_offset", "easter_offset", "eid_offset"),
    ("event", "holiday", "break"),
)
"""Within each group, the first alignment that has a day is used."""


class LearnedDays(NetworkModel):
    def lasts(self, rows: int) -> int:
        """Return for how many further rows the calendar model's fit serves. The network is never refitted."""
        return self.calendar.lasts(rows)

    def demand(self, snapshot: Snapshot, origins: np.ndarray) -> Prediction:
        """Return the calendar model's forecast as the network corrects it. Far ahead, it takes the months' level."""
        horizon, is_far = snapshot.horizon, snapshot.horizon > far_ahead.NEAR_DAYS
        if is_far:
            snapshot = snapshot.with_horizon(horizon + 31)  # A month's level needs all its days.
        run = (
            self.calendar.passed_to_end(snapshot)
            if len(origins) == 1
            else self.calendar.passed(snapshot, origins)
        )
        series = adjusted(run, snapshot, self.calendar.from_searches(snapshot, origins))
        quantiles = network.quantiles("days", day_steps.inputs_of(series), self.fold)
        quantiles = _where_sparse(quantiles, run.counts, series.origins)
        demand = as_prediction(quantiles, run.counts, series.origins)
        if is_far:
            demand = far_ahead.at_monthly_level(demand, snapshot, run, series, self.fold, horizon)
        return replace(demand, quantiles=np.asarray(demand.quantiles) * _for_unseen_season(origins, horizon))


def _for_unseen_season(origins: np.ndarray, horizon: int) -> Array:
    """Return (origin, level, step): the factors that widen a first year's ranges, the more the further ahead."""
    share_of_year = (1 - (origins[:, None, None] + 1) / YEAR).clip(0)
    unseen = share_of_year * (np.arange(horizon) / SEASON_DAYS).clip(0, 1)
    return np.exp(UNSEEN_SEASON * unseen * SCORES[:, None])


def _where_sparse(quantiles: Array, counts: Array, origins: np.ndarray) -> Array:
    """Return the quantiles, drawn toward those of the last half year's days if most of them were empty.

    Visitors who come by the coach make two humps, which the network smooths into one.
    """
    recent = np.append(counts, np.nan)[(origins[:, None] - np.arange(182)).clip(-1)]
    empty = np.minimum(*((recent[:, :days] == 0).mean(axis=1) for days in (42, 182)))
    if not (share := (2 * empty - 0.8).clip(0, 0.7)[:, None, None]).any():
        return quantiles
    as_seen = np.nan_to_num(np.nanquantile(recent, LEVELS, axis=1)).T[..., None]
    return (1 - share) * quantiles + share * as_seen


def adjusted(run: CalendarPass, snapshot: Snapshot, from_searches: Array | float = 0.0) -> Adjusted:
    """Return the series as the calendar model saw it from each origin of a pass whose first step is tomorrow."""
    hindcast, rows = run.hindcast, len(run.counts)
    origins, values, deviation = hindcast.origins, hindcast.observations.values, np.sqrt(hindcast.variance)
    effects = hindcast.effects("weekday"), hindcast.effects("holiday", "event"), hindcast.effects("season")
    known = hindcast.effects("known") if snapshot.own_known else np.zeros_like(effects[0])
    given = np.take_along_axis(known, origins[:, None] + hindcast.steps, 1)
    tomorrow = np.take_along_axis(sum(effects, known), origins[:, None] + 1, 1)
    return Adjusted(
        origins,
        hindcast.steps,
        run.scale,
        values - known[:, :rows],
        (values - hindcast.one_step_forecasts()) / np.sqrt(hindcast.filtered.variance),
        *effects,
        level=hindcast.forecast[:, :1] - tomorrow,
        noise=deviation[:, :1],
        forecast=hindcast.forecast - given,
        deviation=deviation,
        unlearnt_share=hindcast.unlearnt_variance / hindcast.variance,
        given=given + from_searches,
        factors=run.factors,
        day_kinds={key: each[run.first :] for key, each in _day_kinds(snapshot).items()}
        | {"recurs": run.recurs},
        like_days=[_first_label(hindcast.terms.alignments, names) for names in _LIKE_DAYS],
    )


def _day_kinds(snapshot: Snapshot) -> dict[str, Array]:
    """Return, for each row through the horizon, numbers from 0 to 1 that say what kind of day it is."""
    calendar, nothing = snapshot.calendar, np.zeros(len(snapshot.dates))
    kinds: dict[str, Array] = {
        "day_off": snapshot.days_off.astype(float),
        "has_calendar": nothing + bool(calendar),
    }
    kinds |= {key: calendar.get(key, nothing) for key in _FLAGS}
    for key in ("days_to_break", "days_since_break"):
        kinds[key] = np.divide(
            1, calendar.get(key, nothing), out=nothing.copy(), where=calendar.get(key, nothing) > 0
        )
    return kinds | {
        "break_length": np.log1p(calendar.get("break_length", nothing)) / 2,
        "turn_of_year": np.exp(-(((from_new_year(year_phase(snapshot.dates)) + 3) / 7) ** 4)),
        "lunar_new_year": np.exp(-(((calendar.get("lunar_offset", nothing + 99) - 1) / 10) ** 2)),
    }


def _first_label(alignments: dict[str, np.ndarray], names: tuple[str, ...]) -> np.ndarray:
    """Return each row's label in the first of these alignments that gives it one."""
    labels = np.full(len(alignments["date"]), NONE)
    for place, name in enumerate(names):
        own = alignments.get(name, NONE)
        labels = np.where((labels == NONE) & (own != NONE), own * len(names) + place, labels)
    return labels
