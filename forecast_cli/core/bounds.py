"""What a flow cannot pass: zero, its capacity, and its closures."""

import numpy as np
import pandas as pd

from forecast_cli.core.closures import Closures
from forecast_cli.core.snapshot import Array, Snapshot

CAP_HITS = 3
CAP_MEMORY = 1100
CAP_TOLERANCE = 0.002


def floor(snapshot: Snapshot) -> float:
    """A series that has never been negative is a count."""
    return 0.0 if snapshot.target.min() >= 0 else -np.inf


def ceiling(snapshot: Snapshot) -> Array:
    """For each step: the capacity or, on a listed closure, the most that one has had."""
    closed, rows = Closures(snapshot).listed, len(snapshot)
    when_closed = np.nanmax(snapshot.actual[closed[:rows]], initial=0.0)
    return np.where(closed[rows:], when_closed, capacity(snapshot.actual))


def capacity(values: Array) -> float:
    """The ceiling that the series keeps hitting exactly, or infinity. One that has been passed is none."""
    seen = values[~np.isnan(values)][-CAP_MEMORY:]
    top = seen.max()
    hits = (seen == top).sum()
    just_below = ((seen < top) & (seen >= top * (1 - CAP_TOLERANCE))).sum()
    # In coarse counts every value repeats, the highest included.
    usual_repeats = (len(seen) - hits) / max(len(np.unique(seen)) - 1, 1)
    # One run of equal values may be a total that was spread over its periods.
    came_back = np.diff(np.flatnonzero(seen == top)).max(initial=0) > 1
    is_ceiling = top > 0 and came_back and hits >= CAP_HITS * usual_repeats and hits > just_below
    return float(top) if is_ceiling else np.inf


def capacities(values: Array, origins: np.ndarray) -> Array:
    """The `capacity` of the values through each origin."""
    seen = values[~np.isnan(values)]
    tops = pd.Series(seen).rolling(CAP_MEMORY, min_periods=1).max().to_numpy()
    tops = tops[np.cumsum(~np.isnan(values))[origins] - 1]
    distinct, counts = np.unique(seen, return_counts=True)
    found = np.full(len(origins), np.inf)
    for at in np.flatnonzero(np.isin(tops, distinct[counts >= CAP_HITS])):  # No rarer value can be one.
        found[at] = capacity(values[: origins[at] + 1])
    return found


def at_capacity(values: Array) -> np.ndarray:
    """The rows that hit a ceiling, be it today's or one that has since been lifted."""
    record = np.fmax.accumulate(values)
    at_record = values == record
    tops, hits = np.unique(values[at_record], return_counts=True)
    ceilings = [top for top in tops[hits >= CAP_HITS] if capacity(values[record <= top]) == top]
    return (at_record & np.isin(values, ceilings)) | (values >= capacity(values))
