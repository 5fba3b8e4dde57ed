"""Headings such as Mon to Sun, which make days of a week."""

from functools import lru_cache

import numpy as np
import pandas as pd

from forecast_cli.data.read.cells import Cell, without_point
from forecast_cli.data.read.words import WEEKDAY_NAMES, weekday_stem


@lru_cache(1 << 12)
def days_named(cell: Cell) -> tuple[list[int], ...]:
    """Return, for each language, the weekdays (Monday is 0) whose name the cell is, or else begins."""
    text = weekday_stem(without_point(cell)) or "?"
    return tuple(
        [day for day, names in enumerate(week) if text in names]
        or [day for day, names in enumerate(week) if names[0].startswith(text)]
        for week in WEEKDAY_NAMES
    )


def weekdays_in(cells: np.ndarray) -> np.ndarray:
    """Return each cell's weekday, or -1, in the one language that reads most: `Do` is Thursday or Sunday."""
    codes, distinct = pd.factorize(cells)
    own = max(zip(*map(days_named, distinct), strict=True), key=lambda days: sum(map(bool, days)), default=())
    found = np.array([days[0] if len(days) == 1 else -1 for days in own], int)[codes]
    # In M T W T F S S, the place of a letter tells.
    for sure in np.flatnonzero(found >= 0)[:1]:
        for at in np.flatnonzero(np.array([len(days) > 1 for days in own])[codes]):
            day = (found[sure] + at - sure) % 7
            found[at] = day if day in own[codes[at]] else -1
    return found
