"""`auto` with Chronos-2, whose forecast and quantiles are averaged with its own."""

from dataclasses import dataclass, replace

import numpy as np

from forecast_cli.core.distribution import Prediction, joined, range_of
from forecast_cli.core.forecaster import Details, merged
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.models.auto.days import LearnedDays
from forecast_cli.models.calendar.fitted import CalendarPass
from forecast_cli.models.chronos import Chronos, FittedChronos
from forecast_cli.models.engine import DemandModel, Refinement, weights_table

GUIDED, PLAIN = "chronos, given the calendar's effects", "chronos"
DAYS_READ = 512
"""Older rows reach Chronos through the calendar's effects."""
TOLERANCE = 0.35
"""A forecast this far from ours, in widths of our 80% range, keeps 1/e of its share."""


@dataclass(frozen=True)
class WithChronos(Refinement):
    """Our own forecast is the harder to mislead, so at each step Chronos counts for less as it strays from that."""

    base: DemandModel
    training: Snapshot

    @property
    def _shares(self) -> dict[str, float]:
        """Return the largest weight that each Chronos member may have, by its name."""
        if not isinstance(self.base, LearnedDays):
            return {PLAIN: 0.4 if self.training.frequency.by_day else 0.25}
        # Only the plain one sees a panel's other series, and the known columns as they are.
        return {GUIDED: 0.3, PLAIN: 0.2} if self.training.panel or self.training.own_known else {GUIDED: 0.4}

    def _weighed(self, snapshot: Snapshot, origins: np.ndarray) -> tuple[Prediction, Array]:
        """Return our forecast and each of Chronos's, stacked, and their weights as (member, origin, step)."""
        snapshots, ours = [snapshot.rewind(origin) for origin in origins], self.base.demand(snapshot, origins)
        each = joined([ours, *(self._chronos(name, snapshots) for name in self._shares)])
        lower, upper = range_of(np.asarray(ours.quantiles), 80)
        distances = (each.point[1:] - ours.point) / np.where(
            upper > lower, TOLERANCE * (upper - lower), 1e-300
        )
        shares = np.exp(-(distances**2)) * np.reshape(list(self._shares.values()), (-1, 1, 1))
        return each, np.concatenate([1 - shares.sum(axis=0)[None], shares])

    def demand(self, snapshot: Snapshot, origins: np.ndarray) -> Prediction:
        """Return the weighted mean of our forecast and Chronos's, for the point and for each quantile."""
        each, weights = self._weighed(snapshot, origins)
        quantiles = (weights[:, :, None] * np.asarray(each.quantiles)).sum(axis=0)
        return Prediction((weights * each.point).sum(axis=0), quantiles)

    def _chronos(self, name: str, snapshots: list[Snapshot]) -> Prediction:
        """Return Chronos's forecasts. It gets no keywords, and no calendar for hours: each column costs much time."""
        plain = [snapshot.with_keywords(()) for snapshot in snapshots]
        if self.training.frequency.within_day:
            return joined(
                FittedChronos(Chronos(history=2048)).distributions([*map(Snapshot.without_calendar, plain)])
            )
        if name == PLAIN:
            return joined(FittedChronos(Chronos(history=2 * DAYS_READ)).distributions(plain))
        assert isinstance(self.base, LearnedDays)
        runs = [self.base.base.passed_to_end(each) for each in snapshots]
        guided = joined(FittedChronos(Chronos(history=DAYS_READ)).distributions([*map(_guided, runs, plain)]))
        factors, unscale = np.array([run.factors[len(run.counts) :] for run in runs]), runs[0].scale.unscale
        return Prediction(
            unscale(guided.point) * factors, unscale(np.asarray(guided.quantiles)) * factors[:, None]
        )

    def details(self) -> Details:
        """Return our own details and Chronos's, with each member's mean weight at the training origin."""
        details = self.base.details()
        weights = self._weighed(self.training, np.array([self.training.origin]))[1].mean(axis=(1, 2))
        names = [*(details["weights"]["member"] if "weights" in details else ["calendar"]), *self._shares]
        return merged(
            details | weights_table(dict(zip(names, weights, strict=True))),
            FittedChronos(Chronos()).details(),
        )


def _guided(run: CalendarPass, snapshot: Snapshot) -> Snapshot:
    """Return the series on the calendar model's scale, with one covariate: all that it expects the calendar to do."""
    values = np.append(np.full(run.first, np.nan), run.hindcast.observations.values)
    effects = run.hindcast.effects("weekday", "holiday", "season", "event", "known")
    return replace(
        snapshot,
        target=np.nan_to_num(values),
        observed=~np.isnan(values),
        known_names=("calendar effects",),
        known=np.pad(effects.T, [(run.first, 0), (0, 0)]),
        panel=None,
    )
