"""One variable with a value for each of a run of periods."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import Array
from forecast_cli.data.arrays import valued_rows
from forecast_cli.data.clock import Clock
from forecast_cli.data.dataset import PartialSums


@dataclass(frozen=True, eq=False)
class Flow:
    """A series, or one part of it. Its rows count from 0, and its periods are numbered by `clock`."""

    name: str
    clock: Clock
    first: int
    """The number of the period in row 0."""
    values: Array
    """NaN in gaps."""
    partial_sums: PartialSums | None = None
    """By period number."""
    negligible: float = 0
    """Of a part: a smaller error would not show in the sum."""

    @classmethod
    def of(cls, name: str, clock: Clock, by_period: pd.Series) -> Self:
        """Return the flow of values that are indexed by their period numbers, in order."""
        periods = range(by_period.index[0], by_period.index[-1] + 1)
        return cls(name, clock, periods[0], by_period.reindex(periods).to_numpy()).without()

    def __len__(self) -> int:
        """Return the number of its periods, gaps included."""
        return len(self.values)

    @property
    def last(self) -> int:
        """Return the number of its last period."""
        return self.first + len(self) - 1

    @property
    def frequency(self) -> Frequency:
        """Return the frequency of its periods."""
        return self.clock.frequency

    @property
    def periods(self) -> np.ndarray:
        """Return the period number of each row."""
        return self.first + np.arange(len(self))

    @property
    def dates(self) -> pd.DatetimeIndex:
        """Return the date of each row."""
        return self.clock.dates(self.first, len(self))

    def at(self, periods: np.ndarray) -> Array:
        """Return its values in these periods, with NaN for those outside its span."""
        return np.append(self.values, np.nan)[(periods - self.first).clip(-1, len(self))]

    def without(self, is_dropped: np.ndarray | bool = False) -> Self:
        """Return it with gaps in the marked rows, cut to run from its first value to its last. It may be empty."""
        values = np.where(is_dropped, np.nan, self.values)
        valued = valued_rows(values)
        start, stop = (valued[0], valued[-1] + 1) if len(valued) else (0, 0)
        return replace(self, first=self.first + start, values=values[start:stop])

    def date_text(self, row: int) -> str:
        """Return the date of a row, in the form that `confirmed` takes."""
        return self.clock.text(self.periods[row])

    def is_confirmed(self, row: int, confirmed: list[str]) -> bool:
        """Return whether the user has listed a row's date under `confirmed`."""
        return self.clock.is_confirmed(self.periods[row], confirmed)
