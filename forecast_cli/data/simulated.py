"""Recognising the shipped simulated series by their values.

The mark survives a trip through Excel, and goes when the user's own numbers take their place.
"""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from forecast_cli.data.arrays import without_gaps

FINGERPRINTS = Path(__file__).with_name("simulated.txt")


def fingerprint(values: ArrayLike) -> str:
    """Return a short hash of a series' values, gaps apart."""
    own = np.asarray(values, "<f8")
    return hashlib.sha256(without_gaps(own).round(4).tobytes()).hexdigest()[:16]


@cache
def _shipped() -> frozenset[str]:
    """Return the fingerprints of the simulated series that ship with the package."""
    return frozenset(FINGERPRINTS.read_text(encoding="ascii").split())


def is_simulated(values: ArrayLike) -> bool:
    """Return whether these values are those of a shipped simulated series."""
    return fingerprint(values) in _shipped()
