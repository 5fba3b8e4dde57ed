"""The two roles that every model and every wrapper of models plays."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from forecast_cli.core.distribution import Prediction, joined
from forecast_cli.core.notices import from_record, to_record
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.core.text import Phrase, worded

Details = dict[str, pd.DataFrame]
"""What a fit can say about itself. Each table becomes `<key>.csv` in the run folder."""


class Part(NamedTuple):
    """A component's or a member's forecasts as (origin, step), and their weight in the sum."""

    forecast: Array
    weight: Array | float = 1.0


def total(parts: dict[str, Part]) -> Array:
    """Return the weighted sum of the parts' forecasts."""
    return np.sum([part.weight * part.forecast for part in parts.values()], axis=0)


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

    def parts(self, snapshots: Iterable[Snapshot]) -> dict[str, Part]:
        """Return the forecasts of each component or member, if the forecast is their `total`."""
        return {}

    def components(self, snapshot: Snapshot) -> dict[str, Snapshot]:
        """Return a snapshot of each part that has a target of its own."""
        return {}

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


class FittedInParts(Fitted):
    """A fit whose forecast is the `total` of its `parts`."""

    def predict_many(self, snapshots: Sequence[Snapshot]) -> list[Forecast]:
        return list(total(self.parts(snapshots)))

    def predict(self, snapshot: Snapshot) -> Forecast:
        return self.predict_many([snapshot])[0]


class Forecaster(Protocol):
    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return what is learned from the snapshot. All randomness comes from `rng`."""


def settings(**chosen: object) -> Details:
    """Return details of what a fit decided by itself, such as an order or a hidden size."""
    return {"settings": pd.DataFrame({"setting": list(chosen), "value": [str(v) for v in chosen.values()]})}


def notes(*texts: str) -> Details:
    """Return details that the user should read: they are printed and shown in the report."""
    return {"notes": _sentences("note", texts)} if texts else {}


def assumptions(*texts: str) -> Details:
    """Return details of what a prediction rests on that the user may need to overrule. They precede the numbers."""
    return {"assumptions": _sentences("assumption", texts)} if texts else {}


def _sentences(heading: str, texts: Sequence[str]) -> pd.DataFrame:
    """Return the sentences as a table. A cell keeps only a notice's text, so its record goes beside it."""
    table = pd.DataFrame({heading: list(map(str, texts))})
    if any(isinstance(text, Phrase) for text in texts):
        table["notice"] = [json.dumps(to_record(text)) for text in texts]
    return table


def sentences_in(table: pd.DataFrame, heading: str) -> list[str]:
    """Return the sentences that `notes` or `assumptions` was given, in the reader's language."""
    records = table.get("notice", [None] * len(table))
    return [
        worded(from_record(json.loads(record))) if isinstance(record, str) else str(text)
        for text, record in zip(table[heading], records, strict=True)
    ]


def merged(*parts: Details) -> Details:
    """Return the tables of all the parts, with those of one name joined."""
    found: dict[str, list[pd.DataFrame]] = {}
    for part in parts:
        for key, table in part.items():
            found.setdefault(key, []).append(table)
    return {key: pd.concat(tables, ignore_index=True) for key, tables in found.items()}
