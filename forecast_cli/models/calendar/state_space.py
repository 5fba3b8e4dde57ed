"""Effects as a state-space model, and filtering it."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from forecast_cli.core.snapshot import Array
from forecast_cli.models.calendar import kalman
from forecast_cli.models.calendar.effect import Effect
from forecast_cli.models.calendar.kalman import GROWTH, JUMP, SLOPE

NO_ROWS = np.zeros(0, np.int64)


class Robustness(NamedTuple):
    """How the filter meets what a Gaussian model does not expect."""

    outlier: float
    """Standard deviations past which a row counts for less..."""
    harshness: float
    """...by this power of its squared excess."""
    reaction: float
    """The share of the volatility that each row renews..."""
    reversion: float
    """...the power to which it is then raised, toward 1..."""
    most: float
    """...and the largest squared surprise that it feels."""
    run_memory: float
    """The rows over which surprises are averaged, to tell a jump from outliers."""
    run_limit: float
    """The average past which the level has jumped..."""
    jump_size: float
    """...and the share of each error that is then put down to the jump, per unit of excess."""
    jump_span: float
    """The rows over which a jump fades."""


FOR_DAYS = Robustness(2.0, 0.5, 0.03, 0.99, 2.8, 4, 1.8, 0.3, 500)
FOR_SEASONS = Robustness(1.8, 1.0, 0.02, 0.97, 5, 2.5, 2.5, 0.1, 1000)
FOR_CHANGING_GROWTH = FOR_SEASONS._replace(run_limit=1.8)


@dataclass(frozen=True)
class Observations:
    values: Array
    """NaN where a row says nothing."""
    capped: np.ndarray
    ordinary: np.ndarray
    """Where a run of surprises would mean a new level, and not a holiday."""
    disrupted: np.ndarray
    level_shock: Array
    """The variance by which the level is known to have moved."""

    def without_disruptions(self) -> "Observations":
        """With nothing known of the level after each."""
        values = np.where(self.disrupted, np.nan, self.values)
        return replace(self, values=values, level_shock=self.level_shock + 10.0 * self.disrupted)

    def equals(self, other: "Observations") -> bool:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return all(np.array_equal(mine, theirs, equal_nan=True) for mine, theirs in pairs)

    def __getitem__(self, rows: slice) -> "Observations":
        return Observations(*(values[rows] for values in vars(self).values()))


@dataclass(frozen=True)
class State:
    """What the rows so far say of the next."""

    mean: Array
    covariance: Array
    monitor: Array
    """The volatility, as a multiple of the usual; the running mean of the standardised errors; the last error."""


@dataclass(frozen=True)
class FilterResults:
    state: State
    expected: Array
    """Of each row, from the rows before it."""
    variance: Array
    ahead: Array
    """(origin, step)"""
    variance_ahead: Array
    means: Array
    """(origin, state)"""
    gains: Array

    def followed_by(self, later: "FilterResults") -> "FilterResults":
        arrays = zip(list(vars(self).values())[1:], list(vars(later).values())[1:], strict=True)
        return FilterResults(later.state, *map(np.concatenate, arrays))


@dataclass(frozen=True)
class StateSpace:
    """Effects as arrays, with a column of `loadings` for each state."""

    loadings: Array
    noises: Array
    """(row, effect): the share of each effect's variance that is that row's noise."""
    owner: np.ndarray
    """The effect of each state; one past the last for those that have none."""
    fade: Array
    means: Array
    free: int
    """The slow effects' states come after this many."""

    @classmethod
    def of(cls, effects: list[Effect], rows: int, robustness: Robustness) -> Self:
        blocks, owner = [np.tile([1.0, 0.0, 1.0], (rows, 1))], [len(effects)] * 3
        noises, free = np.zeros((rows, len(effects))), 3
        for at in sorted(range(len(effects)), key=lambda at: effects[at].is_slow):
            effect = effects[at]
            columns = np.ones((rows, 1)) if effect.columns is None else effect.columns
            if effect.is_slope:
                owner[SLOPE] = at
            elif effect.span == 0:
                noises[:, at] = (columns**2).sum(axis=1)
            else:
                blocks.append(columns)
                owner += [at] * columns.shape[1]
                free += 0 if effect.is_slow else columns.shape[1]
        spans = np.array([effect.span for effect in effects] + [np.inf])[owner]
        spans[JUMP] = robustness.jump_span
        return cls(
            np.hstack(blocks),
            noises,
            np.array(owner),
            np.exp(-1 / spans),
            np.array([effect.mean for effect in effects] + [0.0])[owner],
            free,
        )

    def followed_by(self, rows: int, later: "StateSpace") -> "StateSpace":
        """Its first `rows`, and then those of a later system with the same effects."""
        loadings, noises = (
            np.vstack([self.loadings[:rows], later.loadings]),
            np.vstack([self.noises[:rows], later.noises]),
        )
        return replace(self, loadings=loadings, noises=noises)

    def decay(self, steps: np.ndarray) -> Array:
        """(step, state): what is left at each step of the state after an origin. For the slope, what it has added."""
        decay = self.fade ** (steps[:, None] - 1)
        decay[:, SLOPE] = self._slope_sums(steps.max(initial=1))[steps - 1] * self.fade[SLOPE]
        return decay

    def _slope_sums(self, count: int) -> Array:
        return np.append(0.0, np.cumsum(self.fade[SLOPE] ** np.arange(count)))

    def parts(self, state: State, first: int) -> Array:
        """(effect, step): what each adds to the rows from `first`, which `state` is about. The last is the jumps'."""
        steps = np.arange(1, len(self.loadings) - first + 1)
        weights = self.loadings[first:].copy()
        weights[:, SLOPE] = 1.0
        parts = np.zeros((self.noises.shape[1] + 1, len(steps)))
        np.add.at(parts, self.owner, (weights * self.decay(steps) * state.mean).T)
        return parts

    def start(self, variances: Array) -> State:
        own = np.append(variances, 0.0)[self.owner]
        return State(self.means.copy(), np.diag(own), np.array([1.0, 0.0, 0.0]))

    def run(
        self,
        variances: Array,
        robustness: Robustness,
        observations: Observations,
        origins: np.ndarray = NO_ROWS,
        steps: np.ndarray = NO_ROWS,
        state: State | None = None,
        keeps_gains: bool = False,
    ) -> FilterResults:
        state = State(*(values.copy() for values in vars(state).values())) if state else self.start(variances)
        own, rows = np.append(variances, 0.0)[self.owner], len(observations.values)
        renewal, is_free = own * (1 - self.fade**2), np.arange(len(own)) < self.free
        added = own * (1 - self.fade ** (2 * steps[:, None] - 2))
        sums = self.fade[SLOPE] * self._slope_sums(steps.max(initial=1))
        added[:, GROWTH] = renewal[SLOPE] * np.append(0.0, np.cumsum(sums**2))[steps - 1]
        is_origin = np.zeros(rows, bool)
        is_origin[origins] = True
        gains = np.zeros((rows if keeps_gains else 0, len(own)))
        one_step, ahead, means = kalman.filtered(
            self.loadings,
            observations.values,
            self.noises @ variances,
            observations.capped,
            observations.ordinary,
            observations.disrupted,
            observations.level_shock,
            self.fade,
            renewal * ~is_free,
            renewal * is_free,
            self.free,
            np.array(robustness[:-1]),
            *vars(state).values(),
            is_origin,
            steps,
            self.decay(steps),
            np.array([added * ~is_free, added * is_free]),
            gains,
        )
        return FilterResults(state, one_step[0], one_step[1], ahead[0], ahead[1], means, gains)


