"""The forecast from bookings beside the one from history, each weighted by how little it errs at that step."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast_cli.core.distribution import LEVELS, Prediction, around, joined, mean_of
from forecast_cli.core.forecaster import Details, Fitted, FittedInOnePass, merged, notes
from forecast_cli.core.limits import Limits
from forecast_cli.core.names import BOOKINGS
from forecast_cli.core.notices import notice
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.models.issued.cases import Cases, eve_bookings, stride
from forecast_cli.models.issued.regression import estimate

SHARPNESS = 5
"""A weight is the inverse of this power of an error. The two forecasts err together, so it is more than 2."""
DOUBT = 1.5
"""Before any evidence, bookings are taken to err this much more than history, as if on one case."""
OF_PLAIN = 0.8
"""History is taken to err at least this share of what the plainest forecast does on such dates."""
LATELY = 14
DRIFT = 0.15
"""A change in actual over booked, within the last LATELY days or longer periods, that the user is told of."""


@dataclass(frozen=True)
class WithBookings(FittedInOnePass):
    """It learns anew at each origin, since that takes less time than the history's forecast does."""

    history: Fitted
    training: Snapshot

    def from_origins(self, snapshot: Snapshot, origins: np.ndarray) -> Prediction:
        """Return the history's forecast from each origin, blended with the forecast from the bookings then on hand."""
        history = self.history.from_origins(snapshot, origins)
        return joined(
            [_blended(history[at], snapshot.rewind(origin))[0] for at, origin in enumerate(origins)]
        )

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return the history's in-sample fit, without the bookings."""
        return self.history.in_sample(snapshot)

    def explanation(self, snapshot: Snapshot) -> dict[str, Array]:
        """Return the history's pieces, and one more for what the bookings change."""
        if not (pieces := self.history.explanation(snapshot)):
            return {}
        return pieces | {BOOKINGS: self.predict(snapshot) - np.sum(list(pieces.values()), axis=0)}

    def details(self) -> Details:
        """Return the history's details, with the bookings' mean weight and any notes on them."""
        details, snapshot = self.history.details(), self.training
        weight = _blended(self.history.distributions([snapshot])[0], snapshot)[1]
        if "weights" in details:
            details["weights"] = details["weights"].assign(
                weight=details["weights"]["weight"] * (1 - weight.mean())
            )
        own = pd.DataFrame({"member": [BOOKINGS], "error": np.nan, "weight": weight.mean()})
        return merged(details, {"weights": own}, notes(*_remarks(snapshot, weight)))


def _blended(history: Prediction, snapshot: Snapshot) -> tuple[Prediction, Array]:
    """Return the forecast, and the bookings' weight at each step."""
    assert history.quantiles is not None
    booked = estimate(Cases.of(snapshot))
    theirs = mean_of(np.abs(history.quantiles - history.quantiles[len(LEVELS) // 2]))
    # History is sure of a day that it takes to be closed, but bookings for that day know better.
    theirs = np.maximum(theirs, theirs.mean() / 2) + 1e-9 * (np.abs(snapshot.target).max() or 1.0)
    ours = (booked.cases * booked.error + DOUBT * theirs) / (booked.cases + 1)
    weight = (booked.cases > 0) / (
        1 + (ours / np.maximum(theirs, OF_PLAIN * booked.plain_error)) ** SHARPNESS
    )
    if not weight.any():
        return history, weight

    limits = Limits.at_end(snapshot)

    def mixed(own: Array, other: Array) -> Array:
        """Return the weighted mean of the bookings' values and the history's, kept between the floor and ceilings."""
        return (weight * own + (1 - weight) * other).clip(limits.floor[0], limits.ceilings[0])

    point = mixed(booked.point, history.point)
    return Prediction(point, around(mixed(booked.quantiles(ours), history.quantiles), point)), weight


def _remarks(snapshot: Snapshot, weight: Array) -> list[str]:
    """Return a note for each way in which the bookings are stale, unused, weak or drifting from the target."""
    assert snapshot.bookings is not None
    found, frequency, day = [], snapshot.frequency, stride(snapshot)
    if (age := snapshot.origin - snapshot.bookings.newest(snapshot.origin)) > day:
        found.append(
            notice(
                "stale_bookings",
                "The newest bookings are {age} older than the figure for {date}, so they say less.",
                age=frequency.counted(age),
                date=frequency.written(snapshot.dates[snapshot.origin]),
            )
        )
    if not weight.any():
        return [
            *found,
            notice(
                "unused_bookings",
                "The bookings are not used: they do not reach these dates, or no past date has them as far ahead.",
            ),
        ]
    if weight.max() < 0.5:
        found.append(
            notice(
                "weak_bookings",
                "The bookings have lately foretold less than the history has, so they get {share:.0%} of the weight.",
                share=float(weight.mean()),
            )
        )
    both = pd.DataFrame({"booked": eve_bookings(snapshot), "actual": snapshot.actual}).dropna()
    lately, before = both.iloc[-LATELY * day :], both.iloc[-5 * LATELY * day : -LATELY * day]
    if len(before) >= len(lately) and min(lately["actual"].sum(), before["actual"].sum()) > 0:
        now, then = (float(part["booked"].sum() / part["actual"].sum()) for part in (lately, before))
        if abs(now - then) > DRIFT * then:
            found.append(
                notice(
                    "bookings_drift",
                    "The last bookings before each date have lately been {now:.0%} of what came, against "
                    "{then:.0%} before. The earlier dates count for less. Check that the export covers the same "
                    "as the target.",
                    now=now,
                    then=then,
                )
            )
    return found
