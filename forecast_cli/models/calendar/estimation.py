"""Learning how large each effect is in one series."""

from dataclasses import replace

import numpy as np

from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import Array
from forecast_cli.models.calendar.effect import Effect
from forecast_cli.models.calendar.scale import seasonal_variance
from forecast_cli.models.calendar.state_space import Observations, Robustness, State, StateSpace

RECENT_ROWS = 1100
"""Today's noise is judged on at most this many."""
TAILS = 6
"""The degrees of freedom of the t distribution that errors are scored by."""
NUDGE, ROUNDS = 0.1, 2
TURNS, OVER_RELAXATION = 2, 1.4
"""Of backfitting. Its plain steps fall short, and each costs a run of the whole filter."""


def priors_of(effects: list[Effect], values: Array, frequency: Frequency) -> Array:
    """Where the season towers over the noise, so will holidays; unwarned, the filter would call both outliers."""
    swing = max(
        seasonal_variance(values[-RECENT_ROWS:], frequency.season) / (2 if frequency.by_day else 1 / 0.2), 1.0
    )
    powers = {"weekday": 1, "holiday": 1, "event": 1} if frequency.by_day else {"season": 1}
    return np.array(
        [
            effect.variance
            * swing ** (powers.get(effect.group, 0.3) * (effect.is_slow and effect.span == np.inf))
            for effect in effects
        ]
    )


def fit_by_scoring(
    system: StateSpace,
    priors: Array,
    robustness: Robustness,
    observations: Observations,
    spread: float,
    start: Array | None = None,
) -> Array:
    """The most probable variances, by Fisher scoring. `spread` is how far, in logs, the data may move the priors."""
    seen = ~np.isnan(observations.values) & ~observations.capped

    def forecasts(moved: Array) -> tuple[Array, Array]:
        found = system.run(priors * np.exp(moved), robustness, observations)
        return found.expected[seen], np.log(found.variance[seen])

    moved, tails = np.log((priors if start is None else start) / priors), TAILS
    for _round in range(ROUNDS):
        mean, log_variance = forecasts(moved)
        nudged = np.array([forecasts(moved + NUDGE * one) for one in np.eye(len(moved))])
        by_mean = (nudged[:, 0] - mean) / NUDGE * np.exp(-log_variance / 2)
        by_variance = (nudged[:, 1] - log_variance) / NUDGE
        surprise = (observations.values[seen] - mean) * np.exp(-log_variance / 2)
        pull = (tails + 1) / (tails - 2 + surprise**2) * surprise
        slope = by_mean @ pull + by_variance @ (pull * surprise - 1) / 2 - moved / spread**2
        curvature = by_mean @ by_mean.T + by_variance @ by_variance.T / 2.5 + np.eye(len(moved)) / spread**2
        moved += np.clip(np.linalg.solve(curvature, slope), -1.5, 1.5)
    return priors * np.exp(moved)


def fit_by_backfitting(
    effects: list[Effect],
    system: StateSpace,
    priors: Array,
    robustness: Robustness,
    observations: Observations,
) -> tuple[Array, Array]:
    """For days, whose slow effects have hundreds of states: those and the quick ones are learnt by turns.

    Also gives each row less the weekdays, holidays and known columns.
    """
    calm, rows = observations.without_disruptions(), len(observations.values)
    first = int(np.flatnonzero(~np.isnan(calm.values))[-RECENT_ROWS:][0])
    is_slow = np.array([effect.is_slow for effect in effects])
    quick = StateSpace.of(
        [effect.from_row(first) for effect in effects if not effect.is_slow],
        len(system.loadings) - first,
        robustness,
    )
    variances = priors.copy()
    for _turn in range(TURNS):
        trial = system.run(variances, robustness, observations)
        slow_part = system.loadings[:rows, system.free :] @ trial.state.mean[system.free :]
        variances[is_slow] = _rescaled(system, variances, trial.state)[is_slow]
        rest = replace(calm, values=calm.values - slow_part)[first:]
        variances[~is_slow] = fit_by_scoring(
            quick, priors[~is_slow], robustness, rest, 1.4, variances[~is_slow]
        )
    is_explained = np.array(
        [effect.is_lasting and effect.group not in ("level", "season") for effect in effects] + [False]
    )
    return variances, calm.values - system.loadings[:rows] @ (trial.state.mean * is_explained[system.owner])


def _rescaled(system: StateSpace, variances: Array, state: State) -> Array:
    """Each effect's variance, from how large its coefficients turned out (MacKay's update)."""
    own = np.append(variances, 1.0)[system.owner]
    size, learnt = (
        np.bincount(system.owner, values, len(variances) + 1)[:-1]
        for values in (
            (state.mean - system.means) ** 2 / own,
            np.maximum(1 - np.diag(state.covariance) / own, 0),
        )
    )
    return variances * ((size + 1) / (learnt + 1)) ** OVER_RELAXATION
