"""Finished units on disk, as JSON, so that a broken run can go on."""

import base64
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from forecast_cli.backtest.units import Outcome
from forecast_cli.core.files import write_text


@dataclass(frozen=True)
class Checkpoints:
    folder: Path

    def save(self, outcome: Outcome) -> None:
        """Write the outcome to a JSON file named by its key, unless the fit failed."""
        if outcome.forecasts is None:
            return  # The cause may have gone by the time the run is resumed.
        record = {
            "seconds": outcome.seconds,
            "arrays": {
                name: _packed(value) for name, value in vars(outcome).items() if isinstance(value, np.ndarray)
            },
            "pieces": {name: values.tolist() for name, values in outcome.pieces.items()},
            "details": {name: table.to_dict("list") for name, table in outcome.details.items()},
        }
        self.folder.mkdir(exist_ok=True)
        write_text(json.dumps(record, default=str), self.folder / f"{outcome.key}.json")

    def load(self, key: str) -> Outcome | None:
        """Return the saved outcome, or None unless it is there and whole. A power cut can leave an empty file."""
        try:
            record = json.loads((self.folder / f"{key}.json").read_bytes())
        except (OSError, ValueError):
            return None
        details = {name: pd.DataFrame(columns) for name, columns in record["details"].items()}
        for table in details.values():
            if "date" in table:
                table["date"] = pd.to_datetime(table["date"])
        arrays = {name: _unpacked(**packed) for name, packed in record["arrays"].items()}
        pieces = {name: np.array(values) for name, values in record["pieces"].items()}
        return Outcome(key, record["seconds"], pieces=pieces, details=details, **arrays)  # type: ignore[arg-type]


def _packed(values: np.ndarray) -> dict[str, object]:
    """Return an array as its shape and its bytes in base64.

    Spelling out a network's quantiles would take longer than its fit.
    """
    return {"shape": values.shape, "data": base64.b64encode(values.astype("<f8").tobytes()).decode()}


def _unpacked(shape: list[int], data: str) -> np.ndarray:
    """Return the array that `_packed` was given."""
    return np.frombuffer(base64.b64decode(data), "<f8").reshape(shape).copy()
