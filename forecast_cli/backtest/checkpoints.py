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
            "forecasts": outcome.forecasts.tolist(),
            "in_sample": None if outcome.in_sample is None else outcome.in_sample.tolist(),
            "details": {name: table.to_dict("list") for name, table in outcome.details.items()},
        }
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
        in_sample = None if record["in_sample"] is None else np.array(record["in_sample"], dtype=float)
        return Outcome(key, record["seconds"], np.array(record["forecasts"], dtype=float), in_sample, details)
