"""A value for a date, as of a date: bookings on hand, or someone else's forecast."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

Rows = NDArray[np.int64]
HINDSIGHT = -(2**30)
"""The period of issue of a value that has no date of issue, and so is visible at every origin."""


@dataclass(frozen=True, eq=False)
class Issued:
    """Entries in order of `rows`, then of `issued`. Both count periods from the series' first row."""

    names: tuple[str, ...]
    rows: Rows
    """The period that each entry is for."""
    issued: Rows
    """The period by whose end it was known."""
    values: NDArray[np.float64]
    """(entry, name)."""
    confirmed: Rows = field(default_factory=lambda: np.empty(0, np.int64))
    """Where the entries list every change, as reservations do: the periods in which that list was up to date."""
    ahead: int = 0
    """Periods past an origin whose issues are already out, since the target is published later."""

    def __post_init__(self) -> None:
        for values in (self.rows, self.issued, self.values, self.confirmed):
            values.flags.writeable = False

    def through(self, origin: int, horizon: int) -> "Issued":
        """Return a copy of what was out at the origin, for the rows through the horizon."""
        now = origin + self.ahead
        kept = (self.issued <= now) & (self.rows <= origin + horizon)
        return replace(
            self,
            rows=self.rows[kept],
            issued=self.issued[kept],
            values=self.values[kept],
            confirmed=self.confirmed[self.confirmed <= now],
        )

    def at(self, rows: ArrayLike, as_of: ArrayLike) -> NDArray[np.float64]:
        """Return the newest values for `rows` at the end of the periods `as_of`, or NaN where there were none.

        The two are broadcast together, and the result has a further axis for the names.
        """
        places = self._places(rows, as_of)
        return np.where(self._is_nil(places, rows, as_of)[..., None], 0.0, self._padded_values[places])

    def leads(self, rows: ArrayLike, as_of: ArrayLike) -> NDArray[np.float64]:
        """Return how many periods before `rows` the values of `at` date from, or NaN where there are none."""
        places = self._places(rows, as_of)
        issued = np.where(
            self._is_nil(places, rows, as_of), HINDSIGHT, np.append(self.issued, np.nan)[places]
        )
        confirmed = np.append(self.confirmed, HINDSIGHT)[np.searchsorted(self.confirmed, as_of, "right") - 1]
        return np.asarray(rows) - np.maximum(issued, confirmed)

    def newest(self, origin: int) -> int:
        """Return the period of the newest issue, or `origin` if there is none."""
        return (
            int(max(self.issued.max(), self.confirmed.max(initial=HINDSIGHT))) if len(self.rows) else origin
        )

    def _is_nil(self, places: Rows, rows: ArrayLike, as_of: ArrayLike) -> NDArray[np.bool_]:
        """Return where nothing is on hand: in a list of every change, at the periods that have no entry yet."""
        if not len(self.confirmed) or not len(self.rows):
            return np.zeros(places.shape, bool)
        return (places < 0) & (np.asarray(rows) >= self.rows[0]) & (np.asarray(as_of) >= self.confirmed[0])

    def _places(self, rows: ArrayLike, as_of: ArrayLike) -> Rows:
        """Return the places of the entries, with -1 for none."""
        places = np.searchsorted(self._keys, key_of(rows, as_of), "right") - 1
        return np.where(np.append(self.rows, HINDSIGHT)[places] == rows, places, -1)

    @cached_property
    def _keys(self) -> Rows:
        """Return each entry's sort key, for binary search."""
        return key_of(self.rows, self.issued)

    @cached_property
    def _padded_values(self) -> NDArray[np.float64]:
        """Return the values with a last row of NaN, which the place -1 reads."""
        return np.vstack([self.values, np.full(len(self.names), np.nan)])


def key_of(rows: ArrayLike, issued: ArrayLike) -> Rows:
    """Return one number that sorts as the pair does."""
    return np.asarray(rows, np.int64) * 2**32 + np.asarray(issued, np.int64)
