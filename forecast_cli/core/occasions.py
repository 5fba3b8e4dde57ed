"""Occasions that come back, such as a date, a holiday or an hour of the week, and their earlier times."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

NONE = -1
"""The label of a row that is on no occasion, and the row of a time that there has not been."""


def earlier_times(labels: np.ndarray, rows: np.ndarray, before: np.ndarray | int, count: int) -> np.ndarray:
    """Return, on a new last axis, the latest `count` rows before `before` that have each row's label, newest first."""
    keys = np.sort(labels * len(labels) + np.arange(len(labels)))
    own = labels[rows]
    places = np.searchsorted(keys, own * len(labels) + before)[..., None] - np.arange(1, count + 1)
    their_labels, their_rows = np.divmod(keys[places.clip(0)], len(labels))
    is_same = (places >= 0) & (their_labels == own[..., None]) & (their_labels != NONE)
    return np.where(is_same, their_rows, NONE)


def numbered(names: np.ndarray) -> np.ndarray:
    """Return a label for each distinct name, and NONE for an empty one."""
    return np.where(names == "", NONE, pd.factorize(names)[0])


def event_labels(calendar: Mapping[str, np.ndarray], rows: int, rows_in_day: int = 1) -> np.ndarray:
    """Return a label for each named event, and another for the day after it, into which its night may run."""
    events = numbered(calendar.get("event_name", np.full(rows, "")))
    day_before = np.append(np.full(rows_in_day, NONE), events)[:rows]
    return np.select([events != NONE, day_before != NONE], [2 * events, 2 * day_before + 1], NONE)


def within(labels: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return a label for each pair of an occasion and a position in it, such as its second day or third hour."""
    positions = positions.astype(int) - int(positions.min())
    return np.where(labels == NONE, NONE, labels * (positions.max() + 1) + positions)
