"""Fitting the calendar model, and forecasting with it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from forecast_cli.errors import TooFewRows
from forecast_cli.forecaster import Details, Fitted, settings
from forecast_cli.models.calendar import CalendarModel, closures, days, process, seasons
from forecast_cli.models.calendar.explain import KNOWN, effects_table
from forecast_cli.models.calendar.process import Effect, Posterior
from forecast_cli.models.calendar.scale import Scale, capacity
from forecast_cli.models.calendar.shapes import one_hot, stacked
from forecast_cli.models.scaling import Scaler
from forecast_cli.periods import Frequency
from forecast_cli.snapshot import CALENDAR_PREFIX, Array, Forecast, Snapshot

LEAST_ROWS = 3
SPREAD = {True: 1.0, False: 0.7}
FINE = (Frequency.HOURLY, Frequency.DAILY)


@dataclass(frozen=True)
class Window:
    """The rows that the model reads, from `first` through the horizon."""

    first: int
    values: Array
    """Through the origin; NaN in gaps and closures."""
    cap: float
    effects: list[Effect]

    @classmethod
    def of(cls, options: CalendarModel, snapshot: Snapshot) -> Self:
        values = closures.when_open(snapshot)
        seen = np.flatnonzero(~np.isnan(values))
        # After a long gap the window reaches back to the last data.
        first = max(min(len(snapshot), seen[-1] + 1 + options.history // 2) - options.history, 0)
        return cls(first, values[first:], capacity(values[first:]), _effects(options, snapshot, first))


def _effects(options: CalendarModel, snapshot: Snapshot, first: int) -> list[Effect]:
    dates, frequency = snapshot.dates[first:], snapshot.frequency
    calendar = {key: values[first:] for key, values in snapshot.calendar.items()}
    if frequency is Frequency.DAILY:
        effects = days.daily(dates, calendar, options.yearly, options.growth)
    elif frequency is Frequency.HOURLY:
        effects = days.hourly(dates, calendar, options.growth)
    else:
        effects = seasons.seasonal(len(dates), frequency, calendar, options.growth)
    effects.append(Effect("mean", 100, np.ones((len(dates), 1))))

    for key, counts in calendar.items():
        if "@" in key or key == "event" or (key == "closed" and frequency not in FINE):
            effects.append(Effect(key, 1, stacked(counts) / max(counts.max(), 1), is_calendar=True))
    if "event_name" in calendar:
        by_name = one_hot(calendar["event_name"], calendar["event"] > 0)
        effects.append(Effect("event by name", 1, by_name, is_calendar=True))
    known = Scaler.standard(snapshot.known[first : len(snapshot)]).scale(snapshot.known[first:])
    for name, column in zip(snapshot.known_names, known.T, strict=True):
        if not name.startswith(CALENDAR_PREFIX):
            effects.append(Effect(KNOWN + name, 0.5, stacked(column)))
    return effects


@dataclass(frozen=True)
class FittedCalendar(Fitted):
    options: CalendarModel
    scale: Scale
    variances: dict[str, float]
    training: Snapshot

    @classmethod
    def of(cls, options: CalendarModel, snapshot: Snapshot) -> Self:
        if snapshot.observed.sum() < LEAST_ROWS:
            raise TooFewRows(LEAST_ROWS, int(snapshot.observed.sum()))
        window, is_fine = Window.of(options, snapshot), snapshot.frequency in FINE
        shift = options.shift or (0.5 if is_fine else 0.05)
        scale = Scale.of(window.values, shift, snapshot.season, from_growth=not is_fine)
        learned = process.learn_variances(
            window.effects, scale.scale(window.values), window.values >= window.cap, SPREAD[is_fine]
        )
        return cls(
            options,
            scale,
            dict(zip((effect.name for effect in window.effects), learned, strict=True)),
            snapshot,
        )

    def posterior(self, window: Window, horizon: int) -> Posterior:
        variances = np.array([self.variances[effect.name] for effect in window.effects])
        capped = window.values >= window.cap
        return process.condition(window.effects, variances, self.scale.scale(window.values), capped, horizon)

    def predict(self, snapshot: Snapshot) -> Forecast:
        window = Window.of(self.options, snapshot)
        path = self.posterior(window, snapshot.horizon).forecast()
        return closures.with_closures(np.minimum(self.scale.unscale(path), window.cap), snapshot)

    def in_sample(self, snapshot: Snapshot) -> Array:
        window = Window.of(self.options, snapshot)
        fit = np.minimum(self.scale.unscale(self.posterior(window, 0).one_step()), window.cap)
        fit[np.isnan(window.values)] = fit[: snapshot.season] = np.nan
        return np.concatenate([np.full(window.first, np.nan), fit])

    def details(self) -> Details:
        window = Window.of(self.options, self.training)
        variances = np.array([self.variances[effect.name] for effect in window.effects])
        posterior = self.posterior(window, 0)
        table = effects_table(self.training, window.first, window.effects, variances, posterior, self.scale)
        return {"effects": table} | (settings(capacity=f"{window.cap:g}") if window.cap < np.inf else {})
