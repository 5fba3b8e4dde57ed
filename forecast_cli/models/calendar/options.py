"""What a config can set of the calendar model."""

from typing import Literal

from pydantic import Field

from forecast_cli.core.options import Options


class CalendarOptions(Options):
    history: int = Field(2600, ge=8, le=20_000)
    """The most rows, from the end, that it reads. Within the day, it counts days."""
    yearly: bool = True
    """Whether a day tends to follow the same time of earlier years. Months and quarters always do."""
    growth: Literal["cautious", "steady", "changing"] = "cautious"
    """For weeks and longer. `steady` keeps the long-run rate, `cautious` part of it, `changing` the recent one."""
    shift: float | None = Field(None, gt=0, le=1000)
    """Effects multiply the target plus this many of its means. Default: 0.2 for hours and days, else 0.05."""
