"""Finished units on disk, as JSON, so that a broken run can go on."""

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
        if outcome.forecasts is None:
            return  # The cause may have gone by the time the run is resumed.
        record = {
            "seconds": outcome.seconds,
            "arrays": {
                name: value.tolist() for name, value in vars(outcome).items() if isinstance(value, np.ndarray)
            },
            "pieces": {name: values.tolist() for name, values in outcome.pieces.items()},
            "details": {name: table.to_dict("list") for name, table in outcome.details.items()},
        }
        self.folder.mkdir(exist_ok=True)
        write_text(json.dumps(record, default=str), self.folder / f"{outcome.key}.json")

    def load(self, key: str) -> Outcome | None:
        """None unless it is there and whole; a power cut can leave an empty file."""
        try:
            record = json.loads((self.folder / f"{key}.json").read_bytes())
        except (OSError, ValueError):
            return None
        details = {name: pd.DataFrame(columns) for name, columns in record["details"].items()}
        for table in details.values():
            if "date" in table:
                table["date"] = pd.to_datetime(table["date"])
        arrays = {name: np.array(values, dtype=float) for name, values in record["arrays"].items()}
        pieces = {name: np.array(values) for name, values in record["pieces"].items()}
        return Outcome(key, record["seconds"], pieces=pieces, details=details, **arrays)  # type: ignore[arg-type]
