"""Fitting the calendar model to days or longer periods, and forecasting with it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np

from forecast_cli.core.errors import TooFewRows
from forecast_cli.core.forecaster import Details, merged, settings
from forecast_cli.core.periods import YEAR
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.models.calendar import estimation, explain
from forecast_cli.models.calendar.design import Design, PooledPrior, robustness_for
from forecast_cli.models.calendar.effect import Effect, Group
from forecast_cli.models.calendar.options import CalendarOptions
from forecast_cli.models.calendar.pooling import longest_series
from forecast_cli.models.calendar.projection import Projecting, Projection, record_origins
from forecast_cli.models.calendar.recurring import anomalies_of, recurring_effects
from forecast_cli.models.calendar.scale import Scale
from forecast_cli.models.calendar.screening import Screening, screened
from forecast_cli.models.calendar.searches import Searches
from forecast_cli.models.calendar.state_space import (
    FilterResults,
    Observations,
    Robustness,
    State,
    StateSpace,
    Whitener,
)

LEAST_ROWS = 3


@dataclass(frozen=True)
class FilterRun:
    """The Kalman filter's results on a snapshot, from row `first`."""

    first: int
    effects: list[Effect]
    system: StateSpace
    observations: Observations
    filtered: FilterResults
    origins: np.ndarray


@dataclass(frozen=True, eq=False)
class FittedCalendar(Projecting):
    training: Snapshot
    design: Design
    scale: Scale
    variances: Array
    robustness: Robustness
    trained: FilterRun
    searches: Searches | None = None

    @classmethod
    def of(
        cls,
        options: CalendarOptions,
        snapshot: Snapshot,
        origins: np.ndarray | None = None,
        pooled_fit: "FittedCalendar | None" = None,
    ) -> Self:
        if len(snapshot) < LEAST_ROWS:
            raise TooFewRows(LEAST_ROWS, len(snapshot))
        frequency, screening, robustness = (
            snapshot.frequency,
            screened(snapshot),
            robustness_for(options, snapshot.frequency),
        )
        first = _first_row(screening, options.history)
        calm = np.where(screening.set_aside, np.nan, screening.values)[first:]
        has_calm = np.isfinite(calm).sum() >= max(snapshot.season, LEAST_ROWS)
        calm = calm if has_calm else screening.values[first:]
        recent = calm[np.flatnonzero(~np.isnan(calm))[-estimation.RECENT_ROWS :][0] :]
        shift = options.shift or (0.3 if frequency.by_day else 0.05)
        scale = Scale.of(recent, shift, snapshot.season, from_growth=not frequency.by_day)
        observations = _observations(screening, scale, frequency.by_day)[first:]
        lesson = observations if has_calm else replace(observations, disrupted=np.zeros(len(calm), bool))

        if snapshot.panel and (longest := longest_series(snapshot)):
            pooled_fit = snapshot.panel.once("pooled fit", lambda: cls.of(CalendarOptions(), longest))
        design, effects = Design.of(
            options, snapshot, first, pooled_fit._as_prior(scale) if pooled_fit else None
        )
        system = StateSpace.of(effects, len(snapshot.dates) - first, robustness)
        priors = estimation.priors_of(effects, scale.scale(recent), frequency)
        if not frequency.by_day:
            variances = estimation.fit_by_scoring(
                system, priors, robustness, lesson.without_disruptions(), 0.55
            )
        else:
            variances, rest = estimation.fit_by_backfitting(effects, system, priors, robustness, lesson)
            if options.yearly and (len(rest) + snapshot.horizon) > YEAR:
                anomalies = anomalies_of(np.append(np.full(first, np.nan), rest))
                design = replace(design, anomalies=anomalies)
                added = recurring_effects(anomalies, snapshot.dates[first:], first)
                effects, variances = (
                    effects + added,
                    np.append(variances, [effect.variance for effect in added]),
                )
        trained = _run_filter(snapshot, first, effects, observations, variances, robustness, origins)
        fit = cls(snapshot, design, scale, variances, robustness, trained)
        if not snapshot.keywords:
            return fit
        surprises = (observations.values - trained.filtered.expected) / np.sqrt(trained.filtered.variance)
        return replace(fit, searches=Searches.of(snapshot, first, fit._whitener(trained), surprises))

    def _as_prior(self, scale: Scale) -> PooledPrior:
        """Its effects, as the same shares of a series on another scale."""
        worth = [each.slope(np.array([each.mean]))[0] / each.mean for each in (self.scale, scale)]
        means, owner = self.trained.filtered.state.mean * worth[0] / worth[1], self.trained.system.owner
        coefficients = {effect.name: means[owner == at] for at, effect in enumerate(self.trained.effects)}
        return PooledPrior(replace(self.design, known=[], anomalies=None), coefficients)

    @lru_cache(maxsize=2)  # noqa: B019  The members of `auto` ask for the same run in turn.
    def run(self, snapshot: Snapshot, origins: tuple[int, ...] | None) -> FilterRun:
        """The filter's run through a snapshot. Where that only adds rows to the fit's, the filter resumes."""
        trained, screening, start = self.trained, screened(snapshot), len(self.training)
        wanted = record_origins(snapshot) if origins is None else np.array(origins)
        observations = _observations(screening, self.scale, snapshot.frequency.by_day)
        resumes = (
            observations[trained.first : start].equals(trained.observations)
            and np.array_equal(snapshot.known[:start], self.training.known[:start])
            and np.isin(wanted[(wanted < start) & (wanted >= trained.first)], trained.origins).all()
        )
        if resumes and np.array_equal(snapshot.known, self.training.known) and len(snapshot) == start:
            return trained
        if not (resumes and snapshot.frequency.by_day and len(snapshot) > start):
            first = min(trained.first, _first_row(screening, self.design.options.history))
            effects = self.design.effects(snapshot, first)
            return _run_filter(
                snapshot, first, effects, observations[first:], self.variances, self.robustness, wanted
            )
        effects, state = self.design.effects(snapshot, start), trained.filtered.state
        new = _run_filter(
            snapshot, start, effects, observations[start:], self.variances, self.robustness, wanted, state
        )
        return FilterRun(
            trained.first,
            effects,
            trained.system.followed_by(start - trained.first, new.system),
            observations[trained.first :],
            trained.filtered.followed_by(new.filtered),
            np.append(trained.origins, new.origins),
        )

    def projection(self, snapshot: Snapshot, origins: np.ndarray | None = None) -> Projection:
        found = self.run(snapshot, None if origins is None else tuple(origins))
        origins = record_origins(snapshot) if origins is None else origins
        places = np.searchsorted(found.origins, origins)
        scaled = found.filtered.ahead[places]
        scaled[-1] += self.from_searches(snapshot)
        # The first forecasts, made before the filter has seen a season, say nothing of its errors now.
        scaled[:-1][origins[:-1] < found.first + max(snapshot.season, 2)] = np.nan
        demand = np.maximum(self.scale.unscale(scaled), screened(snapshot).least[origins, None])
        return Projection(demand, self.scale.slope(demand) * np.sqrt(found.filtered.variance_ahead[places]))

    def _whitener(self, whole: FilterRun) -> Whitener:
        return Whitener.of(whole.system, self.variances, self.robustness, whole.observations)

    def from_searches(self, snapshot: Snapshot) -> Array:
        if self.searches is None:
            return np.zeros(snapshot.horizon)
        whole = self.run(snapshot, None)
        return self.searches.expected(snapshot, whole.first, self._whitener(whole))

    def components(
        self, snapshot: Snapshot, groups: Collection[Group], origins: tuple[int, ...] | None = None
    ) -> Array:
        """(origin, row): what the lasting effects of these groups add through the horizon, as known at each origin.

        Scaled, and zero before the model's history. The default origin is the snapshot's.
        """
        run = self.run(snapshot, origins)
        chosen = np.array([effect.group in groups and effect.is_lasting for effect in run.effects] + [False])
        means = run.filtered.means[np.searchsorted(run.origins, origins or [snapshot.origin])]
        return np.pad(means * chosen[run.system.owner] @ run.system.loadings.T, [(0, 0), (run.first, 0)])

    def in_sample(self, snapshot: Snapshot) -> Array:
        whole = self.run(snapshot, None)
        fit = np.minimum(self.scale.unscale(whole.filtered.expected), screened(snapshot).capacity)
        fit[np.isnan(whole.observations.values)] = fit[: snapshot.season] = np.nan
        return np.concatenate([np.full(whole.first, np.nan), fit])

    def pieces(self, snapshot: Snapshot) -> dict[str, Array]:
        """Of demand."""
        whole = self.run(snapshot, None)
        parts = explain.parts_ahead(whole.effects, whole.system, whole.filtered.state, snapshot)
        if snapshot.keywords:
            parts["keywords"] = self.from_searches(snapshot)
        return explain.unscaled(parts, self.scale)

    def details(self) -> Details:
        trained, screening = self.trained, screened(self.training)
        chosen = {"capacity": f"{screening.capacity:.12g}"} if screening.capacity < np.inf else {}
        if self.training.keywords:
            signals = self.searches.signals if self.searches else ()
            chosen["keywords that help"] = (
                ", ".join(dict.fromkeys(signal.name for signal in signals)) or "none"
            )
        table = explain.effects_table(
            self.training, trained.effects, trained.system, trained.filtered, self.scale
        )
        return merged(
            {"effects": table}, settings(**chosen) if chosen else {}, explain.remarks(self.training)
        )


