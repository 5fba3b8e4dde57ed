"""The Kalman filter, compiled. Importing this imports numba.

Each state fades at its own rate and has its own noise. The first three have fixed roles.
"""

import numpy as np

from forecast_cli.core.compiled import jit
from forecast_cli.core.snapshot import Array

GROWTH, SLOPE, JUMP = 0, 1, 2
"""The sum of the slopes so far; the slope; and the sum of the sudden changes of level."""
GROSS = 2.5
"""Times the limit of an outlier."""
LEAST_NOISE = 1e-6


@jit(error_model="numpy", fastmath={"reassoc", "contract"})
def filtered(
    loadings: Array,
    values: Array,
    noise: Array,
    capped: np.ndarray,
    ordinary: np.ndarray,
    disrupted: np.ndarray,
    level_shock: Array,
    fade: Array,
    steady: Array,
    volatile: Array,
    free: int,
    robustness: Array,
    mean: Array,
    covariance: Array,
    monitor: Array,
    is_origin: np.ndarray,
    steps: np.ndarray,
    decay: Array,
    added: Array,
    gains: Array,
) -> tuple[Array, Array, Array]:
    """Moves `mean`, `covariance` and `monitor` (the volatility, and the latest errors) through the rows.

    Gives (mean, variance) for each row, the same at each of `steps` from each origin, and the state's mean
    at each origin. Only the first `free` states learn from a disrupted row.
    Only the lower triangle of `covariance` is kept.
    """
    outlier, harshness, reaction, reversion, most, run_memory, run_limit, jump_size = robustness
    rows, states = len(values), len(mean)
    one_step = np.zeros((2, rows))
    ahead = np.zeros((2, is_origin.sum(), len(steps)))
    means = np.zeros((is_origin.sum(), states))
    link, weights, active = np.zeros(states), np.zeros(states), np.zeros(states, np.int64)
    told_free, origin = np.zeros(states), 0
    for row in range(rows):
        covariance[JUMP, JUMP] += level_shock[row]
        expected, variance = 0.0, noise[row] * monitor[0] + LEAST_NOISE
        for j in range(states):
            link[j] = 0.0
        for i in range(states):
            loading = loadings[row, i]
            if loading != 0:
                expected += loading * mean[i]
                own = covariance[i]
                for j in range(i):
                    link[j] += loading * own[j]
                for j in range(i, states):
                    link[j] += loading * covariance[j, i]
        for i in range(states):
            variance += loadings[row, i] * link[i]
        error, precision = values[row] - expected, 0.0
        one_step[0, row], one_step[1, row] = expected, variance

        # Demand on a full day is only known to have reached the cap.
        if not np.isnan(error) and not (capped[row] and error < 0):
            surprise = error / np.sqrt(variance)
            if ordinary[row]:
                monitor[1] += (min(max(surprise, -4.0), 4.0) - monitor[1]) / run_memory
                agreed, monitor[2] = max(error * monitor[2], 0.0), error
                if abs(monitor[1]) > run_limit and monitor[1] * surprise > 0:
                    # Outliers that keep to one side are no outliers: the level has jumped, by what two in a row show.
                    jump = jump_size * (abs(monitor[1]) - run_limit) * min(agreed**2 / error**2, error**2)
                    covariance[JUMP, JUMP] += jump
                    link[JUMP] += jump
                    variance += jump
            excess = error**2 / variance / outlier**2
            # Far enough out, a row says less the further it is: a strike, or a slip of the keyboard.
            precision = 1 / (variance * max(excess, 1.0) ** harshness * max(excess / GROSS**2, 1.0))
            monitor[0] = max(monitor[0] * (1 + reaction * (min(surprise**2, most) - 1)), 1e-3) ** reversion

        learners = free if disrupted[row] else states
        for j in range(free):
            told_free[j] = link[j]
        for i in range(states):
            gain = link[i] * precision
            if len(gains):
                gains[row, i] = gain if i < learners else 0.0
            if i < learners and precision > 0:
                mean[i] += gain * error
            mean[i] *= fade[i]
            own, kept, told = covariance[i], fade[i], link if i < learners else told_free
            for j in range(i + 1):
                own[j] = (own[j] - gain * told[j]) * (kept * fade[j])
        mean[GROWTH] += mean[SLOPE]
        covariance[GROWTH, GROWTH] += 2 * covariance[SLOPE, GROWTH] + covariance[SLOPE, SLOPE]
        for j in range(SLOPE, states):
            covariance[j, GROWTH] += covariance[j, SLOPE]
        for j in range(states):
            covariance[j, j] += steady[j] + volatile[j] * monitor[0]

        if is_origin[row]:
            for i in range(states):
                means[origin, i] = mean[i]
            for at in range(len(steps)):
                target = row + steps[at]
                if target >= len(loadings):
                    break
                count, expected, variance = 0, 0.0, noise[target] * monitor[0] + LEAST_NOISE
                for i in range(states):
                    loading = loadings[target, i]
                    # The slope has no loading of its own: it acts through the growth.
                    weight = (1.0 if i == SLOPE else loading) * decay[at, i]
                    if weight != 0:
                        active[count], weights[count] = i, weight
                        count += 1
                        expected += weight * mean[i]
                        variance += loading**2 * (added[0, at, i] + added[1, at, i] * monitor[0])
                for a in range(count):
                    own = covariance[active[a]]
                    variance += weights[a] ** 2 * own[active[a]]
                    for b in range(a):
                        variance += 2 * weights[a] * weights[b] * own[active[b]]
                ahead[0, origin, at], ahead[1, origin, at] = expected, variance
            origin += 1
    return one_step, ahead, means


@jit(error_model="numpy", fastmath={"reassoc", "contract"})
def replayed(loadings: Array, gains: Array, fade: Array, columns: Array, are_errors: bool) -> Array:
    """Other series through the same filter: their one-step errors or, given those, the series themselves."""
    found = np.zeros_like(columns)
    for column in range(len(columns)):
        mean = np.zeros(len(fade))
        for row in range(columns.shape[1]):
            expected = 0.0
            for i in range(len(fade)):
                expected += loadings[row, i] * mean[i]
            given = columns[column, row]
            error = 0.0 if np.isnan(given) else given if are_errors else given - expected
            found[column, row] = expected + error if are_errors else error
            for i in range(len(fade)):
                mean[i] = (mean[i] + gains[row, i] * error) * fade[i]
            mean[GROWTH] += mean[SLOPE]
    return found
