"""One fit to a whole network of series, and each series' share of its forecasts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from forecast_cli.backtest.inside import Shuffle
from forecast_cli.backtest.units import Unit
from forecast_cli.core.distribution import Prediction, joined
from forecast_cli.core.forecaster import Details, Fitted, FittedInOnePass, merged
from forecast_cli.core.limits import Limits
from forecast_cli.core.names import LEVEL
from forecast_cli.core.panel import PanelSnapshot
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.data.panel import PanelFeed
from forecast_cli.models.assumptions import assumed_closures


class NetworkFit:
    """Of the series that had begun at a unit's first origin."""

    def __init__(self, unit: Unit) -> None:
        """Fit the model, and forecast from each of the unit's origins."""
        first, self.steps = unit.fits[0], unit.network_steps
        model, backs = first.entry.model, first.from_the_end
        datasets = [first.in_window(each) for each in unit.network if len(each) > backs[0]]
        datasets = datasets if model.calendar else [replace(each, calendar=None) for each in datasets]
        rows = max(map(len, datasets))

        def snapshots(shuffle: Shuffle | None) -> Iterator[PanelSnapshot]:
            """Return the panel at each origin in turn, with any shuffle of a column applied to every series."""
            feed = PanelFeed([shuffle(each) if shuffle else each for each in datasets], self.steps)
            return (feed.as_of(rows - 1 - back) for back in backs)

        training = next(snapshots(None))
        self.fitted = fitted = model.fit_panel(training, first.rng(late_by=rows - len(first.dataset)))
        self.forecasts = cache(lambda shuffle: joined(list(map(fitted.predict, snapshots(shuffle)))))
        """From a shuffle, or None, to the prediction as (origin, series, ...)."""
        self.forecasts(None)
        self.origins = backs[0] - np.array(backs)
        """Counted from the fit's."""
        self.places = {each.series: place for place, each in enumerate(datasets)}
        self.in_sample = cache(lambda: fitted.in_sample(training))
        self.pieces = {} if backs[0] else fitted.explanation(training)


@dataclass(frozen=True)
class PartOfNetwork(FittedInOnePass):
    """One series' forecasts: the network's for the first steps, and those of its own fit for any further ones."""

    network: NetworkFit
    training: Snapshot
    further: Fitted | None
    shuffle: Shuffle | None = None
    """Under which the network is asked, to measure a column's importance."""

    @property
    def _place(self) -> int:
        """Return this series' position in the network's arrays."""
        return self.network.places[self.training.series]

    def from_origins(self, snapshot: Snapshot, origins: np.ndarray) -> Prediction:
        """Return the network's forecast of this series for the first steps, and its own fit's for any further ones."""
        network, steps = self.network, self.network.steps
        near = network.forecasts(self.shuffle)[
            np.searchsorted(network.origins, origins - self.training.origin), self._place
        ]
        if network.fitted.is_demand:
            near = Limits(snapshot.with_horizon(steps), origins, len(self.training)).applied(near)
        if self.further is None:
            return near
        far = self.further.from_origins(snapshot, origins)
        return replace(
            joined([near, far[..., steps:]], lambda parts: np.concatenate(parts, axis=-1)),
            carry_over=far.carry_over,
        )

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return this series' column of the network's in-sample fit."""
        return self.network.in_sample()[-len(snapshot) :, self._place]

    def explanation(self, snapshot: Snapshot) -> dict[str, Array]:
        """Return the pieces of the series' own fit, or else the network's. The level takes up what they leave."""
        if self.further is None:
            pieces = {name: each[self._place] for name, each in self.network.pieces.items()}
        else:
            pieces = self.further.explanation(snapshot)
        return pieces and pieces | {LEVEL: pieces[LEVEL] + self.predict(snapshot) - sum(pieces.values())}

    def details(self) -> Details:
        """Return the network's details, with those of the series' own fit or else any closures that are assumed."""
        fitted = self.network.fitted
        if self.further is not None:
            return merged(fitted.details(), self.further.details())
        return fitted.details() | (assumed_closures(Limits.at_end(self.training)) if fitted.is_demand else {})
