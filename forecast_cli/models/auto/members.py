"""The models that `auto` combines. They are chosen to err in different ways."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from forecast_cli.core.periods import YEAR
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.models.auto import correction, recovery
from forecast_cli.models.calendar.fitted import FittedCalendar
from forecast_cli.models.calendar.hours import FittedHours
from forecast_cli.models.calendar.options import CalendarOptions
from forecast_cli.models.calendar.projection import Projecting, record_origins


@dataclass(frozen=True)
class Member:
    fit: Projecting
    prior: Callable[[Snapshot], Array | float]
    """Its weight at each step before any record, relative to the others."""


def fit_members(snapshot: Snapshot) -> tuple[FittedCalendar | FittedHours, dict[str, Member]]:
    """The calendar model that explains the forecast, and the members."""
    if not snapshot.frequency.by_day:
        return _of_seasons(snapshot)
    main: FittedCalendar | FittedHours
    if snapshot.frequency.within_day:
        main = FittedHours.of(CalendarOptions(), snapshot)
    else:
        origins = np.union1d(record_origins(snapshot), correction.training_origins(snapshot))
        main = FittedCalendar.of(CalendarOptions(), snapshot, origins)
    if corrected := correction.Corrected.of(main, snapshot):
        return main, {"calendar, with trees": Member(corrected, lambda snapshot: 1)}
    return main, {"calendar": Member(main, lambda snapshot: 1)}


def _of_seasons(snapshot: Snapshot) -> tuple[FittedCalendar, dict[str, Member]]:
    def fit(growth: str, shift: float | None = None, years: float = 1000) -> FittedCalendar:
        history = min(max(snapshot.frequency.periods(years * YEAR), 16), 2600)
        return FittedCalendar.of(CalendarOptions(growth=growth, shift=shift, history=history), snapshot)

    def soon(snapshot: Snapshot) -> Array:
        """Recent growth says much about next quarter, and little about the year after next."""
        return 1 / (1 + 1.2 * np.arange(snapshot.horizon) / snapshot.season)

    main = fit("cautious")
    members = {
        "calendar": Member(main, lambda snapshot: 0.25),
        "calendar, steady growth": Member(fit("steady"), lambda snapshot: 0.25),
        "calendar, changing growth": Member(fit("changing", 0.4, 8), lambda snapshot: 0.25 * soon(snapshot)),
        "calendar, additive": Member(fit("changing", 3, 6), lambda snapshot: 0.2 * soon(snapshot)),
    }
    if main.scale.shift is not None:
        for name, course in recovery.COURSES.items():
            members[name] = Member(recovery.Recovery(main, course), course.relevance)
    return main, members
