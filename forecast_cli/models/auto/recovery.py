"""A flow that is climbing back from a collapse: the season of its ordinary years, on a level that drifts up.

The drift is in visitors, not in per cent. Growth from next to nothing cannot be compounded.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast_cli.core.periods import YEAR
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.core.stretches import stretches
from forecast_cli.models.calendar.fitted import FittedCalendar
from forecast_cli.models.calendar.projection import Projecting, Projection, record_origins
from forecast_cli.models.calendar.reading import reading_of

# Each is per month.
LEVEL_GAIN, DRIFT_GAIN, DAMPING = 0.75, 0.35, 0.93
FORGOTTEN_MONTHS = 7
DEPTHS = 0.15
"""Of the level before a collapse."""


def relevance(snapshot: Snapshot) -> float:
    """Its weight beside the other members' 1. It fades once the flow has recovered."""
    disrupted = reading_of(snapshot).disrupted
    if not disrupted.any():
        return 0.0
    (first, stop), months = stretches(disrupted)[-1], snapshot.frequency.days / YEAR * 12
    if (
        disrupted[-1]
        and first
        and snapshot.target[-1] < DEPTHS * np.median(snapshot.target[:first][-snapshot.season :])
    ):
        return 30.0  # The others pull toward the old level, which dwarfs this one.
    weight = 3 if (stop - first) * months > 5 else 1
    return weight * float(np.exp(-(len(snapshot) - stop) * months / FORGOTTEN_MONTHS))


@dataclass(frozen=True)
class Recovery(Projecting):
    calendar: FittedCalendar

    def projection(self, snapshot: Snapshot, origins: np.ndarray | None = None) -> Projection:
        origins = record_origins(snapshot) if origins is None else origins
        scale = self.calendar.scale
        usual = scale.scale(np.array([scale.mean]))
        season = np.maximum(scale.unscale(usual + self.calendar.calendar_part(snapshot)) / scale.mean, 0.05)
        adjusted, months = (
            reading_of(snapshot).values / season[: len(snapshot)],
            snapshot.frequency.days / YEAR * 12,
        )
        level, drift, errors = _smoothed(adjusted, months)
        steps = np.arange(1, snapshot.horizon + 1)
        path = level[origins, None] + drift[origins, None] * np.cumsum(DAMPING ** (months * steps))
        # Even in the depths, where nothing moves, the way back may open at any time.
        ordinary = np.nanmedian(
            np.where(reading_of(snapshot).disrupted, np.nan, adjusted)[-6 * snapshot.season :]
        )
        miss = pd.Series(np.abs(errors)).ewm(halflife=4 / months).mean().fillna(0).to_numpy()[origins, None]
        spread = (1.1 * miss + 0.01 * np.nan_to_num(ordinary) + 0.01 * path) * steps**0.55
        factor = season[origins[:, None] + steps]
        return Projection(path * factor, spread * factor)


def _smoothed(values: Array, months: float) -> Array:
    """Holt's level, drift and error at each row. A fall is no trend, and a collapse is followed at once."""
    level_gain, drift_gain = 1 - (1 - LEVEL_GAIN) ** months**0.5, 1 - (1 - DRIFT_GAIN) ** months
    found, level, drift = np.zeros((3, len(values))), values[np.isfinite(values).argmax()], 0.0
    for row, value in enumerate(values):
        drift *= DAMPING**months
        error = value - level - drift
        learnt = 0.0 if np.isnan(error) else error if value < level / 2 else level_gain * error
        level, drift = max(level + drift + learnt, 0.0), max(drift + drift_gain * learnt, 0.0)
        found[:, row] = level, drift, error
    return found
