"""The two steps of scoring many small ELMs at once that NumPy is slow at, compiled."""

import numpy as np

from forecast_cli.core.compiled import compiled
from forecast_cli.core.snapshot import Array

PADE = np.array([30240, 15120, 3360, 420, 30, 1]) / 2**15  # Near 1, so that its 16th power fits in 32 bits.


@compiled
def sigmoid_in_place(values: Array) -> None:
    """Overwrite each value with its logistic sigmoid.

    It is accurate to rounding, and made of arithmetic alone, which is vectorised where `exp` is not. exp(z) is (up
    / down) ** 16, where up / down is the fifth Padé approximant of exp(z / 16).
    """
    pade, limit, part = PADE.astype(values.dtype), values.dtype.type(40), values.dtype.type(1 / 16)
    for place in range(len(values)):
        x = min(max(values[place], -limit), limit) * part
        square = x * x
        even = pade[0] + square * (pade[2] + square * pade[4])
        odd = x * (pade[1] + square * (pade[3] + square * pade[5]))
        up, down = even + odd, even - odd
        for _ in range(4):
            up, down = up * up, down * down
        values[place] = up / (up + down)


@compiled
def solve(gram: Array, moments: Array, ridge: float) -> None:
    """Overwrite `moments` (output, unit, regression) with the weights, and `gram` with its factor.

    LAPACK spends most of a 20 by 20 Cholesky solve on overhead. Here the last axis runs over the ridge
    regressions, so every innermost loop does the same step for all of them and is vectorised.
    """
    size, batch = gram.shape[1:]
    rest = np.empty(batch, gram.dtype)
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
