"""Prophet (Taylor and Letham 2018), from its own library."""

import logging
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from forecast_cli.core.errors import TooFewRows
from forecast_cli.core.forecaster import Details, Fitted, settings
from forecast_cli.core.periods import YEAR
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.core.text import _
from forecast_cli.models.statistical.design import Design, OnRegressors, first_row

LEAST_ROWS = 5
SEASONS = {"daily": (1, 10), "weekly": (7, 3), "yearly": (YEAR, 10)}
"""The length of each in days, and the most Fourier terms that it gets."""


class Prophet(OnRegressors):
    """A bending trend, Fourier seasons, and the known columns and optionally lagged keywords as regressors."""

    quick_options: ClassVar = {"search_lags": 1, "changepoints": 2}

    type: Literal["prophet"] = "prophet"
    seasonal: Literal["additive", "multiplicative"] | None = None
    """How seasons and regressors act. Default: they multiply, unless the target is ever negative."""
    changepoints: int = Field(25, ge=0, le=200)
    """Dates at which the trend may bend."""
    flexibility: float = Field(0.05, gt=0, le=10)
    """How far it may bend: Prophet's `changepoint_prior_scale`."""
    window: int | None = Field(None, ge=10)
    """The most observed rows, from the end, to fit on. Default: 1,500, or three weeks if that is more."""

    @model_validator(mode="after")
    def _is_installed(self) -> Self:
        """Return the model, after checking that the `prophet` extra is installed."""
        if find_spec("prophet") is None:
            raise ValueError(
                _('Prophet needs the `prophet` extra: run pip install ".[prophet]" in the checkout')
            )
        return self

    def learn(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return Prophet's fit to the latest rows, with each season of which they hold about two cycles."""
        # It would say that each fit has begun and ended, and which optimiser it fell back on.
        for name in ("cmdstanpy", "prophet.models", "prophet.plot"):
            logging.getLogger(name).disabled = True
        import prophet

        first = first_row(snapshot, self.window or max(1500, 3 * snapshot.frequency.cycle))
        design = Design.of(snapshot, slice(first, len(snapshot)), self.search_lags)
        table = pd.DataFrame(design.regressors(snapshot)[:, 2:]).add_prefix("x")
        regressors, table["ds"] = list(table), snapshot.frequency.starts(snapshot.dates)
        training = table.assign(y=pd.Series(snapshot.actual)).iloc[first:].dropna()
        if len(training) < LEAST_ROWS:
            raise TooFewRows(len(snapshot) + LEAST_ROWS - len(training), len(snapshot))

        seasonal = self.seasonal or ("multiplicative" if training["y"].min() >= 0 else "additive")
        model = prophet.Prophet(
            n_changepoints=min(self.changepoints, len(training) // 2),
            changepoint_prior_scale=self.flexibility,
            seasonality_mode=seasonal,
            uncertainty_samples=0,
            **{f"{name}_seasonality": False for name in SEASONS},
        )
        period = snapshot.frequency.days
        for name, (days, most) in SEASONS.items():
            # More terms than half its periods could not be told apart.
            if (terms := min(most, int(days / period / 2 + 0.01))) and len(training) * period >= 1.9 * days:
                model.add_seasonality(name, days, terms)
        for name in regressors:
            model.add_regressor(name)
        model.fit(training, algorithm="LBFGS", seed=0)
        chosen = settings(seasonal=seasonal, seasons=", ".join(model.seasonalities) or "none")
        return FittedProphet(self, snapshot, model, table, first, chosen | design.remarks)


@dataclass(frozen=True)
class FittedProphet(Fitted):
    options: Prophet
    training: Snapshot
    model: Any
    table: pd.DataFrame
    first: int
    found: Details

    def _curve(self, rows: slice) -> Array:
        """Return Prophet's fitted curve at these rows, or NaN where a regressor is missing."""
        table = self.table.iloc[rows]
        return np.where(table.isna().any(axis=1), np.nan, self.model.predict(table.fillna(0))["yhat"])

    def predict(self, snapshot: Snapshot) -> Forecast:
        """Return the curve over the horizon, after a new fit unless the snapshot is the training one."""
        if _is_the_same(snapshot, self.training):
            return self._curve(slice(len(snapshot), None))
        # Prophet has no state to update, so only a new fit can take in new values.
        return self.options.fit(snapshot, np.random.default_rng(0)).predict(snapshot)

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return the fitted curve on the training rows, with NaN before the window."""
        return np.append(np.full(self.first, np.nan), self._curve(slice(self.first, len(self.training))))

    def details(self) -> Details:
        """Return the seasons and how they act, with any note on regressors left out."""
        return self.found


def _is_the_same(one: Snapshot, other: Snapshot) -> bool:
    """Return whether two snapshots have the same target, known columns and keywords."""
    pairs = (one.actual, other.actual), (one.known, other.known), (one.search, other.search)
    return all(np.array_equal(*pair, equal_nan=True) for pair in pairs)
