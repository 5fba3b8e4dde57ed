"""Decompositions that are kept for other origins, repeats and models, keyed by all that they depend on."""

import hashlib
from collections.abc import Callable, Hashable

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
    """Return a hash of the values, for a memo's key."""
    return hashlib.blake2b(values.tobytes(), digest_size=16).digest()


def identity(decomposition: Decomposition) -> str:
    """Return its type and its own options as text. The shared options do not change a split."""
    return decomposition.model_dump_json(exclude=set(Decomposition.model_fields) - {"type"})


def whole(decomposition: Decomposition, values: Array, count: int, seed: int) -> Array:
    """Return the result of `decomposition.split`, which is read-only because it is kept."""
    memo = _small if count * len(values) <= SMALL else _large
    key = (identity(decomposition), count, seed, _digest(values))
    parts = memo.get(key, lambda: decomposition.split(values, count, seed))
    parts.flags.writeable = False
    return parts


def tail(key: Hashable, span: Array, split: Callable[[Array], Array]) -> Array:
    """Return the end of one span's components as (component, 1, TAIL), NaN before its start. `key` names `split`."""

    def compute() -> Array:
        """Return the last TAIL values of each component, from a new decomposition of the span."""
        parts = split(span)
        ends = np.full((len(parts), 1, TAIL), np.nan)
        ends[:, 0, -len(span) :] = parts[:, -TAIL:]
        return ends

    return _tails.get((key, _digest(span)), compute)
