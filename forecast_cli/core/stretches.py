"""Stretches of consecutive True in a mask, such as gaps, closures and breaks."""

import numpy as np


def stretches(mask: np.ndarray) -> list[tuple[int, int]]:
    """The start and stop of each."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))


def stretch_lengths(mask: np.ndarray) -> np.ndarray:
    """For each row, the length of the stretch that it is in; 0 outside one."""
    stretch = np.cumsum(~mask)
    return np.bincount(stretch[mask], minlength=len(mask) + 1)[stretch] * mask
