"""Fitting the calendar model to days or longer periods, and forecasting with it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from forecast_cli.core.errors import TooFewRows
from forecast_cli.core.forecaster import Details, merged, settings
from forecast_cli.core.periods import YEAR
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.models.calendar import explain, learning
from forecast_cli.models.calendar.design import Design, Loan, rules_for
from forecast_cli.models.calendar.echo import echoes, oddness
from forecast_cli.models.calendar.effect import Effect
from forecast_cli.models.calendar.elders import elders_of
from forecast_cli.models.calendar.options import CalendarOptions
from forecast_cli.models.calendar.process import Evidence, Filtered, Layout, Rules, State, Whitener
from forecast_cli.models.calendar.projection import Projecting, Projection, record_origins
from forecast_cli.models.calendar.reading import Reading, reading_of
from forecast_cli.models.calendar.scale import Scale
from forecast_cli.models.calendar.searches import Searches

LEAST_ROWS = 3


@dataclass(frozen=True)
class Pass:
    """The filter's way through a snapshot, from row `first`."""

    first: int
    effects: list[Effect]
    layout: Layout
    evidence: Evidence
    filtered: Filtered
    origins: np.ndarray


@dataclass(frozen=True)
class FittedCalendar(Projecting):
    training: Snapshot
    design: Design
    scale: Scale
    variances: Array
    rules: Rules
    trained: Pass
    searches: Searches | None = None

    @classmethod
    def of(
        cls,
        options: CalendarOptions,
        snapshot: Snapshot,
        origins: np.ndarray | None = None,
        lender: "FittedCalendar | None" = None,
    ) -> Self:
        if len(snapshot) < LEAST_ROWS:
            raise TooFewRows(LEAST_ROWS, len(snapshot))
        frequency, reading, rules = (
            snapshot.frequency,
            reading_of(snapshot),
            rules_for(options, snapshot.frequency),
        )
        first = _first_row(reading, options.history)
        calm = np.where(reading.set_aside, np.nan, reading.values)[first:]
        has_calm = np.isfinite(calm).sum() >= max(snapshot.season, LEAST_ROWS)
        calm = calm if has_calm else reading.values[first:]
        recent = calm[np.flatnonzero(~np.isnan(calm))[-learning.RECENT_ROWS :][0] :]
        shift = options.shift or (0.3 if frequency.by_day else 0.05)
        scale = Scale.of(recent, shift, snapshot.season, from_growth=not frequency.by_day)
        evidence = _evidence(reading, scale, frequency.by_day)[first:]
        lesson = evidence if has_calm else replace(evidence, disrupted=np.zeros(len(calm), bool))

        if snapshot.panel and (elders := elders_of(snapshot)):
            lender = snapshot.panel.once("lender", lambda: cls.of(CalendarOptions(), elders))
        design, effects = Design.of(options, snapshot, first, lender._loan(scale) if lender else None)
        layout = Layout.of(effects, len(snapshot.dates) - first, rules)
        priors = learning.priors_of(effects, scale.scale(recent), frequency)
        if not frequency.by_day:
            variances = learning.together(layout, priors, rules, lesson.without_disruptions(), 0.55)
        else:
            variances, errors = learning.in_turns(effects, layout, priors, rules, lesson)
            if options.yearly and len(errors) > YEAR:
                odd = oddness(np.append(np.full(first, np.nan), errors))
                design = replace(design, oddness=odd)
                added = echoes(odd, snapshot.dates[first:], first)
                effects, variances = (
                    effects + added,
                    np.append(variances, [effect.variance for effect in added]),
                )
        trained = _passed(snapshot, first, effects, evidence, variances, rules, origins)
        fit = cls(snapshot, design, scale, variances, rules, trained)
        if not snapshot.keywords:
            return fit
        surprises = (evidence.values - trained.filtered.expected) / np.sqrt(trained.filtered.variance)
        return replace(fit, searches=Searches.of(snapshot, first, fit._whitener(trained), surprises))

    def _loan(self, scale: Scale) -> Loan:
        """Its effects, as the same shares of a series on another scale."""
        worth = [each.slope(np.array([each.mean]))[0] / each.mean for each in (self.scale, scale)]
        means, owner = self.trained.filtered.state.mean * worth[0] / worth[1], self.trained.layout.owner
        coefficients = {effect.name: means[owner == at] for at, effect in enumerate(self.trained.effects)}
        return Loan(replace(self.design, known=[], oddness=None), coefficients)

    def whole_pass(self, snapshot: Snapshot, origins: np.ndarray | None = None) -> Pass:
        reading = reading_of(snapshot)
        first = min(self.trained.first, _first_row(reading, self.design.options.history))
        evidence = _evidence(reading, self.scale, snapshot.frequency.by_day)[first:]
        is_training = evidence.equals(self.trained.evidence) and np.array_equal(
            snapshot.known, self.training.known
        )
        if is_training and (
            origins is None or np.isin(origins[origins >= first], self.trained.origins).all()
        ):
            return self.trained
        return _passed(
            snapshot,
            first,
            self.design.effects(snapshot, first),
            evidence,
            self.variances,
            self.rules,
            origins,
        )

    def newest_pass(self, snapshot: Snapshot, origins: np.ndarray) -> Pass:
        """Only over the rows since the fit, if the snapshot just carries it on. Its origins are then the fit's too."""
        trained, start = self.trained, len(self.training)
        evidence = _evidence(reading_of(snapshot), self.scale, snapshot.frequency.by_day)
        carries_on = (
            snapshot.frequency.by_day
            and evidence[trained.first : start].equals(trained.evidence)
            and np.isin(origins[(origins < start) & (origins >= trained.first)], trained.origins).all()
        )
        if not carries_on:
            return self.whole_pass(snapshot, origins)
        effects = self.design.effects(snapshot, start)
        new = _passed(
            snapshot,
            start,
            effects,
            evidence[start:],
            self.variances,
            self.rules,
            origins,
            trained.filtered.state,
        )
        both = replace(
            new.filtered,
            ahead=np.vstack([trained.filtered.ahead, new.filtered.ahead]),
            variance_ahead=np.vstack([trained.filtered.variance_ahead, new.filtered.variance_ahead]),
        )
        return replace(new, filtered=both, origins=np.append(trained.origins, new.origins))

    def projection(self, snapshot: Snapshot, origins: np.ndarray | None = None) -> Projection:
        origins = record_origins(snapshot) if origins is None else origins
        found = self.newest_pass(snapshot, origins)
        places = np.searchsorted(found.origins, origins)
        scaled = found.filtered.ahead[places]
        scaled[-1] += self._from_searches(snapshot)
        # The first forecasts, made before the filter has seen a season, say nothing of its errors now.
        scaled[:-1][origins[:-1] < min(self.trained.first, found.first) + max(snapshot.season, 2)] = np.nan
        demand = self.scale.unscale(scaled)
        return Projection(demand, self.scale.slope(demand) * np.sqrt(found.filtered.variance_ahead[places]))

    def _whitener(self, whole: Pass) -> Whitener:
        return Whitener.of(whole.layout, self.variances, self.rules, whole.evidence)

    def _from_searches(self, snapshot: Snapshot) -> Array:
        if self.searches is None:
            return np.zeros(snapshot.horizon)
        whole = self.whole_pass(snapshot)
        return self.searches.expected(snapshot, whole.first, self._whitener(whole))

    def calendar_part(self, snapshot: Snapshot) -> Array:
        """What the slow effects add to every row through the horizon, scaled. Zero before the model's history."""
        whole = self.whole_pass(snapshot)
        slow = slice(whole.layout.free, None)
        part = whole.layout.loadings[:, slow] @ whole.filtered.state.mean[slow]
        return np.append(np.zeros(whole.first), part - part[: len(snapshot) - whole.first].mean())

    def in_sample(self, snapshot: Snapshot) -> Array:
        whole = self.whole_pass(snapshot)
        fit = np.minimum(self.scale.unscale(whole.filtered.expected), reading_of(snapshot).capacity)
        fit[np.isnan(whole.evidence.values)] = fit[: snapshot.season] = np.nan
        return np.concatenate([np.full(whole.first, np.nan), fit])

    def pieces(self, snapshot: Snapshot) -> dict[str, Array]:
        """Of demand."""
        whole = self.whole_pass(snapshot)
        parts = explain.parts_ahead(whole.effects, whole.layout, whole.filtered.state, snapshot)
        if snapshot.keywords:
            parts["keywords"] = self._from_searches(snapshot)
        return explain.unscaled(parts, self.scale)

    def details(self) -> Details:
        trained, reading = self.trained, reading_of(self.training)
        chosen = {"capacity": f"{reading.capacity:.12g}"} if reading.capacity < np.inf else {}
        if self.training.keywords:
            signals = self.searches.signals if self.searches else ()
            chosen["keywords that help"] = (
                ", ".join(dict.fromkeys(signal.name for signal in signals)) or "none"
            )
        table = explain.effects_table(
            self.training, trained.effects, trained.layout, trained.filtered, self.scale
        )
        return merged(
            {"effects": table}, settings(**chosen) if chosen else {}, explain.remarks(self.training)
        )