def _first_row(screening: Screening, history: int) -> int:
    """During a long closure, the history is counted back from the last data."""
    return max(int(np.flatnonzero(~np.isnan(screening.values))[-1]) + 1 - history, 0)


def _observations(screening: Screening, scale: Scale, by_day: bool) -> Observations:
    values, level_shock = scale.scale(screening.values), np.zeros(len(screening.values))
    if not by_day:
        # Months are too few for the filter to find a moving level by itself.
        shaken = screening.disrupted | np.append(False, screening.disrupted[:-1])
        level_shock = shaken * 0.3 * (np.nan_to_num(np.diff(values, prepend=np.nan)) ** 2 + 1)
    return Observations(values, screening.capped, screening.ordinary, screening.set_aside, level_shock)


def _run_filter(
    snapshot: Snapshot,
    first: int,
    effects: list[Effect],
    observations: Observations,
    variances: Array,
    robustness: Robustness,
    origins: np.ndarray | None,
    state: State | None = None,
) -> FilterRun:
    steps = np.arange(1, snapshot.horizon + 1)
    system = StateSpace.of(effects, len(snapshot.dates) - first, robustness)
    origins = record_origins(snapshot) if origins is None else origins
    origins = origins[origins >= first]
    filtered = system.run(variances, robustness, observations, origins - first, steps, state)
    return FilterRun(first, effects, system, observations, filtered, origins)
