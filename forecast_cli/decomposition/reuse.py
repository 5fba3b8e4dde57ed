"""Decompositions that are kept for other origins, repeats and models, keyed by all that they depend on."""

import hashlib
from dataclasses import dataclass

import numpy as np

from forecast_cli.core.memo import Memo
from forecast_cli.core.snapshot import Array
from forecast_cli.decomposition.base import Decomposition

TAIL = 32
"""The values that are kept from the end of each stepwise decomposition."""

SMALL = 32_768  # values, or 256 kB
_small, _large = Memo(400), Memo(4)  # At most 100 MB, and the newest few of any size.
_tails = Memo(32_768)  # About 2 kB each with the default 7 components.


def _digest(values: Array) -> bytes:
    return hashlib.blake2b(values.tobytes(), digest_size=16).digest()


def _method(decomposition: Decomposition) -> str:
    return decomposition.model_dump_json(exclude={"components", "regroup", "sampling", "window"})


def whole(decomposition: Decomposition, values: Array, count: int, seed: int) -> Array:
    """`decomposition.split`, read-only."""
    memo = _small if count * len(values) <= SMALL else _large
    key = (_method(decomposition), count, seed, _digest(values))
    parts = memo.get(key, lambda: decomposition.split(values, count, seed))
    parts.flags.writeable = False
    return parts


@dataclass(frozen=True, eq=False)
class Vintages:
    """How the end of each component looked at each period, from the values up to that period alone."""

    values: Array
    tails: Array
    """(component, period, TAIL), newest last; NaN before the start of the series."""


def stepwise(
    decomposition: Decomposition, values: Array, count: int, seed: int, earlier: Vintages | None = None
) -> Vintages:
    """A decomposition for every period, but for those whose whole past `earlier` has already met."""
    tails = np.empty((count, len(values), TAIL))
    shared = 0
    if earlier is not None:
        both = min(len(values), len(earlier.values))
        shared = int(np.flatnonzero(values[:both] != earlier.values[:both]).min(initial=both))
        tails[:, :shared] = earlier.tails[:, :shared]
    method = _method(decomposition)

    def tail_of(span: Array) -> Array:
        def compute() -> Array:
            tail = np.full((count, TAIL), np.nan)
            tail[:, -len(span) :] = decomposition.split(span, count, seed)[:, -TAIL:]
            return tail

        return _tails.get((method, count, seed, _digest(span)), compute)

    for end in range(shared + 1, len(values) + 1):
        tails[:, end - 1] = tail_of(values[max(0, end - decomposition.window) : end])
    return Vintages(values, tails)