@dataclass(frozen=True)
class Whitener:
    """One series' filter, for others that follow the same calendar."""

    system: StateSpace
    gains: Array
    deviations: Array

    @classmethod
    def of(
        cls, system: StateSpace, variances: Array, robustness: Robustness, observations: Observations
    ) -> Self:
        """Through the horizon, as if those rows turned out as expected."""
        ahead = len(system.loadings) - len(observations.values)
        coming = system.run(
            variances,
            robustness,
            observations,
            np.array([len(observations.values) - 1]),
            np.arange(1, ahead + 1),
        )
        whole = Observations(
            *(np.append(values, np.zeros(ahead, values.dtype)) for values in vars(observations).values())
        )
        whole.values[-ahead:] = coming.ahead[0]
        found = system.run(variances, robustness, whole, keeps_gains=True)
        return cls(system, found.gains, np.sqrt(found.variance))

    def surprises(self, columns: Array) -> Array:
        """Each row's, given the rows before it, in standard deviations. Zero where there is no value."""
        return (self._replayed(columns.T, False) / self.deviations).T

    def series(self, surprises: Array) -> Array:
        return self._replayed((surprises * self.deviations)[None], True)[0]

    def _replayed(self, rows: Array, are_errors: bool) -> Array:
        return kalman.replayed(
            self.system.loadings, self.gains, self.system.fade, np.ascontiguousarray(rows), are_errors
        )
