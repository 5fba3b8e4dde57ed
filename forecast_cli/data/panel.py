"""Datasets side by side, published origin by origin."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import chain

import numpy as np
import pandas as pd

from forecast_cli.core.panel import PanelSnapshot
from forecast_cli.core.snapshot import CALENDAR_PREFIX, Array
from forecast_cli.data.calendar.calendar import Calendar
from forecast_cli.data.dataset import Dataset


class PanelFeed:
    """Gives the snapshots of series that end on one date. Origins are rows of the oldest, and only advance.

    A snapshot's arrays are views of a buffer into which a row is copied when it is published. So none can
    reach a later value, and an origin costs only its new rows.
    """

    def __init__(self, datasets: Sequence[Dataset], horizon: int) -> None:
        """Lay the series side by side, with nothing published yet."""
        oldest = max(datasets, key=len)
        self.frequency, self.horizon = oldest.frequency, horizon
        self.dates = oldest.dates(len(oldest) + horizon)
        self.starts = np.array([len(oldest) - len(each) for each in datasets])
        self._rows = 0
        self._final = self._side_by_side([each.target for each in datasets])
        self._actual, self._target = np.full((2, *self._final.shape), np.nan)
        partial = [
            each.partial_sums.loc[0 : len(each) - 1].assign(series=place, start=self.starts[place])
            for place, each in enumerate(datasets)
            if each.partial_sums is not None
        ]
        self._partial = pd.concat(partial).rename_axis("row").to_records() if partial else None

        shared = reduce(pd.Index.intersection, (each.known.columns for each in datasets))
        self._given = {
            name: pd.DataFrame(self._side_by_side([each.known[name] for each in datasets]))
            .ffill()
            .fillna(0.0)
            for name in shared
        }
        self._known = {name: np.full_like(self._final, np.nan) for name in shared}
        kinds = {calendar: kind for kind, calendar in enumerate(dict.fromkeys(d.calendar for d in datasets))}
        self._calendars, self._kind = list(kinds), [kinds[each.calendar] for each in datasets]
        self._calendar_inputs = lru_cache(1)(self._inputs_of)  # They change only with an announcement.

    def as_of(self, origin: int) -> PanelSnapshot:
        """Return what could be known of all the series when row `origin` was published."""
        new, reach = slice(self._rows, origin + 1), origin + 1 + self.horizon
        self._actual[new] = self._final[new]
        self._fill(slice(min(self._rows, self._revise(origin)), origin + 1))
        for name, given in self._given.items():
            self._known[name][self._rows : reach] = given.to_numpy()[self._rows : reach]
        calendars = [each and each.as_of(self.dates[origin], self.frequency) for each in self._calendars]
        known = self._known | self._calendar_inputs(*calendars)
        self._rows = origin + 1
        return PanelSnapshot(
            self.frequency,
            self.horizon,
            self.dates[:reach],
            self.starts,
            _view(self._actual, origin + 1),
            _view(self._target, origin + 1),
            {name: _view(values, reach) for name, values in known.items()},
        )

    def _side_by_side(self, columns: list[pd.Series]) -> Array:
        """Return a (row, series) table of one column of each series, with NaN outside its dates."""
        table = np.full((len(self.dates), len(columns)), np.nan)
        for own, start, column in zip(table.T, self.starts, columns, strict=True):
            own[start : start + len(column)] = column.to_numpy(float)[: len(own) - start]
        return table

    def _revise(self, origin: int) -> int:
        """Set each sum that lacks a part as it looked at `origin`, and return the first row that this changes."""
        if self._partial is None:
            return origin + 1
        partial = self._partial[self._partial.row + self._partial.start <= origin]
        rows, own = partial.row + partial.start, origin - partial.start
        values = np.where((partial.since <= own) & (own < partial.until), partial.value, np.nan)
        is_same = np.isclose(values, self._actual[rows, partial.series], 0, 0, equal_nan=True)
        self._actual[rows, partial.series] = values
        return rows[~is_same].min(initial=origin + 1)

    def _fill(self, rows: slice) -> None:
        """Fill the gaps in these rows as a single series' are: from the last season, or else the last period."""
        back, target = self.frequency.season if self.frequency.by_day else 1, self._target
        target[rows] = self._actual[rows]
        for row in rows.start + np.flatnonzero(np.isnan(target[rows]).any(axis=1)):
            gaps = np.flatnonzero(np.isnan(target[row]) & (row > self.starts))
            target[row, gaps] = target[row - np.where(row - self.starts[gaps] >= back, back, 1), gaps]

    def _inputs_of(self, *calendars: Calendar | None) -> dict[str, Array]:
        """Return (row, series) tables of the inputs of each distinct calendar. One that all share is held once."""
        inputs = [each.inputs(each.columns(self.dates, self.frequency)) if each else {} for each in calendars]
        found, zeros = {}, np.zeros(len(self.dates))
        for name in sorted(set(chain(*inputs))):
            table = np.column_stack([own.get(name, zeros) for own in inputs])
            is_shared = (table == table[:, :1]).all()
            by_series = table[:, :1] if is_shared else table[:, self._kind]
            found[CALENDAR_PREFIX + name] = np.broadcast_to(by_series, self._final.shape)
        return found


def _view(values: Array, rows: int) -> Array:
    """Return a read-only view of the first rows."""
    view = values[:rows]
    view.flags.writeable = False
    return view
