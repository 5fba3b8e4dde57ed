"""Fitting the calendar model to days or longer periods, and forecasting with it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from forecast_cli.core import bounds, shocks
from forecast_cli.core.closures import Closures
from forecast_cli.core.errors import TooFewRows
from forecast_cli.core.forecaster import Details, merged, settings
from forecast_cli.core.robust import moving_median
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.core.stretches import stretches
from forecast_cli.models.calendar import estimation, explain
from forecast_cli.models.calendar.design import Design, Terms
from forecast_cli.models.calendar.hindcast import Hindcast, Parameters
from forecast_cli.models.calendar.known import KnownColumn
from forecast_cli.models.calendar.options import CalendarOptions
from forecast_cli.models.calendar.pooling import oldest_series
from forecast_cli.models.calendar.record import FromRecord, Projection
from forecast_cli.models.calendar.recurring import VARIATION, Residuals, lone_days
from forecast_cli.models.calendar.scale import Scale
from forecast_cli.models.calendar.searches import Searches
from forecast_cli.models.calendar.state_space import Observations
from forecast_cli.models.engine import least_demand

LEAST_ROWS = 3
SLIP, SLIP_AFTER = 4, 28
"""After so many rows, one at so many times the record is not read. If it was no slip, the next row shows it."""
RECORD_SOLUTIONS = 8
"""How many times the fixed effects are learnt again along a record of past forecasts."""


@dataclass(frozen=True)
class Screening:
    """What a fit made of its training rows. Later rows are taken to be ordinary, until the next fit."""

    first: int
    """The first row that is read."""
    scale: Scale
    capped: np.ndarray
    capacity: float
    disrupted: np.ndarray
    """The rows of each collapse and its recovery."""
    set_aside: np.ndarray
    """Those of them from which no season is learnt."""
    recent: Array
    """The latest ordinary values, scaled."""

    @classmethod
    def of(cls, options: CalendarOptions, snapshot: Snapshot, values: Array) -> Self:
        """Return the screening of a snapshot, whose `values` have NaN in gaps and closures."""
        by_day, actual = snapshot.frequency.by_day, snapshot.actual
        # During a long closure, the history is counted back from the last data.
        first = max(int(np.flatnonzero(~np.isnan(values))[-1]) + 1 - options.history, 0)
        disrupted = shocks.disrupted(actual, snapshot.frequency)
        set_aside = disrupted.copy()
        if by_day and disrupted[-1]:
            # While it lasts, its own weeks and holidays are the best guide to the next, and there are enough of them.
            set_aside[stretches(disrupted)[-1][0] :] = False
        if np.isfinite(values[first:][~set_aside[first:]]).sum() < max(snapshot.season, LEAST_ROWS):
            set_aside[:] = False
        calm = np.where(set_aside, np.nan, values)[first:]
        recent = calm[np.flatnonzero(~np.isnan(calm))[-estimation.RECENT_ROWS :][0] :]
        scale = Scale.of(recent, options.shift or (0.2 if by_day else 0.05), snapshot.season, not by_day)
        capacity = bounds.at_capacity(actual), bounds.capacity(actual)
        return cls(first, scale, *capacity, disrupted, set_aside, scale.scale(recent))

    def observations(self, snapshot: Snapshot, values: Array, factors: Array) -> Observations:
        """Return what the filter reads from row `first`: the values without what recurs, scaled and flagged."""
        rows, calendar, first = len(values), snapshot.calendar, self.first

        def extended(flags: np.ndarray) -> np.ndarray:
            """Return the training rows' flags from row `first`, with False for each later row."""
            return np.append(flags, np.zeros(rows, bool))[first:rows]

        counts, level_shock = values[first:] / factors[: rows - first], np.zeros(rows - first)
        record = np.append(np.full(SLIP_AFTER, np.inf), np.fmax.accumulate(np.abs(counts))[SLIP_AFTER - 1 :])
        scaled = self.scale.scale(np.where(counts > SLIP * record[: len(counts)], np.nan, counts))
        ordinary = np.ones(rows, bool)
        if "break_day" in calendar:
            ordinary = (calendar["holiday_break"] == 0) & (np.abs(calendar.get("lunar_offset", 99) - 2) >= 12)
        if not snapshot.frequency.by_day:
            # Months are too few for the filter to find a moving level by itself.
            is_shaken = extended(self.disrupted) | extended(np.append(False, self.disrupted))
            level_shock = is_shaken * 0.3 * (np.nan_to_num(np.diff(scaled, prepend=np.nan)) ** 2 + 1)
        capped = extended(self.capped) | (values[first:] == self.capacity)
        return Observations(scaled, capped, ordinary[first:rows], extended(self.set_aside), level_shock)


