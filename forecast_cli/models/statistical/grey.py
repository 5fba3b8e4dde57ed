"""The grey model GM(1,1) (Deng 1982)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import Field

from forecast_cli.core.errors import TooFewRows
from forecast_cli.core.forecaster import Fitted
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.core.text import _
from forecast_cli.models.lags import Origins, history
from forecast_cli.models.statistical.adjustment import FittedAdjusted, SeasonallyAdjusted

LEAST_ROWS = 4
STEEPEST = 3
"""The log of the most that a curve may grow over its window. After a reopening, one would explode."""
VALUES_AT_ONCE = 1_000_000


class Grey(SeasonallyAdjusted):
    """GM(1,1): an exponential curve through the newest values, on the seasonally adjusted series."""

    type: Literal["grey"] = "grey"
    window: int | None = Field(None, ge=LEAST_ROWS, le=10_000)
    """The newest periods that each curve goes through. Default: two seasons or horizons, and at least 8."""

    def learn(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return a fit that holds the seasonal adjustment and the window. The curve is fitted at each origin."""
        window = self.window or min(max(2 * snapshot.season, 2 * snapshot.horizon, 8), len(snapshot))
        if len(snapshot) < (needed := max(window, LEAST_ROWS)):
            raise TooFewRows(
                needed, len(snapshot), _("a shorter `window` needs fewer") if self.window else ""
            )
        return FittedGrey(self.adjustment(snapshot), {"window": window}, window)


def continued(windows: Array, steps: int) -> Array:
    """Return the next `steps` values of the GM(1,1) curve through each row of `windows`."""
    from scipy.special import exprel

    # The method needs positive values that change gently. Others are lifted until the lowest equals their range.
    lowest = windows.min(axis=1, keepdims=True)
    is_fit = (lowest > 0) & (np.abs(_coefficients(windows)[0]) * windows.shape[1] <= STEEPEST)
    lift = np.where(is_fit, 0.0, np.ptp(windows, axis=1, keepdims=True) - lowest)
    a, b = _coefficients(windows + lift)
    first = windows[:, :1] + lift
    return (b - a * first) * exprel(a) * np.exp(-a * (windows.shape[1] + np.arange(steps))) - lift


def _coefficients(values: Array) -> tuple[Array, Array]:
    """Return a and b by least squares, such that the running total x of each row follows dx/dt + a x = b."""
    background, later = (values.cumsum(axis=1) - values / 2)[:, 1:], values[:, 1:]
    centred = background - background.mean(axis=1, keepdims=True)
    a = -np.vecdot(centred, later)[:, None] / np.maximum(np.vecdot(centred, centred), 1e-300)[:, None]
    return a, (later + a * background).mean(axis=1, keepdims=True)


@dataclass(frozen=True)
class FittedGrey(FittedAdjusted):
    window: int

    def extrapolate(self, snapshot: Snapshot, origins: Origins, steps: int) -> Array:
        """Return the continuation of the curve through the window that ends at each origin."""
        forecasts = []
        for some in np.array_split(origins, 1 + len(origins) * self.window // VALUES_AT_ONCE):
            season = self.adjustment.at(some[:, None] + np.arange(1 - self.window, 1))
            forecasts.append(continued(season.scale(history(snapshot, some, self.window)), steps))
        return np.vstack(forecasts)
