"""The shared part of torch networks that read a window in order: scaling, seeds and early stopping."""

from abc import abstractmethod
from functools import partial
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from pydantic import Field

from forecast_cli.core.forecaster import Fitted
from forecast_cli.core.options import Device
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.models.lags import Sequences
from forecast_cli.models.neural.training import Training, mean_square
from forecast_cli.models.scaling import Scaler
from forecast_cli.models.window import FittedWindow, RelativeModel, default_lags

if TYPE_CHECKING:
    from forecast_cli.models.neural.torch_network import TorchNetwork


class SequenceModel(Training, RelativeModel):
    quick_options: ClassVar = {"epochs": 3}
    learning_options: ClassVar = {"epochs": 150, "learning_rate": 0.02}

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
    device: Device = "cpu"
    """Where to train: `cpu`, `cuda` or `cuda:N`."""

    @abstractmethod
    def network(
        self, layout: Sequences, features: int, known: int, rng: np.random.Generator
    ) -> "TorchNetwork":
        """Return an untrained network for windows of this layout, with so many features and known columns."""

    def learn(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return the network trained by Adam on standardised windows, with the weights of the epoch that was kept."""
        from forecast_cli.models.neural.torch_network import checked_device, seeded

        device, known = checked_device(self.device), snapshot.known.shape[1]
        lags = self.lags or default_lags(snapshot)
        own_past = lags if self.history or not snapshot.keywords else 0
        layout = Sequences(own_past, lags, snapshot.horizon, self.levels(snapshot, lags))
        samples = layout.samples(snapshot)
        by_feature = _by_feature(*layout.split(samples.inputs, known))
        samples = samples.scaled(by_feature, Scaler.standard(samples.targets.ravel()))
        if self.early_stopping:
            samples = self.holding_out(samples)
        taught, held = samples[samples.is_taught], samples[samples.is_held]
        windows, ahead = layout.split(taught.inputs, known)

        with seeded(rng.spawn(1)[0]):
            network = self.network(layout, windows.shape[2], known, rng).to(device)
            on_rows = partial(_outputs, network, layout, known)
            trained = self.supervise(
                network.adam(windows, ahead, taught.targets, self.learning_rate, self.batch, rng),
                lambda _weights: (
                    mean_square(on_rows(held.inputs) - held.targets) if self.early_stopping else np.nan
                ),
            )
        network.cpu().load_state_dict(trained.weights)
        details = trained.details(**self.model_dump(include={"hidden"}), lags=lags)
        return FittedWindow(layout, *samples.scalers, on_rows, details)


def _by_feature(*sequences: Array) -> Scaler:
    """Return a scaler for flat rows that gives a feature one scale at every position.

    The same weights read all the positions.
    """
    each = [(Scaler.standard(np.vstack(part)), part.shape[1]) for part in sequences]  # type: ignore[call-overload]
    return Scaler(*np.hstack([np.tile([own.centre, own.spread], length) for own, length in each]))


def _outputs(network: "TorchNetwork", layout: Sequences, known: int, rows: Array) -> Array:
    """Return the network's outputs for flat rows of inputs."""
    return network.outputs(*layout.split(rows, known))
