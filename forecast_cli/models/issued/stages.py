"""A model of history, given the bookings and the forecasts that come with its snapshots."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace

import joblib

from forecast_cli.core.distribution import Prediction
from forecast_cli.core.forecaster import Details, Fitted
from forecast_cli.core.memo import Memo
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.models.issued.bookings import WithBookings
from forecast_cli.models.issued.weather import WithForecasts

Learn = Callable[[Snapshot], Fitted]
_FITS = Memo(2)


def with_issued(
    learn: Learn, options: Hashable, snapshot: Snapshot, bookings: bool, forecasts: bool
) -> Fitted:
    """Return the fit. `options` are all that `learn` depends on besides its snapshot."""

    def shared(snapshot: Snapshot) -> Fitted:
        return _FITS.get((options, _identity(snapshot)), lambda: Shared(learn(snapshot)))

    history = learn if snapshot.bookings is None else shared
    fitted = WithForecasts.of(history, snapshot) if forecasts and snapshot.forecasts else history(snapshot)
    return WithBookings(fitted, snapshot) if bookings and snapshot.bookings else fitted


@dataclass(frozen=True)
class Shared(Fitted):
    """A fit that keeps its forecasts, so that the same model without bookings costs a backtest no more time."""

    fitted: Fitted
    _made: dict[Hashable, Prediction] = field(default_factory=dict)

    def distributions(self, snapshots: Sequence[Snapshot]) -> list[Prediction]:
        keys = list(map(_identity, snapshots))
        if new := {key: each for key, each in zip(keys, snapshots, strict=True) if key not in self._made}:
            self._made.update(zip(new, self.fitted.distributions(list(new.values())), strict=True))
        return [self._made[key] for key in keys]

    def predict(self, snapshot: Snapshot) -> Forecast:
        return self.distributions([snapshot])[0].point

    def in_sample(self, snapshot: Snapshot) -> Array:
        return self.fitted.in_sample(snapshot)

    def explanation(self, snapshot: Snapshot) -> dict[str, Array]:
        return self.fitted.explanation(snapshot)

    def details(self) -> Details:
        return self.fitted.details()


def _identity(snapshot: Snapshot) -> Hashable:
    """Return a key for all that a model of history reads."""
    return snapshot.panel, joblib.hash(replace(snapshot, panel=None, bookings=None, forecasts=None))
