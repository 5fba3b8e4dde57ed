"""The nonlinear autoregressive network of the Hefei study."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from forecast_cli.core.forecaster import Fitted
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.models.lags import Lags, history
from forecast_cli.models.neural.feedforward import Feedforward
from forecast_cli.models.window import FittedWindow, RelativeModel

HEADROOM = 0.1
"""The share of its range by which a series may set a record at once."""


class Nar(Feedforward, RelativeModel):
    """A network that learns one step from actual values, and forecasts further from its own."""

    type: Literal["nar"] = "nar"
    lags: int | None = Field(None, ge=1, le=1000)
    """Past periods of the target. Default: 4, or fewer on a series of under 8 rows."""

    @property
    def uses_keywords(self) -> bool:
        """Return False, since a closed loop has no forecast of the keywords to feed back."""
        return False

    def learn(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return a network trained open-loop to forecast one step, from the target's lags and the known columns."""
        delays = self.lags or min(4, len(snapshot) // 2)
        lags = Lags(delays, search=0, steps=1, levels=self.levels(snapshot, delays))
        samples = lags.samples(snapshot.with_keywords(())).min_max()
        return ClosedLoop(lags, *samples.scalers, *self.train(samples, rng))


@dataclass(frozen=True)
class ClosedLoop(FittedWindow):
    def predict(self, snapshot: Snapshot) -> Forecast:
        """Return the recursive forecast, in which each step, kept within bounds, is an input to the next."""
        origin, lags, levels = np.array([snapshot.origin]), self.lags.history, self.lags.levels
        values = history(snapshot, origin, max(lags, levels.span))
        coming = snapshot.known[len(snapshot) :, None]
        for columns, low, high in zip(coming, *self._bounds(snapshot, values), strict=True):
            level = levels.of_values(values)
            forecast = self._apply(np.hstack([level.scale(values[:, -lags:]), columns]), level)
            values = np.hstack([values, np.clip(forecast, low, high)])
        return values[0, -snapshot.horizon :]

    def _bounds(self, snapshot: Snapshot, newest: Array) -> tuple[Array, Array]:
        """Return the lowest and the highest forecast that each step may have.

        Far from its training rows a network is arbitrary, and the loop feeds on that.
        """
        trained = self.lags.levels.of_values(newest).unscale(self.targets.unscale(np.array([-1.0, 1.0])))
        seen = np.append(trained, newest[:, -self.lags.history :])
        # A trend may go on at the pace at which the series has crossed its range so far.
        margin = np.ptp(seen) * (HEADROOM + np.arange(1, snapshot.horizon + 1) / len(snapshot))
        return seen.min() - margin, seen.max() + margin

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return the open-loop fit, in which each row is forecast from the actual values before it."""
        return super().in_sample(snapshot.with_keywords(()))
