"""Many series as one array, for a model that is fitted to them all and forecasts them all at once."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast_cli.core.distribution import Prediction
from forecast_cli.core.forecaster import Details
from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import Array


@dataclass(frozen=True)
class PanelShape:
    """What a model goes by, at the date of a fit, to say whether it takes a series with its panel."""

    frequency: Frequency
    horizon: int
    series: int
    """How many have begun."""
    longest: int
    """The rows of the oldest."""
    rows: int
    """Of the series in question."""
    has_inputs: bool
    """Whether that series has known columns, bookings or others' forecasts."""


@dataclass(frozen=True, eq=False)
class PanelSnapshot:
    """What could be known at one origin of the series that had begun at the fit. Arrays are (row, series)."""

    frequency: Frequency
    horizon: int
    dates: pd.DatetimeIndex
    """From the first period of the oldest series through the horizon."""
    starts: np.ndarray
    """The row at which each series begins."""
    actual: Array
    """Through the origin, with NaN in gaps and before a series begins."""
    target: Array
    """The same with its gaps filled from the past."""
    known: Mapping[str, Array]
    """By name, the inputs that are known in advance, the calendar's included, through the horizon."""

    def __len__(self) -> int:
        return len(self.actual)

    @property
    def origin(self) -> int:
        """Return the row of the forecast origin, which is the last."""
        return len(self) - 1

    @property
    def series(self) -> int:
        """Return the number of series."""
        return len(self.starts)

    def varying_inputs(self) -> tuple[str, ...]:
        """Return the names in `known` whose values have varied, so that there is something to learn."""
        return tuple(name for name, values in self.known.items() if np.ptp(values[: len(self)]) > 0)


class FittedPanel(ABC):
    """Learned parameters, reused on later snapshots of the same series."""

    is_demand = False
    """Whether it forecasts how many would come, so that each series' closures and capacity are applied after it."""

    @abstractmethod
    def predict(self, panel: PanelSnapshot) -> Prediction:
        """Return the forecast, whose point is (series, step) and whose quantiles are (series, level, step)."""

    @abstractmethod
    def in_sample(self, panel: PanelSnapshot) -> Array:
        """Return the one-step fit as (row, series), NaN where there is none."""

    def explanation(self, panel: PanelSnapshot) -> dict[str, Array]:
        """Return named pieces of (series, step) that add up to the forecast."""
        return {}

    def details(self) -> Details:
        """Return the fit's tables and notes."""
        return {}


def at_rows(values: Array, rows: np.ndarray) -> Array:
    """Return those rows of an array of (row, series), and NaN for any that come before the first."""
    return np.where(rows[..., None] >= 0, values[np.maximum(rows, 0)], np.nan)
