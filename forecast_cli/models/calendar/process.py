"""A series as a sum of independent Gaussian effects, whose sizes are learned from the data.

Conditioning on the observed rows splits the series into its effects and extends each into the future.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack, solve_triangular

from forecast_cli.snapshot import Array

UNSEEN = 1e8
"""The noise variance of a row that says nothing."""
OUTLIER = 2.0
"""Standard deviations from its neighbours past which a row counts for less."""
FLOOR = 1e-6
"""The least noise variance, which keeps the covariance positive definite."""
ABOVE_CAP = 0.3
"""Standard deviations by which demand on a full day is taken to pass what was expected."""
LEARNING_ROUNDS = 6
WEIGHING_ROUNDS = 2


@dataclass(frozen=True)
class Effect:
    """Between rows i and j, the covariance is `columns[i] @ columns[j]` times `memory[|i - j|]`."""

    name: str
    prior: float
    columns: Array | None = None
    """None for an effect on every row."""
    memory: Array | None = None
    """None for an effect that never changes."""
    is_calendar: bool = False
    """Whether it counts as what the calendar does, when the fit is explained."""


def _by_lag(memory: Array, rows: int) -> Array:
    mirrored = np.concatenate([memory[rows - 1 : 0 : -1], memory[:rows]])
    return np.lib.stride_tricks.sliding_window_view(mirrored, rows)[::-1]


def _families(effects: list[Effect]) -> list[list[int]]:
    """Changing effects that share their columns, and so one product of them."""
    families: dict[int, list[int]] = {}
    for position, effect in enumerate(effects):
        if effect.memory is not None:
            families.setdefault(id(effect.columns), []).append(position)
    return list(families.values())


def covariance(effects: list[Effect], variances: Array, rows: int) -> Array:
    pairs = list(zip(effects, variances, strict=True))
    fixed = np.hstack(
        [e.columns[:rows] * np.sqrt(v) for e, v in pairs if e.memory is None and e.columns is not None]
    )
    total = fixed @ fixed.T
    for family in _families(effects):
        columns = effects[family[0]].columns
        part = _by_lag(np.sum([variances[k] * effects[k].memory for k in family], axis=0), rows)
        if columns is not None:
            product = columns[:rows] @ columns[:rows].T
            part = np.multiply(product, part, out=product)
        total += part
    return total


def cholesky(matrix: Array, noise: Array) -> Array:
    summed = matrix.copy()
    summed[np.diag_indices(len(noise))] += noise
    factor, failed = lapack.dpotrf(summed.T, lower=1, overwrite_a=1)
    if failed:
        raise np.linalg.LinAlgError("the covariance is not positive definite")
    return factor


def whiten(factor: Array, values: Array) -> Array:
    """Each row's surprise given the rows before it, in standard deviations."""
    return solve_triangular(factor, values, lower=True, check_finite=False)


@dataclass(frozen=True)
class Evidence:
    """What each row is taken to say."""

    values: Array
    noise: Array
    """Beyond what the effects explain: none for an ordinary row, more for an outlier."""


def reweigh(
    observed: Array, capped: np.ndarray, evidence: Evidence, weights: Array, precision: Array
) -> Evidence:
    """Judge each row against all the others. `weights` is K⁻¹y, and `precision` the diagonal of K⁻¹."""
    seen = ~np.isnan(observed)
    expected = evidence.values - weights / precision
    variance = np.maximum(1 / precision - evidence.noise, 1e-9)
    values = np.where(seen, observed, 0.0)
    # Demand on a day at capacity was at least the capacity.
    values = np.where(capped, np.maximum(values, expected + ABOVE_CAP * np.sqrt(variance)), values)
    excess = np.maximum(((values - expected) / OUTLIER) ** 2 - variance, 0)
    return Evidence(values, np.where(seen, excess + FLOOR, UNSEEN))


def first_evidence(observed: Array) -> Evidence:
    return Evidence(np.nan_to_num(observed), np.where(np.isnan(observed), UNSEEN, FLOOR))


@dataclass(frozen=True)
class Posterior:
    factor: Array
    """The Cholesky factor, through the horizon: row i is what each earlier surprise adds to row i."""
    values: Array
    surprises: Array
    """Through the origin."""

    def forecast(self) -> Array:
        rows = len(self.surprises)
        return self.factor[rows:, :rows] @ self.surprises

    def weights(self) -> Array:
        """K⁻¹y, from which each effect's share follows."""
        rows = len(self.surprises)
        return solve_triangular(self.factor[:rows, :rows], self.surprises, lower=True, trans=1)

    def one_step(self) -> Array:
        """Each row as the rows before it foretold it."""
        return self.values - np.diag(self.factor)[: len(self.values)] * self.surprises


