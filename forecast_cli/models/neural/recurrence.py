"""The two loops of an Elman network that must run sample by sample. Importing this imports numba."""

import numpy as np

from forecast_cli.core.compiled import jit
from forecast_cli.core.snapshot import Array


@jit()
def carry_forward(drive: Array, feedback: Array) -> Array:
    """Return the hidden states, from each sample's weighted inputs. A sample of NaN leaves an empty context."""
    samples, units = drive.shape
    states = np.zeros((samples + 1, units))
    for sample in range(samples):
        if np.isnan(drive[sample, 0]):
            continue
        for unit in range(units):
            total = drive[sample, unit]
            for source in range(units):
                total += feedback[unit, source] * states[sample, source]
            states[sample + 1, unit] = np.tanh(total)
    return states[1:]


@jit()
def carry_back(direct: Array, slopes: Array, feedback: Array) -> Array:
    """Return the error's derivative by each sample's weighted inputs, by back-propagation through time."""
    samples, units = direct.shape
    blame = np.zeros((samples + 1, units))
    for sample in range(samples - 1, -1, -1):
        for unit in range(units):
            total = direct[sample, unit]
            for later in range(units):
                total += feedback[later, unit] * blame[sample + 1, later]
            blame[sample, unit] = total * slopes[sample, unit]
    return blame[:-1]
