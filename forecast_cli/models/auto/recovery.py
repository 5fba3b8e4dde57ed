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

DEPTHS = 0.15
"""Of the level before a collapse."""


@dataclass(frozen=True)
class Course:
    """One way for a recovery to go. Its rates are per month."""

    level_gain: float
    drift_gain: float
    damping: float
    closing: float
    """The share of the way back to the old level that it covers."""
    weight: float
    """Beside the ordinary members' 1..."""
    months: float
    """...and how long that lasts once the flow has recovered."""

    def relevance(self, snapshot: Snapshot) -> float:
        disrupted = reading_of(snapshot).disrupted
        if not disrupted.any():
            return 0.0
        (first, stop), months = stretches(disrupted)[-1], _months(snapshot)
        if (
            disrupted[-1]
            and first
            and snapshot.target[-1] < DEPTHS * np.median(snapshot.target[:first][-snapshot.season :])
        ):
            return 10 * self.weight  # The ordinary members pull toward the old level, which dwarfs this one.
        weight = self.weight if (stop - first) * months > 5 else self.weight / 3
        return weight * float(np.exp(-(len(snapshot) - stop) * months / self.months))


COURSES = {
    "recovery, at its latest pace": Course(0.75, 0.35, 0.93, 0.0, weight=3, months=4),
    "recovery, at its usual pace": Course(0.33, 0.12, 0.97, 0.0, weight=2, months=25),
    "recovery, back to the old level": Course(0.65, 0.0, 1.0, 0.25, weight=2, months=15),
}


@dataclass(frozen=True)
class Recovery(Projecting):
    calendar: FittedCalendar
    course: Course

    def projection(self, snapshot: Snapshot, origins: np.ndarray | None = None) -> Projection:
        origins = record_origins(snapshot) if origins is None else origins
        reading, months, season = reading_of(snapshot), _months(snapshot), self._season(snapshot)
        adjusted, steps = reading.values / season[: len(snapshot)], np.arange(1, snapshot.horizon + 1)
        level, drift, errors = _smoothed(adjusted, months, self.course)
        path = level[origins, None] + drift[origins, None] * np.cumsum(
            self.course.damping ** (months * steps)
        )
        first = stretches(reading.disrupted)[-1][0]
        old = np.nan_to_num(pd.Series(adjusted[:first][-snapshot.season :]).median())
        if old > 0:
            # The way back only opens once the flow has left the depths.
            gap = np.maximum(old - path, 0) * np.minimum(3 * path / old, 1)
            path += gap * (1 - (1 - self.course.closing) ** (months * steps))
        miss = pd.Series(np.abs(errors)).ewm(halflife=4 / months).mean().fillna(0).to_numpy()[origins, None]
        # Even where nothing moves, a border may open at any time.
        spread = (1.1 * miss + 0.01 * (old + path)) * steps**0.55
        factor = season[origins[:, None] + steps]
        return Projection(path * factor, spread * factor)

    def _season(self, snapshot: Snapshot) -> Array:
        """As a factor on each row, through the horizon."""
        scale = self.calendar.scale
        usual = scale.scale(np.array([scale.mean]))
        return np.maximum(scale.unscale(usual + self.calendar.calendar_part(snapshot)) / scale.mean, 0.05)


def _months(snapshot: Snapshot) -> float:
    return snapshot.frequency.days / YEAR * 12


def _smoothed(values: Array, months: float, course: Course) -> Array:
    """Holt's level, drift and error at each row. A fall is no trend, and a collapse is followed at once."""
    level_gain, drift_gain = 1 - (1 - course.level_gain) ** months**0.5, 1 - (1 - course.drift_gain) ** months
    found, level, drift = np.zeros((3, len(values))), values[np.isfinite(values).argmax()], 0.0
    for row, value in enumerate(values):
        drift *= course.damping**months
        error = value - level - drift
        learnt = 0.0 if np.isnan(error) else error if value < level / 2 else level_gain * error
        level, drift = max(level + drift + learnt, 0.0), max(drift + drift_gain * learnt, 0.0)
        found[:, row] = level, drift, error
    return found
