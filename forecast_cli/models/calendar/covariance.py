"""A series as a sum of independent Gaussian effects, and the linear algebra on their covariance."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack, solve_triangular

from forecast_cli.core.snapshot import Array


@dataclass(frozen=True)
class Effect:
    """Between rows i and j, the covariance is `variance * columns[i] @ columns[j] * memory[|i - j|]`."""

    name: str
    variance: float
    columns: Array | None = None
    """None for an effect on every row."""
    memory: Array | None = None
    """None for an effect that never changes."""
    is_calendar: bool = False
    """Whether it counts as what the calendar does, when the fit is explained."""

    def applied(self, weights: Array, rows: int) -> Array:
        """Its covariance, between `rows` rows and the weighted ones, times the weights."""
        count = len(weights)
        columns = np.ones((rows, 1)) if self.columns is None else self.columns[:rows]
        if self.memory is None:
            return self.variance * columns @ (columns[:count].T @ weights)
        size = 1 << (2 * rows).bit_length()
        circular = np.zeros(size)
        circular[:rows], circular[size - rows + 1 :] = self.memory[:rows], self.memory[rows - 1 : 0 : -1]
        spectrum = np.fft.rfft(columns[:count].T * weights, size) * np.fft.rfft(circular)
        return self.variance * (np.fft.irfft(spectrum, size)[:, :rows].T * columns).sum(axis=1)


def _families(effects: list[Effect]) -> list[tuple[Array | None, dict[int, Array]]]:
    """Changing effects that share their columns, and so one product of them: each one's scaled memory."""
    families: dict[int, tuple[Array | None, dict[int, Array]]] = {}
    for position, effect in enumerate(effects):
        if effect.memory is not None:
            _, members = families.setdefault(id(effect.columns), (effect.columns, {}))
            members[position] = effect.variance * effect.memory
    return list(families.values())


def _lasting(effects: list[Effect], rows: int) -> dict[int, Array]:
    return {
        position: effect.columns[:rows] * np.sqrt(effect.variance)
        for position, effect in enumerate(effects)
        if effect.memory is None and effect.columns is not None
    }


def covariance(effects: list[Effect], rows: int, start: int = 0) -> Array:
    """Between the rows from `start` on and all the rows."""
    lasting = np.hstack(list(_lasting(effects, rows).values()))
    total = lasting[start:] @ lasting.T
    for columns, members in _families(effects):
        memory = np.sum(list(members.values()), axis=0)
        mirrored = np.concatenate([memory[rows - 1 : 0 : -1], memory[:rows]])
        by_lag = np.lib.stride_tricks.sliding_window_view(mirrored, rows)[::-1]
        if columns is None:
            total += by_lag[start:]
        else:
            touched = np.flatnonzero(columns[:rows].any(axis=1))
            later = touched[touched >= start]
            if len(touched) < rows:
                part = columns[later] @ columns[touched].T * by_lag[np.ix_(later, touched)]
                total[np.ix_(later - start, touched)] += part
            else:
                total += columns[start:rows] @ columns[:rows].T * by_lag[start:]
    return total


def traces(effects: list[Effect], lower: Array) -> Array:
    """tr(K⁻¹ Kₑ) for each effect, from the lower triangle of K⁻¹."""
    rows, found, diagonal = len(lower), np.zeros(len(effects)), np.diag(lower)
    lasting = _lasting(effects, rows)
    joined = np.hstack(list(lasting.values()))
    by_column = 2 * (lower @ joined * joined).sum(axis=0) - diagonal @ joined**2
    owners = np.repeat(list(lasting), [columns.shape[1] for columns in lasting.values()])
    np.add.at(found, owners, by_column)
    for columns, members in _families(effects):
        upper = lower.T if columns is None else lower.T * (columns[:rows] @ columns[:rows].T)
        # One more column to a row shears the diagonals into columns; what wraps around is zero.
        by_lag = upper.ravel()[:-1].reshape(rows - 1, rows + 1).sum(axis=0)[:rows]
        by_lag[0] = np.trace(upper) / 2
        for position, memory in members.items():
            found[position] = 2 * by_lag @ memory[:rows]
    return found


def cholesky(matrix: Array, noise: Array) -> Array:
    summed = matrix.copy()
    summed[np.diag_indices(len(noise))] += noise
    factor, failed = lapack.dpotrf(summed.T, lower=1, overwrite_a=1)
    if failed:
        raise np.linalg.LinAlgError("the covariance is not positive definite")
    return factor


def inverse(factor: Array) -> Array:
    """The lower triangle of K⁻¹."""
    return lapack.dpotri(factor, lower=1)[0]


def whiten(factor: Array, values: Array) -> Array:
    """Each row's surprise given the rows before it, in standard deviations."""
    return solve_triangular(factor, values, lower=True, check_finite=False)


def weights_of(factor: Array, surprises: Array) -> Array:
    """K⁻¹y, from which each effect's share of the series follows."""
    return solve_triangular(factor, surprises, lower=True, trans=1, check_finite=False)
