"""The bounds that a series shows by itself: zero, and a capacity that it keeps hitting."""

import numpy as np

from forecast_cli.core.snapshot import Array, Snapshot

CAP_HITS = 3
CAP_MEMORY = 1100
CAP_TOLERANCE = 0.002


def floor(snapshot: Snapshot) -> float:
    """Return zero for a series that has never been negative, and so is a count, and else minus infinity."""
    return 0.0 if snapshot.target.min() >= 0 else -np.inf


def capacity(values: Array) -> float:
    """Return the ceiling that the series keeps hitting exactly, or infinity. One that has been passed is none."""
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
    """Return the `capacity` of the values through each origin."""
    seen = values[~np.isnan(values)]
    stops = np.cumsum(~np.isnan(values))[origins]
    spans = np.column_stack([(stops - CAP_MEMORY).clip(0), stops])
    tops = np.maximum.reduceat(np.append(seen, 0.0), spans.ravel())[::2]
    ordered, found = np.sort(seen), np.full(len(origins), np.inf)
    hits = np.searchsorted(ordered, tops, side="right") - np.searchsorted(ordered, tops)
    for at in np.flatnonzero(hits >= CAP_HITS):  # No rarer value can be one.
        found[at] = capacity(values[: origins[at] + 1])
    return found


def at_capacity(values: Array) -> np.ndarray:
    """Return the rows that hit a ceiling, be it today's or one that has since been lifted."""
    record = np.fmax.accumulate(values)
    at_record = values == record
    tops, hits = np.unique(values[at_record], return_counts=True)
    ceilings = [top for top in tops[hits >= CAP_HITS] if capacity(values[record <= top]) == top]
    return (at_record & np.isin(values, ceilings)) | (values >= capacity(values))
