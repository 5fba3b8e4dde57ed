"""The iteration of VMD, compiled. Importing this imports numba."""

import numpy as np

from forecast_cli.core.compiled import summing
from forecast_cli.core.snapshot import Array

MOST_ROUNDS, TOLERANCE = 500, 1e-7


@summing
def settled_bands(spectrum: Array, count: int, alpha: float) -> tuple[Array, Array]:
    """Return each mode's spectrum and centre frequency, from centres that start evenly spread.

    In turn, a mode takes what the others leave, filtered around its centre, which then moves to its mean.
    """
    size = len(spectrum)
    frequencies, centres = np.arange(size) / (2 * size), np.arange(count) / (2 * count)
    spectra, left = np.zeros((count, size)), spectrum.copy()
    for _ in range(MOST_ROUNDS):
        change = 0.0
        for index in range(count):
            mode, centre, power, moment = spectra[index], centres[index], 0.0, 0.0
            for place in range(size):
                old = mode[place]
                new = (left[place] + old) / (1 + alpha * (frequencies[place] - centre) ** 2)
                mode[place] = new
                left[place] -= new - old
                change += (new - old) ** 2
                power += new * new
                moment += new * new * frequencies[place]
            if power > 0:
                centres[index] = moment / power
        if change / (2 * size) <= TOLERANCE:
            break
    return spectra, centres
