"""The effects that never move, such as holidays, by Bayesian ridge regression."""

import numpy as np
from scipy.linalg import blas, lapack

from forecast_cli.core.snapshot import Array


class Ridge:
    """A weighted regression with a normal prior on each coefficient. Rows can be added between solutions."""

    def __init__(self, prior_means: Array, prior_variances: Array) -> None:
        self._precision = np.asfortranarray(np.diag(1 / prior_variances))
        self._moments = prior_means / prior_variances

    def add(self, columns: Array, targets: Array, weights: Array) -> None:
        """Add weighted rows to the regression, and update the Cholesky factor of the posterior precision."""
        weighted = columns * np.sqrt(weights)[:, None]
        if len(columns):
            self._precision = blas.dsyrk(1.0, weighted.T, 1.0, self._precision, lower=1, overwrite_c=1)
        self._moments = self._moments + np.nan_to_num(targets) * weights @ columns
        self._cholesky = lapack.dpotrf(self._precision, lower=1, clean=1)[0]

    def solved(self, moments: Array | None = None) -> Array:
        """Return the posterior mean of the coefficients, for the targets or else for other columns' moments."""
        return lapack.dpotrs(self._cholesky, self._moments if moments is None else moments, lower=1)[0]

    def variance_of(self, rows: Array) -> Array:
        """Return the posterior variance of the regression's value at each of these rows of columns."""
        return (lapack.dtrtrs(self._cholesky, rows.T, lower=1)[0] ** 2).sum(axis=0)

    def coefficient_variances(self) -> Array:
        """Return the posterior variance of each coefficient."""
        return (lapack.dtrtri(self._cholesky, lower=1)[0] ** 2).sum(axis=0)
