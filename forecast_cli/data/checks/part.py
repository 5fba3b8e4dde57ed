"""One part of a target, as the checks see it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import Array
from forecast_cli.data.date_ranges import is_confirmed
from forecast_cli.data.resampling import Clock
from forecast_cli.data.spec import DatasetSpec


@dataclass(frozen=True)
class Part:
    name: str
    values: Array
    """For every period of the file's own frequency, from number `first`; NaN in gaps."""
    first: int
    clock: Clock
    where: str
    spec: DatasetSpec
    least: float = 0.0
    """A smaller error would not show in the sum of the parts."""

    @property
    def frequency(self) -> Frequency:
        return self.clock.frequency

    def date(self, row: int) -> str:
        return period_text(self._start(row), self.frequency)

    def is_confirmed(self, row: int) -> bool:
        return is_confirmed(self._start(row), self.frequency, self.spec)

    def _start(self, row: int) -> pd.Timestamp:
        return pd.Timestamp(self.clock.starts(np.array([self.first + row]))[0])


def period_text(date: pd.Timestamp, frequency: Frequency) -> str:
    """The date in the form that `confirmed` takes."""
    return date.strftime("%Y-%m" if frequency == Frequency.MONTHLY else frequency.iso_format)
