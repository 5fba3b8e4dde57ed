"""The LSTM of the Hangzhou study, and the same network with a GRU."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np
from pydantic import Field

from forecast_cli.core.forecaster import Details, Fitted, merged, settings
from forecast_cli.core.options import Device
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.models.base import Model
from forecast_cli.models.lags import Origins, Sequences, history, search_windows
from forecast_cli.models.neural.training import Training, mean_square
from forecast_cli.models.scaling import Level, Scaler, usual_sizes
from forecast_cli.models.window import default_lags

if TYPE_CHECKING:
    from forecast_cli.models.neural.lstm_network import LstmNetwork


class Gated(Training, Model):
    is_random = True

    quick_options: ClassVar = {"epochs": 3, "hidden": 6}
    learning_options: ClassVar = {"epochs": 150, "hidden": 12, "learning_rate": 0.02, "patience": 20}

    hidden: int = Field(64, ge=1, le=2048)
    """Recurrent units."""
    lags: int | None = Field(None, ge=1, le=1000)
    """Periods in the window. Default: 24 hours, 14 days, 13 weeks, 12 months or 4 quarters."""
    history: bool = True
    """Whether the target's own past is an input. It always is when there is no keyword."""
    learning_rate: float = Field(0.001, gt=0, le=1)
    """For Adam."""
    batch: int = Field(32, ge=1, le=100_000)
    """Samples per step."""
    patience: int = Field(20, ge=1, le=100_000)
    """Epochs without a better validation error before stopping."""
    relative: bool = False
    """Take the target and keywords relative to their recent means, so as to follow a trend."""
    device: Device = "cpu"
    """Where to train: `cpu`, `cuda` or `cuda:N`."""

    def learn(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        from forecast_cli.models.neural.lstm_network import LstmNetwork, checked_device

        device = checked_device(self.device)
        lags = self.lags or default_lags(snapshot)
        layout = Sequences(lags if self.history or not snapshot.keywords else 0, lags, snapshot.horizon)
        samples = layout.samples(snapshot)
        levels = Levels(max(lags, default_lags(snapshot)), usual_sizes(snapshot) if self.relative else None)
        windows, ahead = layout.split(snapshot, samples.inputs)
        windows, level = levels.removed(snapshot, samples.origins, windows, layout)
        targets = level.relative(samples.targets)
        scalers = Scalers(_by_feature(windows), _by_feature(ahead), Scaler.standard(targets.ravel()))
        windows, ahead = scalers.windows.scale(windows), scalers.ahead.scale(ahead)
        targets = scalers.targets.scale(targets)

        network = LstmNetwork(self.type, windows.shape[2], self.hidden, snapshot.horizon, ahead.shape[2], rng)
        network.to(device)
        cut = self.training_rows(len(targets))

        def validate(_: Array) -> float:
            if cut == len(targets):
                return np.nan
            return mean_square(network.outputs(windows[cut:], ahead[cut:]) - targets[cut:])

        epochs = network.adam(windows[:cut], ahead[:cut], targets[:cut], self.learning_rate, self.batch, rng)
        trained = self.supervise(epochs, validate)
        network.load(trained.weights)
        details = merged(trained.details(), settings(hidden=self.hidden, lags=lags))
        return FittedLstm(layout, levels, scalers, network.cpu(), details)


class Lstm(Gated):
    """An LSTM that reads a window of the target, keywords and known columns, and gives every step at once."""

    type: Literal["lstm"] = "lstm"


class Gru(Gated):
    """The network of `lstm`, with gated recurrent units."""

    type: Literal["gru"] = "gru"
    relative: bool = True
    """Take the target and keywords relative to their recent means, so as to follow a trend."""


def _by_feature(sequences: Array) -> Scaler:
    """One scale for a feature at every position, since the same weights read them all."""
    return Scaler.standard(np.concatenate(list(sequences)))


@dataclass(frozen=True)
class Levels:
    span: int
    usual: Array | None
    """None leaves every value as it is."""

    def removed(
        self, snapshot: Snapshot, origins: Origins, windows: Array, layout: Sequences
    ) -> tuple[Array, Level]:
        """The windows, whose features start with the keywords and end with the target; and the target's level."""
        if self.usual is None:
            return windows, Level(np.zeros(1), np.ones(1))
        level = Level.of(history(snapshot, origins, self.span), self.usual[0])
        searches = Level.of(search_windows(snapshot, origins, self.span), self.usual[1:])
        windows, keywords = windows.copy(), len(snapshot.keywords)
        windows[:, :, :keywords] = searches.relative(windows[:, :, :keywords])
        if layout.history:
            windows[:, :, -1] = level.relative(windows[:, :, -1])
        return windows, level


@dataclass(frozen=True)
class Scalers:
    windows: Scaler
    ahead: Scaler
    targets: Scaler


@dataclass(frozen=True)
class FittedLstm(Fitted):
    layout: Sequences
    levels: Levels
    scalers: Scalers
    network: "LstmNetwork"
    found: Details

    def _apply(self, snapshot: Snapshot, origins: Origins) -> Array:
        windows, ahead = self.layout.split(snapshot, self.layout.inputs(snapshot, origins))
        windows, level = self.levels.removed(snapshot, origins, windows, self.layout)
        outputs = self.network.outputs(self.scalers.windows.scale(windows), self.scalers.ahead.scale(ahead))
        return level.absolute(self.scalers.targets.unscale(outputs))

    def predict(self, snapshot: Snapshot) -> Forecast:
        return self._apply(snapshot, np.array([snapshot.origin]))[0]

    def in_sample(self, snapshot: Snapshot) -> Array:
        samples = self.layout.samples(snapshot)
        fit = np.full(len(snapshot), np.nan)
        fit[samples.origins + 1] = self._apply(snapshot, samples.origins)[:, 0]
        return fit

    def details(self) -> Details:
        return self.found
