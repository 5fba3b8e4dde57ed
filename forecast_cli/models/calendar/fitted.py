"""Fitting the calendar model, and forecasting with it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from forecast_cli.core.bounds import bounded
from forecast_cli.core.errors import TooFewRows
from forecast_cli.core.forecaster import Details, Fitted, settings
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.models.calendar import process
from forecast_cli.models.calendar.covariance import Effect, weights_of
from forecast_cli.models.calendar.explain import effects_table
from forecast_cli.models.calendar.options import CalendarOptions
from forecast_cli.models.calendar.process import Posterior
from forecast_cli.models.calendar.scale import Scale, seasonal_variance
from forecast_cli.models.calendar.searches import Searches
from forecast_cli.models.calendar.window import KNOWN, Window, effects_on
from forecast_cli.models.scaling import Scaler

LEAST_ROWS = 3
UNSETTLED_ROWS = 21
"""Later data may yet show that an odd one among the last rows began a new level, so they are weighed again."""
MOST_NEW_ROWS = 400
"""Past this many rows since the fit, the window slides instead of growing."""
PATIENCE = {"hourly": 24, "daily": 5, "weekly": 3}
"""The odd rows running that make a new level."""


@dataclass(frozen=True)
class FittedCalendar(Fitted):
    options: CalendarOptions
    training: Snapshot
    window: Window
    scale: Scale
    known: Scaler
    effects: list[Effect]
    posterior: Posterior
    searches: Searches | None

    @classmethod
    def of(cls, options: CalendarOptions, snapshot: Snapshot) -> Self:
        window, by_day = Window.of(snapshot, options.history), snapshot.frequency.by_day
        if len(snapshot) < LEAST_ROWS:
            raise TooFewRows(LEAST_ROWS, len(snapshot))
        # Months give few rows to learn from, so their priors hold more firmly.
        shift, spread = (0.5, 1.0) if by_day else (0.05, 0.7)
        scale = Scale.of(window.values, options.shift or shift, snapshot.season, from_growth=not by_day)
        known = Scaler.standard(snapshot.known[window.first : len(snapshot)])
        priors = effects_on(snapshot, window.first, options, known)
        observed = scale.scale(window.values)
        # Where the season towers over the noise, so will holidays; unwarned, the fit would call both outliers.
        factor = max(seasonal_variance(observed, snapshot.season) / 2, 1.0) if by_day else 1.0
        priors = [replace(e, variance=e.variance * factor) if e.is_calendar else e for e in priors]
        effects, posterior = process.learn(priors, observed, window.capped, spread)
        searches = Searches.of(snapshot, window.first, posterior, ~np.isnan(window.values))
        return cls(options, snapshot, window, scale, known, effects, posterior, searches)

    @cached_property
    def _settled(self) -> Posterior:
        return self.posterior.head(max(len(self.window.values) - UNSETTLED_ROWS, 0))

    def _window_of(self, snapshot: Snapshot) -> tuple[Window, Posterior]:
        """The training window grows for as long as the snapshot just carries it on."""
        if 0 <= len(snapshot) - len(self.training) <= MOST_NEW_ROWS:
            window = Window.of(snapshot, self.options.history, self.window.first)
            overlap = window.values[: len(self.window.values)]
            if window.cap == self.window.cap and np.array_equal(overlap, self.window.values, equal_nan=True):
                return window, self._settled
        return Window.of(snapshot, self.options.history), process.NOTHING

    def conditioned(self, snapshot: Snapshot) -> tuple[Window, list[Effect], Posterior]:
        window, settled = self._window_of(snapshot)
        priors = effects_on(snapshot, window.first, self.options, self.known)
        effects = [replace(new, variance=old.variance) for new, old in zip(priors, self.effects, strict=True)]
        observed, patience = self.scale.scale(window.values), PATIENCE.get(str(snapshot.frequency), 2)
        posterior = process.condition(effects, observed, window.capped, snapshot.horizon, settled, patience)
        return window, effects, posterior

    def predict(self, snapshot: Snapshot) -> Forecast:
        window, _, posterior = self.conditioned(snapshot)
        rows = len(window.values)
        path = posterior.ahead(rows - 1, snapshot.horizon)
        if self.searches:
            surprises = self.searches.expected(snapshot, window.first, posterior)
            path += posterior.factor[rows:, rows:] @ surprises[rows:]
        return bounded(self.scale.unscale(path), snapshot)

    def foreseen(self, snapshot: Snapshot) -> tuple[Window, Array]:
        """What the calendar and the known columns add to each row of the window, through the horizon."""
        window, effects, posterior = self.conditioned(snapshot)
        rows = len(window.values)
        weights = weights_of(posterior.factor[:rows, :rows], posterior.surprises)
        chosen = [effect for effect in effects if effect.is_calendar or effect.name.startswith(KNOWN)]
        return window, np.sum([effect.applied(weights, rows + snapshot.horizon) for effect in chosen], axis=0)

    def in_sample(self, snapshot: Snapshot) -> Array:
        window, _, posterior = self.conditioned(snapshot)
        fit = np.minimum(self.scale.unscale(posterior.one_step()), window.cap)
        fit[np.isnan(window.values)] = fit[: snapshot.season] = np.nan
        return np.concatenate([np.full(window.first, np.nan), fit])

    def details(self) -> Details:
        table = effects_table(self.training, self.window.first, self.effects, self.posterior, self.scale)
        chosen = {"capacity": f"{self.window.cap:.12g}"} if self.window.cap < np.inf else {}
        if self.training.keywords:
            signals = self.searches.signals if self.searches else ()
            chosen["keywords that help"] = (
                ", ".join(dict.fromkeys(signal.name for signal in signals)) or "none"
            )
        return {"effects": table} | (settings(**chosen) if chosen else {})
