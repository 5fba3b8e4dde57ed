"""The back-propagation network of the Hangzhou study."""

from typing import Literal

from pydantic import Field

from forecast_cli.models.neural.feedforward import Feedforward
from forecast_cli.models.window import WindowModel


class Bp(Feedforward, WindowModel):
    """A network with one hidden layer, from a window of inputs to every step at once."""

    type: Literal["bp"] = "bp"
    goal: float = Field(0.001, ge=0)
    """Stop at this mean squared error on the scaled training rows."""
