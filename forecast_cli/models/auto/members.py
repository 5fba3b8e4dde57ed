"""The models that `auto` combines. They are chosen to err in different ways."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from forecast_cli.core.errors import TooFewRows
from forecast_cli.core.forecaster import Details, Fitted
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.models.auto.trees import Trees
from forecast_cli.models.calendar.fitted import FittedCalendar
from forecast_cli.models.calendar.options import CalendarOptions
from forecast_cli.models.chronos import Chronos, FittedChronos

MAIN = "calendar"
CHRONOS_HISTORY = 760
"""Two years of days and a little more. Older rows reach Chronos through the calendar's effects."""


@dataclass(frozen=True)
class Member:
    fit: Fitted
    prior: float
    """Its weight before any record, relative to the others."""


def fit_members(snapshot: Snapshot, pretrained: bool, rng: np.random.Generator) -> dict[str, Member]:
    main = FittedCalendar.of(CalendarOptions(), snapshot)
    if snapshot.frequency.by_day:
        members = {MAIN: Member(main, 3)}
        with suppress(TooFewRows):
            members["trees"] = Member(Trees.of(snapshot, rng), 1)
        if pretrained:
            members["chronos"] = Member(
                WithCalendarEffects(FittedChronos(Chronos(history=CHRONOS_HISTORY)), main), 2
            )
        return members

    years = snapshot.horizon / snapshot.season
    steady = CalendarOptions(growth="steady")
    changing = CalendarOptions(growth="changing", shift=0.4, history=8 * snapshot.season)
    additive = CalendarOptions(growth="changing", shift=3, history=5 * snapshot.season)
    members = {
        MAIN: Member(main, 1),
        "calendar, steady growth": Member(FittedCalendar.of(steady, snapshot), 1),
        # Recent growth says much about next quarter, and little about the year after next.
        "calendar, changing growth": Member(FittedCalendar.of(changing, snapshot), 1 / (1 + years)),
        "calendar, additive": Member(FittedCalendar.of(additive, snapshot), 0.75 / (1 + years)),
    }
    if pretrained:
        members["chronos"] = Member(WithoutKeywords(FittedChronos(Chronos())), 1.5)
    return members


@dataclass(frozen=True)
class WithoutKeywords(Fitted):
    """Chronos without the keywords, each of which costs as much time as the target."""

    chronos: FittedChronos

    def predict(self, snapshot: Snapshot) -> Forecast:
        return self.predict_many([snapshot])[0]

    def predict_many(self, snapshots: Sequence[Snapshot]) -> list[Forecast]:
        return self.chronos.predict_many([snapshot.with_keywords(()) for snapshot in snapshots])

    def in_sample(self, snapshot: Snapshot) -> Array:
        return self.chronos.in_sample(snapshot)

    def details(self) -> Details:
        return self.chronos.details()


@dataclass(frozen=True)
class WithCalendarEffects(WithoutKeywords):
    """Chronos with one covariate: all that the calendar model expects the calendar to do."""

    calendar: FittedCalendar

    def predict_many(self, snapshots: Sequence[Snapshot]) -> list[Forecast]:
        paths = super().predict_many([self._guide(snapshot) for snapshot in snapshots])
        return [self.calendar.scale.unscale(path) for path in paths]

    def _guide(self, snapshot: Snapshot) -> Snapshot:
        window, foreseen = self.calendar.foreseen(snapshot)
        values = self.calendar.scale.scale(window.values)
        return replace(
            snapshot.with_keywords(()),
            dates=snapshot.dates[window.first :],
            target=np.nan_to_num(values),
            observed=~np.isnan(values),
            known_names=("foreseen",),
            known=foreseen[:, None],
        )
