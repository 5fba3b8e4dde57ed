"""Regression with seasonal ARIMA errors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field, field_validator

from forecast_cli.core.errors import ForecastError, InputError, TooFewRows
from forecast_cli.core.forecaster import Details, Fitted, settings
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.core.text import _
from forecast_cli.models.base import FittedInBatches
from forecast_cli.models.statistical.arima_filter import filtered, most_likely
from forecast_cli.models.statistical.arima_form import Estimate, Form, least_squares, stepwise
from forecast_cli.models.statistical.design import Design, OnRegressors, first_row
from forecast_cli.models.statistical.diagnostics import (
    STRONG_SEASON,
    differences,
    seasonal_strength,
)

Terms = Annotated[int, Field(ge=0, le=30)]
SeasonalTerms = Annotated[int, Field(ge=0, le=3)]
Differences = Annotated[int, Field(ge=0, le=2)]

LEAST_ROWS = 3
MOST_STATES = 900
LIKELIHOOD_WORK = 600_000
"""Rows times squared states. Past this, exact likelihood takes many seconds."""


class Arima(OnRegressors):
    """Seasonal ARIMA, with the known columns and optionally lagged keywords as regressors."""

    quick_options: ClassVar = {"order": [1, 0, 0], "search_lags": 1}
    learning_options: ClassVar = {"seasonal_order": [0, 1, 1]}

    type: Literal["arima"] = "arima"
    order: tuple[Terms, Differences, Terms] | None = None
    """[p, d, q]. Default: automatic."""
    seasonal_order: tuple[SeasonalTerms, Differences, SeasonalTerms] | None = None
    """[P, D, Q]. Default: automatic if `order` is, and otherwise none."""
    season: int | None = Field(None, ge=2, le=288)
    """Periods in a season. Default: 24 hours, 7 days, 52 weeks, 12 months or 4 quarters."""
    drift: bool | None = None
    """A linear trend, under at most one difference. Default: by AICc if `order` is automatic, else none."""
    window: int | None = Field(None, ge=10)
    """The most observed rows, from the end, to read. Default: 1,500, or eight seasons if that is more."""

    @field_validator("seasonal_order", mode="before")
    @classmethod
    def _season_is_apart(cls, value: Any) -> Any:
        """Return `seasonal_order` as given, or raise an error if it has the season as a fourth number."""
        if isinstance(value, list | tuple) and len(value) == 4:
            raise ValueError(
                _(
                    "give three numbers, [P, D, Q], and put the fourth under `season: {season}`",
                    season=value[3],
                )
            )
        return value

    def learn(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return the regression with ARIMA errors, with any orders that were not given chosen from the data.

        It is estimated by conditional least squares, and refined by maximum likelihood where that is quick and
        stable.
        """
        window = self.window or max(1500, 8 * (self.season or snapshot.season))
        rows = slice(first_row(snapshot, window), len(snapshot))
        design = Design.of(snapshot, rows, self.search_lags)
        target, regressors = design.target.scale(snapshot.target)[rows], design.regressors(snapshot)[rows]
        inputs = np.where(snapshot.usable[rows, None], np.column_stack([target, regressors]), np.nan)
        seen = snapshot.observed[rows] & ~np.isnan(inputs).any(axis=1)
        if seen.sum() < LEAST_ROWS:
            raise TooFewRows(len(snapshot) + LEAST_ROWS - int(seen.sum()), len(snapshot))

        (form, free, effects, _aicc), drift = self._estimate(
            self._first_form(snapshot, inputs[:, 0], seen), inputs, seen
        )
        effects = effects if drift else np.insert(effects, 1, 0.0)
        errors = np.where(seen, target - regressors @ effects, np.nan)
        exact = len(errors) * form.states**2 <= LIKELIHOOD_WORK and not form.is_nearly_exact(free)
        free = most_likely(form, free, errors) if exact else free
        chosen = settings(
            order=list(form.order),
            seasonal_order=list(form.seasonal),
            season=form.season,
            drift=drift,
            estimate="maximum likelihood" if exact else "conditional least squares",
        )
        return FittedArima(form, free, design, effects, window, chosen | design.remarks)

    def _first_form(self, snapshot: Snapshot, target: Array, seen: np.ndarray) -> Form:
        """Return the orders that the search starts from, with the numbers of differences settled.

        The AR and MA sizes are the given ones, or else small ones that nearly any series can take.
        """
        season, rows = self.season or snapshot.season, int(seen.sum())
        actual = np.where(seen, target, np.nan)
        seasonal = self.seasonal_order or (0, 0, 0)
        if season == 1 and any(seasonal):
            raise ForecastError(_("yearly data has no season; set `season` to give it a cycle"))
        if self.order is None and self.seasonal_order is None and rows >= 2 * season > 2:
            pairs = int(np.sum(seen[season:] & seen[:-season]))
            strong = pairs >= max(4, season // 2) and seasonal_strength(actual, season) > STRONG_SEASON
            seasonal = (0, int(strong), int(rows >= (3 + strong) * season))
        order = self.order
        if order is None:
            count = differences(Form((0, 0, 0), seasonal, season).difference(actual))
            order = (int(rows >= 10), min(count, max(2 - seasonal[1], 0)), 0)
        form = Form(order, seasonal, season)

        p, q, seasonal_p, seasonal_q = form.sizes
        if (seasonal_p and p >= season) or (seasonal_q and q >= season):
            raise InputError(
                _("arima: beside seasonal terms, p and q must be below the season, {season}", season=season)
            )
        if (reach := form.differenced_rows + max(seasonal_p, seasonal_q) * season) > MOST_STATES:
            raise ForecastError(
                _(
                    "arima: these orders reach back {reach} periods; the limit is {limit}. "
                    "Lower `seasonal_order`, or use a coarser `dataset.frequency`.",
                    reach=reach,
                    limit=MOST_STATES,
                )
            )
        if self.drift and len(form.differences) > 1:
            raise ForecastError(
                _("arima: two differences remove any `drift`; set `order` with fewer, or drop it")
            )
        return form

    def _estimate(self, form: Form, inputs: Array, seen: np.ndarray) -> tuple[Estimate, bool]:
        """Return the conditional least-squares estimate of the final orders, and whether it has a drift."""
        table = form.difference(inputs)
        complete = seen[form.differenced_rows :] & ~np.isnan(table).any(axis=1)
        table = np.nan_to_num(table)

        def scored(widest: Form) -> np.ndarray:
            """Return which differenced rows are scored: the complete ones after those that start the AR part."""
            return complete & (np.arange(len(complete)) >= widest.ar_rows)

        if (short := sum(form.sizes) + 2 - int(scored(form).sum())) > 0:
            needed = max(len(inputs) + short, form.differenced_rows + form.ar_rows + sum(form.sizes) + 2)
            raise TooFewRows(needed, len(inputs), _("lower orders need fewer"))

        tables = {False: np.delete(table, 2, axis=1), True: table}

        def estimated(form: Form, drift: bool) -> Estimate:
            """Return the conditional least-squares estimate of these orders, with or without a drift."""
            # An input that moves only in the rows that start the recursion could be given any effect at all.
            idle = np.ptp(tables[drift][scored(form)], axis=0) == 0
            idle[: 2 + drift] = False
            return least_squares(form, tables[drift] * ~idle, scored(form))

        undecided = self.drift is None and self.order is None and len(form.differences) == 1
        drifts = (False, True) if undecided else (bool(self.drift),)
        first = {drift: estimated(form, drift) for drift in drifts}
        drift = min(first, key=lambda drift: first[drift].aicc)
        if self.order is not None:
            return first[drift], drift

        # Effects change little with the orders, so the search holds them still.
        errors = tables[drift][:, 0] - tables[drift][:, 1:] @ first[drift].effects
        rows, season = int(complete.sum()), form.season
        most = min(5, season - 1 or 5, rows // 8)
        low = high = form.sizes[2:]
        if self.seasonal_order is None and season > 1:
            low, high = (0, 0), (min(2 if season <= 12 else 1, rows // (4 * season)), form.seasonal[2])
        widest = form.with_sizes(most, most, *high)
        if scored(widest).sum() < LEAST_ROWS:
            return first[drift], drift
        form = stepwise(form, (0, 0, *low), widest.sizes, errors, scored(widest))
        return estimated(form, drift), drift


@dataclass(frozen=True)
class FittedArima(FittedInBatches):
    form: Form
    free: Array
    design: Design
    effects: Array
    window: int
    found: Details

    def _unexplained(self, snapshot: Snapshot) -> tuple[Array, Array]:
        """Return the regression's residuals, and its fitted values through the horizon, from the window's first row."""
        first = first_row(snapshot, self.window)
        explained = (self.design.regressors(snapshot) @ self.effects)[first:]
        return self.design.target.scale(snapshot.actual[first:]) - explained[: -snapshot.horizon], explained

    def predict_many(self, snapshots: Sequence[Snapshot]) -> list[Forecast]:
        """Return, for each snapshot, the regression's forecast plus the ARIMA forecast of its errors."""
        forecasts, run = [], None
        for snapshot in reversed(snapshots):
            errors, explained = self._unexplained(snapshot)
            # A filter only looks back, so one pass serves every snapshot that it begins with.
            if run is None or not np.array_equal(errors, run.errors[: len(errors)], equal_nan=True):
                run = filtered(self.form, self.free, errors)
            ahead = run.after(len(errors), snapshot.horizon)
            forecasts.append(self.design.target.unscale(ahead + explained[len(errors) :]))
        return forecasts[::-1]

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return the one-step fit within the window, with NaN in the rows that start the filter."""
        errors, explained = self._unexplained(snapshot)
        fit = np.full(len(snapshot), np.nan)
        fit[-len(errors) :] = filtered(self.form, self.free, errors).one_step + explained[: len(errors)]
        fit = self.design.target.unscale(fit)
        # A diffuse start says nothing until as many rows have been filtered as it has unknowns.
        start = self.form.differenced_rows + self.form.ar_rows * self.form.is_nearly_exact(self.free)
        fit[np.cumsum(snapshot.observed & ~np.isnan(fit)) <= max(start, 1)] = np.nan
        return fit

    def details(self) -> Details:
        """Return the orders, the drift and the method of estimation, with any note on regressors left out."""
        return self.found
