"""`auto` with Chronos-2, whose forecast and quantiles are averaged with those of the other members."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from forecast_cli.core.distribution import Prediction
from forecast_cli.core.forecaster import Details, Fitted, merged
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.models.auto.combination import Combination
from forecast_cli.models.calendar.fitted import FittedCalendar
from forecast_cli.models.calendar.projection import as_counted, distribution, finished
from forecast_cli.models.calendar.reading import reading_of
from forecast_cli.models.chronos import Chronos, FittedChronos

DAYS_READ = 760
"""Two years and a little more. Older rows reach Chronos through the calendar's effects."""


@dataclass(frozen=True)
class WithChronos(Fitted):
    ours: Combination

    def predict(self, snapshot: Snapshot) -> Forecast:
        return self.predict_many([snapshot])[0]

    def predict_many(self, snapshots: Sequence[Snapshot]) -> list[Forecast]:
        return [prediction.point for prediction in self.distributions(snapshots)]

    def distributions(self, snapshots: Sequence[Snapshot]) -> list[Prediction]:
        return list(map(finished, self._demand(snapshots), snapshots))

    def _demand(self, snapshots: Sequence[Snapshot]) -> list[Prediction]:
        found, share = [], self._share
        for snapshot, theirs in zip(snapshots, self._theirs(snapshots), strict=True):
            ours = distribution(self.ours.projection(snapshot), snapshot)
            assert ours.quantiles is not None and theirs.quantiles is not None
            point = ours.point + share * (theirs.point - ours.point)
            found.append(
                replace(
                    ours, point=point, quantiles=ours.quantiles + share * (theirs.quantiles - ours.quantiles)
                )
            )
        return found

    @property
    def _share(self) -> float:
        return 0.35

    def _theirs(self, snapshots: Sequence[Snapshot]) -> list[Prediction]:
        """Without the keywords, each of which costs as much time as the target."""
        main = self.ours.main
        if not isinstance(main, FittedCalendar) or not main.training.frequency.by_day:
            return FittedChronos(Chronos()).distributions(
                [snapshot.with_keywords(()) for snapshot in snapshots]
            )
        guided = FittedChronos(Chronos(history=DAYS_READ)).distributions(
            [_guided(main, snapshot) for snapshot in snapshots]
        )
        unscale = main.scale.unscale
        return [Prediction(unscale(each.point), unscale(np.asarray(each.quantiles))) for each in guided]

    def in_sample(self, snapshot: Snapshot) -> Array:
        return self.ours.in_sample(snapshot)

    def explanation(self, snapshot: Snapshot) -> dict[str, Array]:
        return as_counted(self.ours.pieces(snapshot), self._demand([snapshot])[0].point, snapshot)

    def details(self) -> Details:
        details = self.ours.details()
        weights = details["weights"].assign(weight=details["weights"]["weight"] * (1 - self._share))
        chronos = pd.DataFrame({"member": ["chronos"], "error": np.nan, "weight": self._share})
        return merged(
            details | {"weights": weights}, {"weights": chronos}, FittedChronos(Chronos()).details()
        )


def _guided(calendar: FittedCalendar, snapshot: Snapshot) -> Snapshot:
    """On the calendar model's scale, with one covariate: all that it expects the calendar to do."""
    values = calendar.scale.scale(reading_of(snapshot).values)
    return replace(
        snapshot.with_keywords(()),
        target=np.nan_to_num(values),
        observed=~np.isnan(values),
        known_names=("calendar effects",),
        known=calendar.calendar_part(snapshot)[:, None],
        panel=None,
    )
