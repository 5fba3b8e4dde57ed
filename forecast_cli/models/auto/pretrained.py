"""`auto` with Chronos-2, whose forecast and quantiles are averaged with those of the other members."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from forecast_cli.core.distribution import Prediction
from forecast_cli.core.forecaster import Details, merged
from forecast_cli.core.snapshot import CALENDAR_PREFIX, Array, Snapshot
from forecast_cli.models.auto.combination import Combination, agreement, mixed
from forecast_cli.models.calendar.fitted import FittedCalendar
from forecast_cli.models.calendar.projection import as_counted, finished
from forecast_cli.models.calendar.screening import screened
from forecast_cli.models.chronos import Batched, Chronos, FittedChronos

GUIDED, PLAIN = "chronos, given the calendar's effects", "chronos"
DAYS_READ = 512
"""Older rows reach Chronos through the calendar's effects."""


@dataclass(frozen=True)
class WithChronos(Batched):
    """Like any member, it loses its share as it strays. A record of its errors would cost many times the forecast."""

    ours: Combination

    def distributions(self, snapshots: Sequence[Snapshot]) -> list[Prediction]:
        return list(map(finished, self._demand(snapshots), snapshots))

    @property
    def _shares(self) -> dict[str, float]:
        training = self.ours.main.training
        if training.frequency.days != 1:
            return {PLAIN: 0.4 if training.frequency.within_day else 0.25}
        # Only the plain one sees a panel's other series, and the known columns as they are.
        has_known = any(not name.startswith(CALENDAR_PREFIX) for name in training.known_names)
        return {GUIDED: 0.3, PLAIN: 0.2} if training.panel or has_known else {GUIDED: 0.4}

    def _weighed(self, snapshots: Sequence[Snapshot]) -> list[tuple[list[Prediction], Array]]:
        """For each snapshot, our forecast and Chronos's, and their weights."""
        theirs, found = [self._chronos(name, snapshots) for name in self._shares], []
        for snapshot, *others in zip(snapshots, *theirs, strict=True):
            each = [self.ours.demand(snapshot), *others]
            shares = agreement(each)[1:] * list(self._shares.values())
            found.append((each, np.append(1 - shares.sum(), shares)))
        return found

    def _demand(self, snapshots: Sequence[Snapshot]) -> list[Prediction]:
        return [mixed(*weighed) for weighed in self._weighed(snapshots)]

    def _chronos(self, name: str, snapshots: Sequence[Snapshot]) -> list[Prediction]:
        """Without the keywords, each of which costs as much time as the target."""
        main, plain = self.ours.main, [snapshot.with_keywords(()) for snapshot in snapshots]
        if name == PLAIN or not isinstance(main, FittedCalendar):
            if main.training.frequency.within_day:
                # Each of the calendar's columns costs as much time as the hours themselves.
                return FittedChronos(Chronos(history=2048)).distributions(
                    [each.without_calendar() for each in plain]
                )
            return FittedChronos(Chronos(history=2 * DAYS_READ)).distributions(plain)
        guided = FittedChronos(Chronos(history=DAYS_READ)).distributions(
            [_guided(main, each) for each in snapshots]
        )
        unscale = main.scale.unscale
        return [Prediction(unscale(each.point), unscale(np.asarray(each.quantiles))) for each in guided]

    def in_sample(self, snapshot: Snapshot) -> Array:
        return self.ours.in_sample(snapshot)

    def explanation(self, snapshot: Snapshot) -> dict[str, Array]:
        return as_counted(self.ours.pieces(snapshot), self._demand([snapshot])[0].point, snapshot)

    def details(self) -> Details:
        details, weights = self.ours.details(), self._weighed([self.ours.main.training])[0][1]
        details["weights"]["weight"] *= weights[0]
        chronos = pd.DataFrame({"member": list(self._shares), "weight": weights[1:]})
        return merged(details, {"weights": chronos}, FittedChronos(Chronos()).details())


def _guided(calendar: FittedCalendar, snapshot: Snapshot) -> Snapshot:
    """On the calendar model's scale, with one covariate: all that it expects the calendar to do."""
    values = calendar.scale.scale(screened(snapshot).values)
    return replace(
        snapshot.with_keywords(()),
        target=np.nan_to_num(values),
        observed=~np.isnan(values),
        known_names=("calendar effects",),
        known=calendar.components(snapshot, ("weekday", "holiday", "season", "event", "known")).T,
        panel=None,
    )
