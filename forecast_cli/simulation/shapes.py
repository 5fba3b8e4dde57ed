"""What the simulated series are built from. Effects add up on the log scale."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import Array
from forecast_cli.data.calendar.calendar import Calendar


@dataclass(frozen=True)
class Word:
    """The truth about a keyword."""

    lead: int | None
    """Periods by which it moves before the visitors do. None for a decoy, which does not follow them."""
    noise: float
    """The spread of its own part, on the log scale."""

    def followed(self, demand: Array, rows: int) -> Array | float:
        """Return the departure of demand from its mean that the word's first rows follow."""
        return 0.0 if self.lead is None else (demand - demand.mean())[self.lead :][:rows]


def yearly_wave(days: pd.DatetimeIndex, peak: int) -> Array:
    """Return a cosine with a period of a year, which is 1 on this day of the year."""
    return np.cos(2 * np.pi * (days.day_of_year.to_numpy() - peak) / 365.25)


def ar1_noise(rng: np.random.Generator, rows: int, memory: float, spread: float) -> Array:
    """Return a stationary AR(1) series with this coefficient and standard deviation."""
    values = rng.normal(0, spread, rows)
    for row in range(1, rows):
        values[row] = memory * values[row - 1] + np.sqrt(1 - memory**2) * values[row]
    return values


def log_level(dates: pd.DatetimeIndex, levels: dict[str, float]) -> Array:
    """Return the log of a level that passes through these dated values."""
    knots = pd.DatetimeIndex(list(levels))
    return np.interp((dates - dates[0]).days, (knots - dates[0]).days, np.log(list(levels.values())))


def chinese_calendar(days: pd.DatetimeIndex) -> pd.DataFrame:
    """Return the real working calendar of these days."""
    return pd.DataFrame(Calendar(("CN",)).columns(days, Frequency.DAILY), days)
