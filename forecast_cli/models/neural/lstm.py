"""The LSTM of the Hangzhou study, and the same network with a GRU."""

from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field

from forecast_cli.models.lags import Sequences
from forecast_cli.models.neural.sequence import SequenceModel
from forecast_cli.models.neural.training import LEARNING, QUICK

if TYPE_CHECKING:
    from forecast_cli.models.neural.torch_network import TorchNetwork


class Gated(SequenceModel):
    quick_options, learning_options = QUICK, LEARNING

    hidden: int = Field(64, ge=1, le=2048)
    """Recurrent units."""

    def network(
        self, layout: Sequences, features: int, known: int, rng: np.random.Generator
    ) -> "TorchNetwork":
        """Return an untrained LSTM or GRU, with its weights drawn from `rng`."""
        from forecast_cli.models.neural.torch_network import Recurrent, TorchNetwork

        body = Recurrent(self.type, features, self.hidden, layout.steps)
        # torch's own range, from a generator that gives the same draws in every release and on every device.
        return TorchNetwork(body, known).draw(self.hidden**0.5, rng)


class Lstm(Gated):
    """An LSTM that reads a window of the target, keywords and known columns, and gives every step at once."""

    type: Literal["lstm"] = "lstm"


class Gru(Gated):
    """The network of `lstm`, with gated recurrent units."""

    type: Literal["gru"] = "gru"
