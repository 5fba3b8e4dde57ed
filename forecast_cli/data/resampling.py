"""A table on the periods of another frequency. A value belongs to the period in which it ends."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast_cli.core.periods import Frequency
from forecast_cli.data import limits

_SECOND = np.timedelta64(1, "s")


@dataclass(frozen=True)
class Clock:
    """Numbers the periods of a frequency."""

    frequency: Frequency
    weekday: int = 0

    @classmethod
    def of(cls, dates: pd.DatetimeIndex, frequency: Frequency) -> "Clock":
        return cls(frequency, dates[0].weekday() if frequency == Frequency.WEEKLY else 0)

    def numbers(self, instants: np.ndarray) -> np.ndarray:
        return self.frequency.numbers(instants, self.weekday)

    def starts(self, numbers: np.ndarray) -> np.ndarray:
        return self.frequency.first_instants(numbers, self.weekday)

    def ending_in(self, numbers: np.ndarray, other: "Clock") -> np.ndarray:
        """The periods of `other` in which these end."""
        return other.numbers(self.starts(numbers + 1) - _SECOND)


def resampled(frame: pd.DataFrame, frequency: Frequency, clock: Clock, total: bool) -> pd.DataFrame:
    """Indexed by the period numbers of `clock`. Finer values are summed if `total`, and else averaged."""
    own = Clock.of(frame.index, frequency)
    numbers = own.numbers(frame.index.to_numpy())
    ends = own.ending_in(numbers, clock)
    if frequency == clock.frequency:
        return frame.set_axis(ends)
    if clock.frequency < frequency:
        return _held(frame, ends, own.ending_in(numbers + 1, clock))

    bounds = own.numbers(clock.starts(np.array([ends[0], ends[-1] + 1])))
    every = np.arange(bounds[0], bounds[1])
    if frequency.by_day:
        # Hours or weekdays that never have a row are closed, not missing.
        every = every[np.isin(every % frequency.season, numbers % frequency.season)]
    periods = pd.Series(every).groupby(own.ending_in(every, clock))
    expected = periods.size()
    whole = (periods.min() >= numbers[0]) & (periods.max() <= numbers[-1])
    parts = frame.groupby(ends)
    missing = parts.count().rsub(expected, axis=0)
    # A total needs every part; a mean survives a few missing ones.
    allowed = (
        0 * expected if total else np.minimum(expected // 2, np.maximum(frequency.short_gap, expected // 4))
    )
    usable = missing.le(allowed, axis=0).mul(whole, axis=0)
    return (parts.sum() if total else parts.mean()).reindex(expected.index).where(usable)


def _held(frame: pd.DataFrame, published: np.ndarray, superseded: np.ndarray) -> pd.DataFrame:
    """A coarser value is the newest there is from its publication until the next is due."""
    lengths = superseded - published
    limits.enforce_shape("search", int(lengths.sum()), frame.shape[1])
    periods = np.concatenate([np.arange(a, b) for a, b in zip(published, superseded, strict=True)])
    return frame.iloc[np.repeat(np.arange(len(frame)), lengths)].set_axis(periods)
