"""Many small ridge regressions at once, by a compiled Cholesky factorisation.

LAPACK spends most of a 20 by 20 solve on overhead. Here the last axis of each array runs over the
regressions, so every innermost loop does the same step for all of them and is vectorised.
"""

import numpy as np
from numba import njit

from forecast_cli.snapshot import Array

compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})


@compiled
def solve(gram: Array, moments: Array, ridge: float) -> None:
    """Overwrite `moments` (output, unit, regression) with the weights, and `gram` with its factor."""
    size, batch = gram.shape[1:]
    rest = np.empty(batch)
    for i in range(size):
        for j in range(i + 1):
            for b in range(batch):
                rest[b] = gram[i, j, b]
            for k in range(j):
                for b in range(batch):
                    rest[b] -= gram[i, k, b] * gram[j, k, b]
            if j < i:
                for b in range(batch):
                    gram[i, j, b] = rest[b] * gram[j, j, b]
            else:  # The diagonal is kept as its reciprocal. Only rounding can make `rest` negative.
                for b in range(batch):
                    gram[i, i, b] = 1 / np.sqrt(max(rest[b], 0.0) + ridge)

    for weights in moments:
        for i in range(size):
            for k in range(i):
                for b in range(batch):
                    weights[i, b] -= gram[i, k, b] * weights[k, b]
            for b in range(batch):
                weights[i, b] *= gram[i, i, b]
        for i in range(size - 1, -1, -1):
            for k in range(i + 1, size):
                for b in range(batch):
                    weights[i, b] -= gram[k, i, b] * weights[k, b]
            for b in range(batch):
                weights[i, b] *= gram[i, i, b]
