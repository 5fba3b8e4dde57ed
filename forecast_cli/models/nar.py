"""The nonlinear autoregressive network of the Hefei study."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from forecast_cli.forecaster import Fitted
from forecast_cli.models.base import Model
from forecast_cli.models.feedforward import Feedforward
from forecast_cli.models.lags import Lags, history, known
from forecast_cli.models.scaling import Scaler
from forecast_cli.models.window import FittedWindow
from forecast_cli.snapshot import Array, Forecast, Snapshot


class Nar(Feedforward, Model):
    """A network that learns one step from actual values, and forecasts further from its own."""

    is_random = True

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
        for columns in known(snapshot, origin, snapshot.horizon).reshape(snapshot.horizon, -1):
            values = np.append(values, self._apply(np.concatenate([values[-lags:], columns])[None]))
        return values[lags:]

    def in_sample(self, snapshot: Snapshot) -> Array:
        return super().in_sample(snapshot.with_keywords(()))