@dataclass(frozen=True)
class CalendarPass:
    """A hindcast, with what turns it back into counts. Its rows are counted from `first`."""

    hindcast: Hindcast
    first: int
    scale: Scale
    counts: Array
    """NaN in gaps and closures."""
    factors: Array
    """Of what recurs on each row through the horizon. The hindcast is of the counts over these."""
    recurs: Array
    """The probability that something does."""


@dataclass(frozen=True, eq=False)
class FittedCalendar(FromRecord):
    training: Snapshot
    screening: Screening
    design: Design
    known: list[KnownColumn]
    parameters: Parameters
    residuals: Residuals | None = None
    """Of the training days, which may recur."""

    @classmethod
    def of(
        cls,
        options: CalendarOptions,
        snapshot: Snapshot,
        tunes: bool = True,
        elder: "FittedCalendar | None" = None,
    ) -> Self:
        """Return the fit. `tunes` learns the moving effects' variances too. A young series starts from its `elder`."""
        if len(snapshot) < LEAST_ROWS:
            raise TooFewRows(LEAST_ROWS, len(snapshot))
        if snapshot.panel and (oldest := oldest_series(snapshot)):
            elder = snapshot.panel.once("oldest fit", lambda: cls.of(CalendarOptions(), oldest))
        values = Closures.at_end(snapshot).when_open
        screening = Screening.of(options, snapshot, values)
        first = screening.first
        design = replace(elder.design, options=options) if elder else Design.of(options, snapshot, first)
        known = [
            KnownColumn.of(snapshot.known_names[at], snapshot.known[first : len(snapshot), at])
            for at in snapshot.own_known
        ]
        terms = design.terms(snapshot, first, known)
        means = np.zeros(len(terms.owners))
        moving = np.array([effect.variance for effect in terms.moving])
        priors = estimation.fixed_priors(terms.fixed, screening.recent, snapshot.frequency)
        fit = cls(snapshot, screening, design, known, Parameters(moving, priors, means, means))
        return (fit._borrowing(elder, terms) if elder else fit)._learnt(terms, values, tunes)

    def _borrowing(self, elder: "FittedCalendar", terms: Terms) -> Self:
        """Return the fit with the elder's holidays and seasons as its prior, so that it learns only how it differs."""
        worth = elder.screening.scale.log_unit / self.screening.scale.log_unit
        names, their_terms = [effect.name for effect in terms.fixed], elder.trained.hindcast.terms
        means, variances = self.parameters.prior_means.copy(), self.parameters.fixed_variances.copy()
        for at, effect in enumerate(their_terms.fixed):
            if effect.group in ("holiday", "season") and effect.name in names:
                own = names.index(effect.name)
                means[terms.owners == own] = (
                    0.8 * worth * elder.parameters.coefficients[their_terms.owners == at]
                )
                variances[own] *= 0.3
        return replace(self, parameters=Parameters(self.parameters.moving_variances, variances, means, means))

    def _learnt(self, terms: Terms, values: Array, tunes: bool) -> Self:
        """Return the fit after plain least squares, and then a robust turn that learns each effect's size."""
        snapshot, parameters = self.training, self.parameters
        observations = self._observed(snapshot, values, terms)[0]
        rows, ridge = len(observations.values), parameters.ridge(terms)
        calm = observations.without_disruptions().values
        borrowed = terms.columns[:rows] @ parameters.prior_means[terms.places]
        level = moving_median(
            calm - borrowed, 57 if snapshot.frequency.by_day else snapshot.season // 2 * 2 + 1
        )
        # Least squares would smear a lone day that recurs, such as Christmas, over the days around it.
        unfitted = self._with_coefficients(parameters.prior_means[terms.places], terms, values, np.ones(rows))
        is_lone = lone_days(*(each[:rows] for each in unfitted._observed(snapshot, values, terms)[1:]))
        ridge.add(terms.columns[:rows], calm - level, (np.isfinite(calm) & ~is_lone) / 0.7)
        fit = self._with_coefficients(ridge.solved(), terms, values, np.ones(rows))

        observations, factors, _recurs = fit._observed(snapshot, values, terms)
        robust = Hindcast.of(terms, fit.parameters, observations, np.array([rows - 1]), np.ones((1, 1), int))
        fit = fit._with_coefficients(robust.coefficients[0], terms, values, factors[:rows])
        moving, spread = parameters.moving_variances, 1.4 if snapshot.frequency.by_day else 0.55
        if tunes:
            rest = observations.less(terms.columns @ robust.coefficients[0])
            moving = estimation.fit_by_scoring(terms.system, moving, rest, spread)
        fixed = estimation.fixed_variances(parameters, robust)
        return replace(
            fit, parameters=replace(fit.parameters, moving_variances=moving, fixed_variances=fixed)
        )

    def _with_coefficients(self, found: Array, terms: Terms, values: Array, factors: Array) -> Self:
        """Return the fit with these coefficients and, for days, the residuals that they leave."""
        screening, coefficients, residuals = self.screening, self.parameters.prior_means.copy(), None
        coefficients[terms.places] = found
        if terms.alignments and self.design.options.yearly and screening.scale.shift is not None:
            calm = np.where(screening.set_aside | screening.capped, np.nan, values)[screening.first :]
            residuals = Residuals.of(calm, factors, terms.columns[: len(calm)] @ found, screening.scale)
        return replace(
            self, parameters=replace(self.parameters, coefficients=coefficients), residuals=residuals
        )

    def _observed(self, snapshot: Snapshot, values: Array, terms: Terms) -> tuple[Observations, Array, Array]:
        """Return the filter's observations, what recurring days multiply each row by, and the chance of one."""
        factors, recurs = np.ones(len(terms.columns)), np.zeros(len(terms.columns))
        if self.residuals:
            scale, effects = self.screening.scale, terms.columns @ self.parameters.coefficients[terms.places]
            factors, recurs = self.residuals.recurring(terms.alignments, effects * scale.log_unit)
        return self.screening.observations(snapshot, values, factors), factors, recurs

    def lasts(self, rows: int) -> int:
        """Return for how many further rows a fit serves: for days, half as many as it had, up to a year; else none."""
        return min(rows // 2, 365) if self.training.frequency.by_day else 0

    def passed(
        self, snapshot: Snapshot, origins: np.ndarray, steps: np.ndarray | None = None, solve_every: int = 1
    ) -> CalendarPass:
        """Return the pass through a snapshot that forecasts from these origins: by default, the whole horizon."""
        first, values = self.screening.first, Closures(snapshot, origins, len(self.training)).when_open
        terms = self.design.terms(snapshot, first, self.known)
        observations, factors, recurs = self._observed(snapshot, values, terms)
        if self.residuals:
            factors = factors * np.exp(self.residuals.slight(terms.alignments) * (1 - recurs))
        steps = snapshot.rows_after(0 * origins) if steps is None else steps
        hindcast = Hindcast.of(terms, self.parameters, observations, origins - first, steps, solve_every)
        return CalendarPass(hindcast, first, self.screening.scale, values[first:], factors, recurs)

    def passed_to_end(self, snapshot: Snapshot) -> CalendarPass:
        """Return the pass that forecasts from the snapshot's own origin."""
        return (
            self.trained if snapshot is self.training else self.passed(snapshot, np.array([snapshot.origin]))
        )

    @cached_property
    def trained(self) -> CalendarPass:
        """Return the pass through the training rows."""
        return self.passed(self.training, np.array([self.training.origin]))

    @cached_property
    def searches(self) -> Searches | None:
        """Return the keywords' signals, if any helps."""
        return Searches.of(self.training, self.trained.hindcast) if self.training.keywords else None

    def from_searches(self, snapshot: Snapshot, origins: np.ndarray) -> Array:
        """Return (origin, step): what the keywords that were published at each origin add, on the model's scale."""
        if not self.searches:
            return np.zeros((len(origins), snapshot.horizon))
        expected = self.searches.expected
        return np.array(
            [expected(then, self.passed_to_end(then).hindcast) for then in map(snapshot.rewind, origins)]
        )

    def projection(self, snapshot: Snapshot, origins: np.ndarray) -> Projection:
        """Return each origin's demand and spread as counts. Only the last origin's has what the keywords add."""
        first, scale = self.screening.first, self.screening.scale
        run = self.passed(snapshot, origins.clip(first), solve_every=len(origins) // RECORD_SOLUTIONS + 1)
        hindcast, scaled = run.hindcast, run.hindcast.forecast
        scaled[-1] += self.from_searches(snapshot, origins[-1:])[0]
        # The first forecasts, made before the filter has seen a season, say nothing of its errors now.
        scaled[:-1][origins[:-1] < first + max(snapshot.season, 2)] = np.nan
        usual, factors = scale.unscale(scaled), run.factors[snapshot.rows_after(hindcast.origins)]
        spread = np.hypot(
            scale.slope(usual) * np.sqrt(hindcast.variance), usual * VARIATION * np.log(factors)
        )
        least = least_demand(run.counts, hindcast.origins)
        demand = np.maximum(usual * factors, least)
        return Projection(demand, factors * spread, least.clip(0) / np.maximum(demand, 1e-300))

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return each row's one-step fit as a count, with NaN in gaps, closures and the first season."""
        run = self.passed_to_end(snapshot)
        fit = run.scale.unscale(run.hindcast.one_step_forecasts()[0]) * run.factors[: len(run.counts)]
        fit[np.isnan(run.counts)] = fit[: snapshot.season] = np.nan
        return np.append(np.full(run.first, np.nan), np.minimum(fit, self.screening.capacity))

    def pieces(self, snapshot: Snapshot) -> dict[str, Array]:
        """Return the forecast as counts, split into the level, each group of effects and any keywords."""
        run = self.passed_to_end(snapshot)
        parts = explain.parts_ahead(run.hindcast, snapshot)
        if snapshot.keywords:
            parts["keywords"] = self.from_searches(snapshot, np.array([snapshot.origin]))[0]
        return explain.unscaled(parts, run.scale, run.factors[len(run.counts) :])

    def details(self) -> Details:
        """Return the table of effects, any capacity found, the keywords that help, and notes on collapses."""
        screening, run = self.screening, self.trained
        chosen = {"capacity": f"{screening.capacity:.12g}"} if screening.capacity < np.inf else {}
        if self.training.keywords:
            signals = self.searches.signals if self.searches else ()
            chosen["keywords that help"] = (
                ", ".join(dict.fromkeys(signal.name for signal in signals)) or "none"
            )
        table = explain.effects_table(self.training, run.hindcast, run.scale, run.factors)
        said = explain.collapses(self.training, screening.disrupted)
        return merged({"effects": table}, settings(**chosen) if chosen else {}, said)
