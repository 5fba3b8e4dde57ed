"""The models that `auto` combines. They are chosen to err in different ways."""

from dataclasses import dataclass

import numpy as np

from forecast_cli.core.snapshot import Snapshot
from forecast_cli.models.auto import correction
from forecast_cli.models.auto.learned import LearnedDays, LearnedSeasons
from forecast_cli.models.calendar.fitted import FittedCalendar
from forecast_cli.models.calendar.hours import FittedHours
from forecast_cli.models.calendar.options import CalendarOptions
from forecast_cli.models.calendar.projection import OfDemand, Projecting, record_origins

NETWORK = "neural network"


@dataclass(frozen=True)
class Member:
    name: str
    fit: OfDemand


def fit_members(snapshot: Snapshot, fold: int | None) -> tuple[FittedCalendar | FittedHours, list[Member]]:
    """The calendar model that explains the forecast, and the members."""
    if snapshot.frequency.within_day:
        hours = FittedHours.of(CalendarOptions(), snapshot)
        return hours, [_with_trees(hours, snapshot)]
    # The networks know only flows with a season that never go below zero.
    has_network = snapshot.season > 1 and snapshot.target.min() >= 0
    if snapshot.frequency.by_day:
        origins = np.union1d(record_origins(snapshot), correction.training_origins(snapshot))
        main = FittedCalendar.of(CalendarOptions(), snapshot, origins)
        network = [Member(NETWORK, LearnedDays(main, fold))] if has_network else []
        return main, [*network, _with_trees(main, snapshot)]
    main = FittedCalendar.of(CalendarOptions(growth="steady"), snapshot)
    if has_network:
        first = Member(NETWORK, LearnedSeasons(main, fold))
    else:
        changing = FittedCalendar.of(CalendarOptions(growth="changing"), snapshot)
        first = Member("calendar, changing growth", changing)
    return main, [first, Member("calendar, steady growth", main)]


def _with_trees(calendar: Projecting, snapshot: Snapshot) -> Member:
    corrected = correction.Corrected.of(calendar, snapshot)
    return Member("calendar, with trees", corrected) if corrected else Member("calendar", calendar)