def _first_row(reading: Reading, history: int) -> int:
    """During a long closure, the history is counted back from the last data."""
    return max(int(np.flatnonzero(~np.isnan(reading.values))[-1]) + 1 - history, 0)


def _evidence(reading: Reading, scale: Scale, by_day: bool) -> Evidence:
    values, shake = scale.scale(reading.values), np.zeros(len(reading.values))
    if not by_day:
        # Months are too few for the filter to find a moving level by itself.
        shaken = reading.disrupted | np.append(False, reading.disrupted[:-1])
        shake = shaken * 0.3 * (np.nan_to_num(np.diff(values, prepend=np.nan)) ** 2 + 1)
    return Evidence(values, reading.capped, reading.ordinary, reading.set_aside, shake)


def _passed(
    snapshot: Snapshot,
    first: int,
    effects: list[Effect],
    evidence: Evidence,
    variances: Array,
    rules: Rules,
    origins: np.ndarray | None,
    state: State | None = None,
) -> Pass:
    steps = np.arange(1, snapshot.horizon + 1)
    layout = Layout.of(effects, len(snapshot.dates) - first, rules)
    origins = record_origins(snapshot) if origins is None else origins
    origins = origins[origins >= first]
    filtered = layout.run(variances, rules, evidence, origins - first, steps, state)
    return Pass(first, effects, layout, evidence, filtered, origins)
