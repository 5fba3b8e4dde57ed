"""The two roles that every model and every wrapper of models plays."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Protocol

import numpy as np
import pandas as pd

from forecast_cli.core.distribution import Prediction, joined
from forecast_cli.core.notices import from_record, to_record
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.core.text import Phrase, worded

Details = dict[str, pd.DataFrame]
"""What a fit can say about itself. Each table becomes `<key>.csv` in the run folder."""


class Fitted(ABC):
    """Learned parameters. They are reused on any snapshot of the same series and horizon."""

    @abstractmethod
    def predict(self, snapshot: Snapshot) -> Forecast:
        """Return the forecast of each step after the snapshot's origin."""

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return the one-step fit to each training row, NaN where there is none."""
        return np.full(len(snapshot), np.nan)

    def predict_many(self, snapshots: Sequence[Snapshot]) -> list[Forecast]:
        """Return a forecast from each snapshot, which rests on that one alone. Overridden where a batch is faster."""
        return [self.predict(snapshot) for snapshot in snapshots]

    def distributions(self, snapshots: Sequence[Snapshot]) -> list[Prediction]:
        """Return each snapshot's forecast, with quantiles if the model sets `gives_ranges`. Others get theirs later."""
        return [Prediction(forecast) for forecast in self.predict_many(snapshots)]

    def from_origins(self, snapshot: Snapshot, origins: np.ndarray) -> Prediction:
        """Return the forecast from each of these rows of the snapshot, made from the rows through that one alone."""
        return joined(self.distributions([snapshot.rewind(origin) for origin in origins.tolist()]))

    def explanation(self, snapshot: Snapshot) -> dict[str, Array]:
        """Return named pieces that add up to the forecast, if the model can tell them apart."""
        return {}

    def details(self) -> Details:
        """Return the fit's tables and notes."""
        return {}


class FittedInOnePass(Fitted):
    """A fit that forecasts from many origins in one pass over the rows. Its other forecasts are cases of that."""

    @abstractmethod
    def from_origins(self, snapshot: Snapshot, origins: np.ndarray) -> Prediction: ...

    def distributions(self, snapshots: Sequence[Snapshot]) -> list[Prediction]:
        return [self.from_origins(each, np.array([each.origin]))[0] for each in snapshots]

    def predict(self, snapshot: Snapshot) -> Forecast:
        return self.distributions([snapshot])[0].point


class Forecaster(Protocol):
    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted: ...


def settings(**chosen: object) -> Details:
    """Details for what a fit decided by itself, such as an order or a hidden size."""
    return {"settings": pd.DataFrame({"setting": list(chosen), "value": [str(v) for v in chosen.values()]})}


def notes(*texts: str) -> Details:
    """Details that the user should read: they are printed and shown in the report."""
    return {"notes": _sentences("note", texts)} if texts else {}


def assumptions(*texts: str) -> Details:
    """What a prediction rests on that the user may need to overrule. They are said before the numbers."""
    return {"assumptions": _sentences("assumption", texts)} if texts else {}


def _sentences(heading: str, texts: Sequence[str]) -> pd.DataFrame:
    """A table keeps only a notice's text, so its record goes beside it."""
    table = pd.DataFrame({heading: list(map(str, texts))})
    if any(isinstance(text, Phrase) for text in texts):
        table["notice"] = [json.dumps(to_record(text)) for text in texts]
    return table


def sentences_in(table: pd.DataFrame, heading: str) -> list[str]:
    """Those that `notes` or `assumptions` was given, in the reader's language."""
    records = table.get("notice", [None] * len(table))
    return [
        worded(from_record(json.loads(record))) if isinstance(record, str) else str(text)
        for text, record in zip(table[heading], records, strict=True)
    ]


def merged(*parts: Details) -> Details:
    """Return the tables of all the parts, with those of one name joined."""
    found: Details = {}
    for key, table in (pair for part in parts for pair in part.items()):
        found[key] = pd.concat([found[key], table], ignore_index=True) if key in found else table
    return found
