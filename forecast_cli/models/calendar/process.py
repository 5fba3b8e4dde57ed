"""Learning how large each effect is, and conditioning on the observed rows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from forecast_cli.core.snapshot import Array
from forecast_cli.models.calendar.covariance import (
    Effect,
    cholesky,
    covariance,
    inverse,
    traces,
    weights_of,
    whiten,
)

UNSEEN = 1e8
"""The noise variance of a row that says nothing."""
FLOOR = 1e-6
"""The least noise variance, which keeps the covariance positive definite."""
OUTLIER = 2.0
"""Standard deviations from its neighbours past which a row counts for less."""
ABOVE_CAP = 0.3
"""Standard deviations by which demand on a full day is taken to pass what was expected."""
JUMP = 3.0
"""Standard deviations by which each row after a jump must miss its forecast."""
PERSISTENCE = 4
"""A jump fades over this many times its age."""
MOST_JUMPS = 6
LEARNING_ROUNDS = 5
WEIGHING_ROUNDS = 2


@dataclass(frozen=True)
class Evidence:
    """What each row is taken to say."""

    observed: Array
    capped: np.ndarray
    values: Array
    noise: Array
    """Beyond what the effects explain: none for an ordinary row, more for an outlier."""

    @classmethod
    def of(cls, observed: Array, capped: np.ndarray) -> Self:
        return cls(observed, capped, np.nan_to_num(observed), np.where(np.isnan(observed), UNSEEN, FLOOR))

    def reweighed(self, weights: Array, precision: Array) -> Self:
        """Judge each row against all the others. `precision` is the diagonal of K⁻¹."""
        expected = self.values - weights / precision
        variance = np.maximum(1 / precision - self.noise, 1e-9)
        values = np.nan_to_num(self.observed)
        values = np.where(self.capped, np.maximum(values, expected + ABOVE_CAP * np.sqrt(variance)), values)
        excess = np.maximum(((values - expected) / OUTLIER) ** 2 - variance, 0)
        return replace(self, values=values, noise=np.where(np.isnan(self.observed), UNSEEN, excess + FLOOR))


@dataclass(frozen=True)
class Posterior:
    factor: Array
    """Cholesky's, through the horizon: row i holds what each surprise up to i adds to that row."""
    surprises: Array
    """Through the origin."""

    def head(self, rows: int) -> "Posterior":
        return Posterior(np.asfortranarray(self.factor[:rows, :rows]), self.surprises[:rows])

    def ahead(self, origin: int, horizon: int) -> Array:
        """The rows after `origin`, as the rows up to it foretell them."""
        known = origin + 1
        return self.factor[known : known + horizon, :known] @ self.surprises[:known]

    def one_step(self) -> Array:
        rows = len(self.surprises)
        return np.tril(self.factor[:rows, :rows], -1) @ self.surprises


NOTHING = Posterior(np.zeros((0, 0)), np.zeros(0))


def condition(
    effects: list[Effect],
    observed: Array,
    capped: np.ndarray,
    horizon: int,
    settled: Posterior,
    patience: int,
) -> Posterior:
    """Only the rows after the `settled` ones are weighed, which spares most of the work.

    `patience` outliers in a row, all on one side, are no outliers: the level has jumped.
    """
    start, rows = len(settled.surprises), len(observed)
    below = covariance(effects, rows + horizon, start)
    link = whiten(settled.factor, below[:, :start].T).T
    matrix, new = below[:, start:] - link @ link.T, rows - start
    unexplained = Evidence.of(observed[start:] - link[:new] @ settled.surprises, capped[start:])
    searched = 0
    for _ in range(MOST_JUMPS + 1):
        evidence = _weighed(matrix[:new, :new], unexplained)
        corner = cholesky(matrix, np.append(evidence.noise, np.full(horizon, FLOOR)))
        surprises = whiten(corner[:new, :new], evidence.values)
        jump = _first_jump(evidence, np.diag(corner)[:new], surprises, patience, searched)
        if jump is None:
            break
        row, size = jump
        # The longer a new level has held, the longer it is expected to.
        past_origin = np.maximum(np.arange(row, new + horizon) - new + 1, 0)
        path = size * np.exp(-past_origin / (PERSISTENCE * (new - row)))
        matrix[row:, row:] += np.outer(path, path)
        searched = row + 1

    factor = np.zeros((rows + horizon, rows + horizon), order="F")
    factor[:start, :start], factor[start:, :start], factor[start:, start:] = settled.factor, link, corner
    return Posterior(factor, np.append(settled.surprises, surprises))


def _weighed(matrix: Array, evidence: Evidence) -> Evidence:
    for _ in range(WEIGHING_ROUNDS):
        factor = cholesky(matrix, evidence.noise)
        weights = weights_of(factor, whiten(factor, evidence.values))
        evidence = evidence.reweighed(weights, np.diag(inverse(factor)))
    return evidence


def _first_jump(
    evidence: Evidence, deviations: Array, surprises: Array, patience: int, searched: int
) -> tuple[int, float] | None:
    """Its row, from `searched` on, and its size."""
    rows = searched + np.flatnonzero(~np.isnan(evidence.observed[searched:]))
    if len(rows) < patience:
        return None
    errors = (deviations * surprises)[rows]
    usual = np.sqrt(np.maximum(deviations**2 - evidence.noise, FLOOR))[rows]
    sides = np.sign(errors) * (np.abs(errors) > JUMP * usual)
    runs = np.flatnonzero(np.abs(np.convolve(sides, np.ones(patience), "valid")) == patience)
    return (int(rows[runs[0]]), float(np.median(errors[runs[0] :][:patience]))) if len(runs) else None


def learn(
    effects: list[Effect], observed: Array, capped: np.ndarray, spread: float
) -> tuple[list[Effect], Posterior]:
    """The most probable variances, by Newton steps on the average information.

    The effects come with their priors. `spread` is how far, in logs, the data is expected to move them.
    """
    rows, evidence = len(observed), Evidence.of(observed, capped)
    priors, moved = effects, np.zeros(len(effects))
    for step in range(LEARNING_ROUNDS):
        factor = cholesky(covariance(effects, rows), evidence.noise)
        weights = weights_of(factor, whiten(factor, evidence.values))
        parts = np.column_stack([effect.applied(weights, rows) for effect in effects])
        directions, lower = whiten(factor, parts), inverse(factor)
        surplus = weights @ parts - traces(effects, lower)
        slope = surplus / 2 - moved / spread**2
        curvature = directions.T @ directions / 2 + np.diag(1 / spread**2 + np.maximum(-surplus, 0) / 2)
        moved += np.clip(np.linalg.solve(curvature, slope), -1.5, 1.5)
        effects = [
            replace(prior, variance=prior.variance * np.exp(by))
            for prior, by in zip(priors, moved, strict=True)
        ]
        if step:  # Under the bare priors, half the rows could pass for outliers.
            evidence = evidence.reweighed(weights, np.diag(lower))
    factor = cholesky(covariance(effects, rows), evidence.noise)
    return effects, Posterior(factor, whiten(factor, evidence.values))
