"""An ARIMA's orders, its quick estimate by conditional least squares, and the search for the best."""

from dataclasses import dataclass
from itertools import islice, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from forecast_cli.core.snapshot import Array
from forecast_cli.models.statistical.diagnostics import aicc

LARGEST_PARTIAL = 0.999
"""Partial autocorrelations stay inside this, so every estimate is stationary and invertible."""

Sizes = tuple[int, int, int, int]


@dataclass(frozen=True)
class Form:
    order: tuple[int, int, int]
    seasonal: tuple[int, int, int]
    season: int

    @property
    def sizes(self) -> Sizes:
        """Return the sizes of the AR, MA, seasonal AR and seasonal MA parts, in statsmodels' order."""
        return self.order[0], self.order[2], self.seasonal[0], self.seasonal[2]

    @property
    def differences(self) -> list[int]:
        """Return the lag of each difference, the seasonal ones first."""
        return [self.season] * self.seasonal[1] + [1] * self.order[1]

    @property
    def differenced_rows(self) -> int:
        """Return how many rows differencing takes from the start of a series."""
        return sum(self.differences)

    @property
    def ar_rows(self) -> int:
        """Return how many rows back the AR parts reach."""
        return self.order[0] + self.seasonal[0] * self.season

    @property
    def states(self) -> int:
        """Return the number of states in the state-space form, without the differences."""
        return max(self.ar_rows, self.order[2] + self.seasonal[2] * self.season + 1)

    def with_sizes(self, p: int, q: int, seasonal_p: int, seasonal_q: int) -> "Form":
        """Return the form with these AR and MA orders, and the same differences."""
        return Form((p, self.order[1], q), (seasonal_p, self.seasonal[1], seasonal_q), self.season)

    def difference(self, values: Array) -> Array:
        """Return the values after the seasonal and the ordinary differences."""
        for lag in self.differences:
            values = values[lag:] - values[:-lag]
        return values

    def parts(self, free: Array) -> list[Array]:
        """Return the AR, MA, seasonal AR and seasonal MA coefficients, from unconstrained parameters."""
        partials = iter((LARGEST_PARTIAL * np.tanh(free)).tolist())
        parts = []
        for size, sign in zip(self.sizes, (1, -1, 1, -1), strict=True):
            part: list[float] = []
            for last in islice(partials, size):  # The Durbin-Levinson recursion.
                part = [value - last * mirror for value, mirror in zip(part, part[::-1], strict=True)] + [
                    last
                ]
            parts.append(sign * np.array(part))
        return parts

    def is_nearly_exact(self, free: Array) -> bool:
        """Return whether the AR parts leave so little unexplained that a stationary start is ill-conditioned.

        Smooth components of a decomposition are like that.
        """
        partials = LARGEST_PARTIAL * np.tanh(free[np.repeat([True, False, True, False], self.sizes)])
        return bool(np.prod(1 - partials**2) < 1e-4)

    def innovations(self, free: Array, differenced: Array) -> Array:
        """Return each column's one-step errors, taken as zero in the rows that the AR part needs to start."""
        from scipy.signal import lfilter

        ar, ma = self.polynomials(free)
        moving = lfilter(ar, [1.0, 0.0], differenced, axis=0)
        moving[: self.ar_rows] = 0
        return lfilter([1.0, 0.0], ma, moving, axis=0)

    def polynomials(self, free: Array) -> tuple[Array, Array]:
        """Return the AR and MA lag polynomials, each multiplied by its seasonal part."""
        ar, ma, seasonal_ar, seasonal_ma = self.parts(free)
        return self._polynomial(-ar, -seasonal_ar), self._polynomial(ma, seasonal_ma)

    def _polynomial(self, plain: Array, seasonal: Array) -> Array:
        """Return the product of an ordinary and a seasonal lag polynomial, given their coefficients after the 1."""
        spread = np.zeros(len(seasonal) * self.season + 1)
        spread[0], spread[self.season :: self.season] = 1, seasonal
        return np.convolve(np.concatenate([[1.0], plain]), spread)


class Estimate(NamedTuple):
    form: Form
    free: Array
    effects: Array
    """Of the regressors."""
    aicc: float


def least_squares(form: Form, table: Array, scored: NDArray[np.bool_]) -> Estimate:
    """Return the conditional least-squares estimate of the form, with its regression coefficients and AICc.

    `table` is the differenced target, then its regressors. Only errors in `scored` rows count.
    """
    from scipy import optimize

    def regression(free: Array) -> tuple[Array, np.ndarray]:
        """Return the innovations and the regression coefficients that go with these ARMA parameters."""
        filtered = form.innovations(free, table)[scored]
        wanted, columns = filtered[:, 0], filtered[:, 1:]
        if not columns.size:
            return wanted, np.zeros(columns.shape[1])
        gram = columns.T @ columns
        ridge = 1e-9 * np.diag(np.diag(gram) + 1e-6)  # Columns that repeat each other share their effect.
        effects = np.linalg.solve(gram + ridge, columns.T @ wanted)
        return wanted - columns @ effects, effects

    free = np.zeros(sum(form.sizes))
    if 0 < len(free) <= scored.sum():
        found = optimize.leastsq(lambda free: regression(free)[0], free, ftol=1e-6, full_output=True)
        # Where tanh is flat, maximum likelihood could not move on from this start.
        free = np.clip(found[0], -4, 4)
    errors, effects = regression(free)
    return Estimate(
        form, free, effects, aicc(float(np.mean(errors**2)), len(errors), len(free) + len(effects) + 1)
    )


def stepwise(start: Form, low: Sizes, high: Sizes, series: Array, scored: NDArray[np.bool_]) -> Form:
    """Return the form that the stepwise search of Hyndman and Khandakar (2008) finds between `low` and `high`.

    It moves to the best neighbour by AICc until none is better.
    """
    tried: dict[Sizes, Estimate] = {}
    moves = [move for move in product((-1, 0, 1), repeat=4) if not any(move[:2]) or not any(move[2:])]
    candidates = np.array([(0, 0, 0, 0), (1, 0, 1, 0), (0, 1, 0, 1), (2, 2, 1, 1)])
    best = None
    while True:
        for sizes in map(tuple, np.clip(candidates, low, high).tolist()):
            if sizes not in tried:
                tried[sizes] = least_squares(start.with_sizes(*sizes), series[:, None], scored)
        found = min(tried, key=lambda sizes: (tried[sizes].aicc, sum(sizes)))
        if found == best:
            return tried[found].form
        best, candidates = found, np.array(moves) + found
