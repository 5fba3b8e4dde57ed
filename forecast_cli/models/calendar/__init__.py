"""Our own model: a series as the sum of a level, a season and what the calendar does to it."""

from functools import partial
from typing import Literal

import numpy as np

from forecast_cli.core.forecaster import Fitted
from forecast_cli.core.snapshot import Snapshot
from forecast_cli.models.base import Model
from forecast_cli.models.calendar.options import CalendarOptions


class CalendarModel(CalendarOptions, Model):
    """Calendar effects, the recent level and the keywords that help, as one state-space model."""

    gives_ranges = True
    reads_panel = True

    type: Literal["calendar"] = "calendar"

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return the engine with the calendar model, which fits a series within the day by its daily totals."""
        from forecast_cli.models.calendar.fitted import FittedCalendar  # numba is slow to import
        from forecast_cli.models.calendar.hours import FittedHours
        from forecast_cli.models.engine import Engine

        kind = FittedHours if snapshot.frequency.within_day else FittedCalendar
        options = CalendarOptions(
            history=self.history, yearly=self.yearly, growth=self.growth, shift=self.shift
        )
        return Engine.of(partial(kind.of, options), snapshot)
