"""Our own model: a series as the sum of a level, a season and what the calendar does to it."""

from typing import Literal

import numpy as np
from pydantic import Field

from forecast_cli.core.forecaster import Fitted
from forecast_cli.core.snapshot import Snapshot
from forecast_cli.models.base import Model


class CalendarModel(Model):
    """Calendar effects, the recent level and the keywords that help, as one Gaussian process."""

    type: Literal["calendar"] = "calendar"
    history: int = Field(1100, ge=8, le=4000)
    """The most rows, from the end, that it reads. Time grows with the cube of this."""
    yearly: bool = True
    """Whether a day tends to follow the same time of earlier years. Months and quarters always do."""
    growth: Literal["cautious", "steady", "changing"] = "cautious"
    """For weeks and longer. `steady` keeps the long-run rate, `cautious` part of it, `changing` the recent one."""
    shift: float | None = Field(None, gt=0, le=1000)
    """Effects multiply the target plus this many of its means. Default: 0.5 for hours and days, else 0.05."""

    def learn(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        from forecast_cli.models.calendar.fitted import FittedCalendar  # scipy is slow to import

        return FittedCalendar.of(self, snapshot)
