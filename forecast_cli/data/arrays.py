"""What every step of reading asks of an array of numbers or of instants."""

from typing import Any

import numpy as np


def has_fraction(values: Any) -> Any:
    """Return whether each number lies between two whole ones, as no count of people does. NaN does not."""
    return values % 1 > 0


def valued_rows(values: np.ndarray) -> np.ndarray:
    """Return the positions of the numbers that are not NaN."""
    return np.flatnonzero(~np.isnan(values))


def without_gaps(values: np.ndarray) -> np.ndarray:
    """Return the numbers without NaN, or the instants without NaT."""
    return values[~np.isnan(values)]


def day_of(instants: Any) -> Any:
    """Return the day of each instant."""
    return instants.astype("datetime64[D]")
