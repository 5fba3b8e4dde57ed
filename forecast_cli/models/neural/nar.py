"""The nonlinear autoregressive network of the Hefei study."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from forecast_cli.core.forecaster import Fitted
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.models.base import Model
from forecast_cli.models.lags import Lags, history, known
from forecast_cli.models.neural.feedforward import Feedforward
from forecast_cli.models.scaling import Scaler
from forecast_cli.models.window import FittedWindow

HEADROOM = 0.1
"""The share of its range by which a series may set a record at once."""


class Nar(Feedforward, Model):
    """A network that learns one step from actual values, and forecasts further from its own."""

    is_random = True

    quick_options: ClassVar = {"epochs": 3, "hidden": 6}
    learning_options: ClassVar = {"epochs": 150, "hidden": 12, "learning_rate": 0.02, "patience": 20}

    type: Literal["nar"] = "nar"
    lags: int | None = Field(None, ge=1, le=1000)
    """Past periods of the target. Default: 4, or fewer on a series of under 8 rows."""

    @property
    def uses_keywords(self) -> bool:
        return False

    def learn(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        lags = Lags(self.lags or min(4, len(snapshot) // 2), search=0, steps=1)
        samples = lags.samples(snapshot.with_keywords(()))
        inputs, targets = Scaler.min_max(samples.inputs), Scaler.min_max(samples.targets)
        network, details = self.train(inputs.scale(samples.inputs), targets.scale(samples.targets), rng)
        return ClosedLoop(lags, inputs, targets, network, details)


@dataclass(frozen=True)
class ClosedLoop(FittedWindow):
    def predict(self, snapshot: Snapshot) -> Forecast:
        origin, lags = np.array([snapshot.origin]), self.lags.history
        values = history(snapshot, origin, lags)[0]
        coming = known(snapshot, origin, snapshot.horizon).reshape(snapshot.horizon, -1)
        for columns, low, high in zip(coming, *self._bounds(snapshot, values), strict=True):
            forecast = self._apply(np.concatenate([values[-lags:], columns])[None])
            values = np.append(values, np.clip(forecast, low, high))
        return values[lags:]

    def _bounds(self, snapshot: Snapshot, newest: Array) -> tuple[Array, Array]:
        """For each step. Far from its training rows a network is arbitrary, and the loop feeds on that."""
        seen = np.append(self.targets.unscale(np.array([-1.0, 1.0])), newest)
        # A trend may go on at the pace at which the series has crossed its range so far.
        margin = np.ptp(seen) * (HEADROOM + np.arange(1, snapshot.horizon + 1) / len(snapshot))
        return seen.min() - margin, seen.max() + margin

    def in_sample(self, snapshot: Snapshot) -> Array:
        return super().in_sample(snapshot.with_keywords(()))
