"""The back-propagation network of the Hangzhou study."""

from typing import ClassVar, Literal

from pydantic import Field

from forecast_cli.models.neural.feedforward import Feedforward
from forecast_cli.models.window import WindowModel


class Bp(Feedforward, WindowModel):
    """A network with one hidden layer, from a window of inputs to every step at once."""

    quick_options: ClassVar = {"epochs": 3, "hidden": 6}
    learning_options: ClassVar = {"epochs": 150, "hidden": 12, "learning_rate": 0.02, "patience": 20}

    type: Literal["bp"] = "bp"
    goal: float = Field(0.001, ge=0)
    """Stop at this mean squared error on the scaled training rows."""
