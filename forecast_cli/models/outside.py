"""Forecasts that were made elsewhere, such as in R."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import PrivateAttr

from forecast_cli.core.forecaster import Fitted
from forecast_cli.core.options import ConfigPath
from forecast_cli.core.snapshot import Forecast, Snapshot
from forecast_cli.models.base import Model

ByOrigin = dict[tuple[str | None, pd.Timestamp], list[float]]
"""The forecast of each step, by series and origin."""


class FromFile(Model):
    """Forecasts that were made elsewhere. They are scored like the rest, but cannot be audited."""

    takes_inputs = False
    gives_ranges = (
        True  # It has no earlier origins to calibrate on, so its ranges come from the test's errors.
    )

    type: Literal["file"] = "file"
    path: ConfigPath
    """A table of `origin` (the last date that was known), `date` and `forecast`; also `series` for many series,
    and `dataset` in a study."""

    _forecasts: ByOrigin = PrivateAttr(default_factory=dict)

    def holding(self, forecasts: ByOrigin) -> "FromFile":
        """Return a copy that holds the content of `path`. A model reads no file itself."""
        copy = self.model_copy()
        copy._forecasts = forecasts
        return copy

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return a fit that looks each forecast up in the file's content."""
        return _LookedUp(self._forecasts)


@dataclass(frozen=True)
class _LookedUp(Fitted):
    forecasts: ByOrigin

    def predict(self, snapshot: Snapshot) -> Forecast:
        """Return the file's forecast of each step, for this series and origin."""
        return np.array(self.forecasts[snapshot.series, snapshot.dates[snapshot.origin]])
