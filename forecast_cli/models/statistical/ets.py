"""Exponential smoothing, on the recursions of statsmodels."""

from dataclasses import dataclass
from itertools import product
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from forecast_cli.core.errors import ForecastError, require_two_seasons
from forecast_cli.core.forecaster import Details, Fitted, settings
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.core.text import _
from forecast_cli.models.base import Model
from forecast_cli.models.statistical.adjustment import Adjustment
from forecast_cli.models.statistical.design import first_row
from forecast_cli.models.statistical.diagnostics import aicc

MOST_VALUES = 600_000
"""Rows times season: the states that statsmodels writes each time that it smooths."""

Error = Literal["additive", "multiplicative"]
Trend = Literal["none", "additive", "damped"]
Seasonal = Literal["none", "additive", "multiplicative"]


class Ets(Model):
    """Exponential smoothing with an error, a trend and a season. Parts that are not given go by AICc."""

    takes_inputs = False

    quick_options: ClassVar = {"trend": "none", "error": "additive"}

    type: Literal["ets"] = "ets"
    error: Error | None = None
    """`additive` or `multiplicative`. Default: automatic."""
    trend: Trend | None = None
    """`none`, `additive` or `damped`. Default: automatic."""
    seasonal: Seasonal | None = None
    """`none`, `additive` or `multiplicative`. Default: automatic."""
    season: int | None = Field(None, ge=2, le=1440)
    """Periods in a season. Default: 24 hours, 7 days, 52 weeks, 12 months or 4 quarters."""

    def learn(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return the fit with the lowest AICc, among the forms that the options and the data allow."""
        season = self.season or snapshot.season
        first = first_row(snapshot, max(MOST_VALUES // season, 4 * season))
        seen = snapshot.target[first:][snapshot.observed[first:]]
        if np.ptp(seen) == 0:
            raise ForecastError(_("the last {rows:,} values are all the same", rows=len(seen)))
        if seen.min() <= 0 and "multiplicative" in (self.error, self.seasonal):
            raise ForecastError(
                _("ets: `multiplicative` needs a target above zero throughout; use `additive`")
            )
        if self.seasonal not in (None, "none"):
            require_two_seasons(season, len(seen))
        kinds = ["additive", "multiplicative"] if seen.min() > 0 else ["additive"]
        errors = [self.error] if self.error else kinds
        trends = [self.trend] if self.trend else ["none", "damped", "additive"]
        seasonals = [self.seasonal] if self.seasonal else ["none", *kinds * (len(seen) >= 2 * season > 2)]
        # Additive errors under a multiplicative season are unstable, so they are never chosen unasked.
        forms = [
            Form(error, trend, seasonal, season, float(seen.std()), first)
            for error, trend, seasonal in product(errors, trends, seasonals)
            if (error, seasonal) != ("additive", "multiplicative") or (self.error and self.seasonal)
        ]
        return min((_estimated(form, snapshot) for form in forms), key=lambda fit: fit.aicc)


@dataclass(frozen=True)
class Form:
    error: str
    trend: str
    seasonal: str
    season: int
    unit: float
    """The target is divided by this. It is not centred, because a product needs its zero."""
    first: int
    """The row at which the recursions start."""

    @property
    def has_trend(self) -> bool:
        """Return whether it has a trend, damped or not."""
        return self.trend != "none"

    @property
    def has_season(self) -> bool:
        """Return whether it has a season of either kind."""
        return self.seasonal != "none"

    @property
    def multiplies(self) -> bool:
        """Return whether its season is multiplicative."""
        return self.seasonal == "multiplicative"

    def series(self, snapshot: Snapshot) -> Array:
        """Return the scaled target from row `first`, with each long gap filled from the season before it.

        The recursions need every row.
        """
        values, unusable = snapshot.target / self.unit, ~snapshot.usable
        if self.multiplies:
            unusable |= values <= 0  # A closure after the fit would divide by zero.
        for row in np.flatnonzero(unusable):
            values[row] = values[row - self.season if row >= self.season else row - 1]
        return values[self.first :]

    def first_states(self, values: Array) -> dict[str, Any]:
        """Return the initial states: the season by classical decomposition, and the rest from the first ten rows."""
        states: dict[str, Any] = {}
        if self.has_season:
            adjustment = Adjustment.of(values[: max(8 * self.season, 100)], self.season, self.multiplies)
            states["initial_seasonal"] = adjustment.pattern
            values = adjustment.removed(values)
        head = values[:10]
        if self.has_trend:
            states["initial_trend"], level = np.polyfit(np.arange(len(head)) + 1, head, 1)
        return states | {"initial_level": level if self.has_trend else head.mean()}

    def model(self, values: Array, first_states: dict[str, Any]) -> Any:
        """Return statsmodels' ETS model of the values, with these initial states."""
        from statsmodels.tsa.exponential_smoothing.ets import ETSModel

        # The kind of error changes the likelihood alone, not the recursions.
        return ETSModel(
            values,
            trend="add" if self.has_trend else None,
            damped_trend=self.trend == "damped",
            seasonal=self.seasonal if self.has_season else None,
            seasonal_periods=self.season,
            initialization_method="known",
            **first_states,
        )

    def smoothing(self, shares: Array) -> dict[str, float]:
        """Return the smoothing parameters that a point of the unit box stands for.

        They lie in the usual region: beta < alpha and gamma < 1 - alpha.
        """
        alpha, *rest = shares.tolist()
        found = {"alpha": alpha}
        if self.has_trend:
            found["beta"] = alpha * rest.pop(0)
        if self.has_season:
            found["gamma"] = (1 - alpha) * rest.pop(0)
        if self.trend == "damped":
            found["phi"] = 0.8 + 0.18 * rest.pop(0)
        return found


def _estimated(form: Form, snapshot: Snapshot) -> "FittedEts":
    """Return the form's fit by maximum likelihood over the observed rows.

    The `fit` of statsmodels would count filled ones too.
    """
    from scipy.optimize import minimize

    values, seen = form.series(snapshot), snapshot.observed[form.first :]
    states = form.first_states(values)
    model = form.model(values, states)

    def log_variance(shares: Array) -> float:
        """Return the log of the one-step errors' variance, which is lowest where the likelihood is highest."""
        with np.errstate(all="ignore"):
            fit = model.smooth(list(form.smoothing(shares).values()), return_raw=True)[0][seen]
            errors = values[seen] - fit
            if form.error == "multiplicative":
                errors = errors / fit * np.exp(np.mean(np.log(fit)))
            value = np.log(np.mean(errors**2) + 1e-20)
        return float(value) if np.isfinite(value) else 50.0

    count = 1 + form.has_trend + form.has_season + (form.trend == "damped")
    starts = [np.array([alpha, *[rest] * (count - 1)]) for alpha in (0.1, 0.5, 0.9) for rest in (0.01, 0.2)]
    found = minimize(
        log_variance, min(starts, key=log_variance), method="L-BFGS-B", bounds=[(1e-4, 1 - 1e-4)] * count
    )
    parameters = count + 2 + form.has_trend + (form.season - 1) * form.has_season
    return FittedEts(form, states, form.smoothing(found.x), aicc(np.exp(found.fun), seen.sum(), parameters))


@dataclass(frozen=True)
class FittedEts(Fitted):
    form: Form
    first_states: dict[str, Any]
    smoothing: dict[str, float]
    aicc: float

    def _smoothed(self, snapshot: Snapshot) -> tuple[Array, Array]:
        """Return the one-step forecasts and the states, from smoothing the snapshot with the fitted parameters."""
        model = self.form.model(self.form.series(snapshot), self.first_states)
        return model.smooth(list(self.smoothing.values()), return_raw=True)

    def predict(self, snapshot: Snapshot) -> Forecast:
        """Return the last level, carried on with any trend and season."""
        form, states = self.form, self._smoothed(snapshot)[1]
        path, steps = np.full(snapshot.horizon, states[-1, 0]), np.arange(snapshot.horizon)
        if form.has_trend:
            path += states[-1, 1] * np.cumsum(self.smoothing.get("phi", 1) ** (steps + 1))
        if form.has_season:
            latest = np.append(self.first_states["initial_seasonal"], states[:, -1])[-form.season :]
            path = Adjustment(latest, form.multiplies).at(steps).unscale(path)
        return path * form.unit

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return the one-step fit, with NaN through the row at which the recursions start."""
        return (
            np.append(np.full(self.form.first + 1, np.nan), self._smoothed(snapshot)[0][1:]) * self.form.unit
        )

    def details(self) -> Details:
        """Return the kinds of error, trend and season, and the smoothing parameters."""
        form, smoothing = self.form, {name: round(value, 4) for name, value in self.smoothing.items()}
        return settings(error=form.error, trend=form.trend, seasonal=form.seasonal, **smoothing)
