"""Stretches of consecutive True in a mask, such as gaps, closures and breaks."""

import numpy as np


def stretches(mask: np.ndarray) -> list[tuple[int, int]]:
    """Return the first row of each stretch, and the row just after it."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))


def stretch_lengths(mask: np.ndarray) -> np.ndarray:
    """Return, for each row, the length of the stretch that it is in, or 0 outside one."""
    stretch = np.cumsum(~mask)
    return np.bincount(stretch[mask], minlength=len(mask) + 1)[stretch] * mask


def lengths_as_known(mask: np.ndarray, fit_rows: int) -> np.ndarray:
    """Return `stretch_lengths` as a fit to the first rows saw them, and for each later row the length so far."""
    return np.append(stretch_lengths(mask[:fit_rows]), count_since(mask, ~mask)[fit_rows:])


def count_since(counted: np.ndarray, resets: np.ndarray) -> np.ndarray:
    """Return, for each row, how many of the `counted` rows there have been since the last of the `resets`."""
    counts = np.cumsum(counted)
    return counts - np.maximum.accumulate(counts * resets)
