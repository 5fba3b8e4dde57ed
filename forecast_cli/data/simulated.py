"""Recognising the shipped simulated series by their values.

The mark survives a trip through Excel, and goes when the user's own numbers take their place.
"""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

FINGERPRINTS = Path(__file__).with_name("simulated.txt")


def fingerprint(values: ArrayLike) -> str:
    own = np.asarray(values, "<f8")
    return hashlib.sha256(own[~np.isnan(own)].round(4).tobytes()).hexdigest()[:16]


@cache
def _shipped() -> frozenset[str]:
    return frozenset(FINGERPRINTS.read_text(encoding="ascii").split())


def is_simulated(values: ArrayLike) -> bool:
    return fingerprint(values) in _shipped()