def condition(
    effects: list[Effect], variances: Array, observed: Array, capped: np.ndarray, horizon: int
) -> Posterior:
    rows, evidence = len(observed), first_evidence(observed)
    matrix = covariance(effects, variances, rows + horizon)
    for _ in range(WEIGHING_ROUNDS):
        inverse = lapack.dtrtri(cholesky(matrix[:rows, :rows], evidence.noise), lower=1, overwrite_c=1)[0]
        weights = inverse.T @ (inverse @ evidence.values)
        evidence = reweigh(observed, capped, evidence, weights, np.einsum("ij,ij->j", inverse, inverse))
    factor = cholesky(matrix, np.append(evidence.noise, np.full(horizon, FLOOR)))
    return Posterior(factor, evidence.values, whiten(factor[:rows, :rows], evidence.values))


def applied(effect: Effect, weights: Array, rows: int) -> Array:
    """The effect's covariance, between `rows` rows and the weighted ones, times the weights."""
    count = len(weights)
    columns = np.ones((rows, 1)) if effect.columns is None else effect.columns[:rows]
    if effect.memory is None:
        return columns @ (columns[:count].T @ weights)
    size = 1 << (2 * rows).bit_length()
    circular = np.zeros(size)
    circular[:rows], circular[size - rows + 1 :] = effect.memory[:rows], effect.memory[rows - 1 : 0 : -1]
    spectrum = np.fft.rfft(columns[:count].T * weights, size) * np.fft.rfft(circular)
    return (np.fft.irfft(spectrum, size)[:, :rows].T * columns).sum(axis=1)


def _traces(effects: list[Effect], lower: Array) -> Array:
    """tr(K⁻¹ Kₑ) for each effect, from the lower triangle of K⁻¹."""
    rows, traces = len(lower), np.zeros(len(effects))
    diagonal = np.diag(lower)
    for position, effect in enumerate(effects):
        if effect.memory is None and effect.columns is not None:
            columns = effect.columns[:rows]
            traces[position] = 2 * np.vdot(lower @ columns, columns) - diagonal @ (columns**2).sum(axis=1)
    for family in _families(effects):
        shared = effects[family[0]].columns
        upper = lower.T if shared is None else lower.T * (shared[:rows] @ shared[:rows].T)
        # One more column to a row shears the diagonals into columns; what wraps around is zero.
        by_lag = upper.ravel()[:-1].reshape(rows - 1, rows + 1).sum(axis=0)[:rows]
        by_lag[0] = np.trace(upper) / 2
        for position in family:
            traces[position] = 2 * by_lag @ effects[position].memory[:rows]
    return traces


def learn_variances(effects: list[Effect], observed: Array, capped: np.ndarray, spread: float) -> Array:
    """The most probable variances, by Newton steps on the average information.

    `spread` is how far, in logs, the data is expected to move a variance from its prior.
    """
    rows, evidence = len(observed), first_evidence(observed)
    prior = np.log([effect.prior for effect in effects])
    logs = prior.copy()
    for step in range(LEARNING_ROUNDS):
        variances = np.exp(logs)
        factor = cholesky(covariance(effects, variances, rows), evidence.noise)
        whitened = whiten(factor, evidence.values)
        weights = solve_triangular(factor, whitened, lower=True, trans=1, check_finite=False)
        pulls = np.column_stack([applied(effect, weights, rows) for effect in effects]) * variances
        directions = whiten(factor, pulls)
        lower = lapack.dpotri(factor, lower=1, overwrite_c=1)[0]
        explained, expected = weights @ pulls, _traces(effects, lower) * variances
        slope = (explained - expected) / 2 - (logs - prior) / spread**2
        curvature = directions.T @ directions / 2 + np.diag(
            1 / spread**2 + np.maximum(expected - explained, 0) / 2
        )
        logs += np.clip(np.linalg.solve(curvature, slope), -1.5, 1.5)
        if step >= 1:
            evidence = reweigh(observed, capped, evidence, weights, np.diag(lower))
    return np.exp(logs)
