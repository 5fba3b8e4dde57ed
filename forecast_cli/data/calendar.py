"""The working calendar."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast_cli.periods import Frequency


@dataclass(frozen=True)
class Calendar:
    places: tuple[str, ...]

    def columns(self, dates: pd.DatetimeIndex, frequency: Frequency) -> dict[str, np.ndarray]:
        return {}

    def inputs(self, columns: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        return {}
