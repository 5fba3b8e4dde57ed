"""What a run found: a manifest, its config and long tables. Reports are made from this alone."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import BaseModel, Field, WrapValidator, computed_field, model_validator

from forecast_cli.core.errors import Failure
from forecast_cli.core.notices import from_record, to_record
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import Phrase
from forecast_cli.models import MODELS

FORMAT_VERSION = 3
_SAID = ("notes", "warnings", "assumptions")
Sentence = Annotated[
    str, WrapValidator(lambda text, check: text if isinstance(text, Phrase) else check(text))
]
"""A notice, which validation would make a plain `str`, or a plain sentence."""


def _was_random(record: dict[str, Any]) -> bool:
    """Return whether a model's seed matters, from its repeats or its type. Formats 1 and 2 did not say."""
    return record["repeats"] > 1 or getattr(MODELS.kinds.get(record["type"]), "is_random", False)


class ModelRecord(BaseModel):
    name: str
    label: str | None = None
    """What reports call it, if not its name."""
    type: str
    role: str
    """`main`, `rival`, `baseline`, or the main one less an input: `no_keywords`, `no_bookings`, `no_forecasts`."""
    repeats: int = 1
    is_random: bool = Field(default_factory=_was_random)
    """Whether its seed matters."""
    look_ahead: list[str] = []
    twin: str | None = None
    """For a look-ahead model, its leak-free twin; for one less an input, the model that has it."""


class DataRecord(BaseModel):
    target: str
    frequency: Frequency
    hashes: dict[str, str]
    """SHA-256 of each file."""
    fingerprint: str
    """Of the target's values, however they were stored."""
    series: list[str] = []
    """Empty for a single series."""
    subtotals: dict[str, list[str]] = {}
    """The parts of each of a network's subtotals."""
    rates: list[str] = []
    """The series, or the lone target, that are averaged over time where a count is summed."""
    credit: str = ""

    @property
    def is_rate(self) -> bool:
        """Return whether every series is a rate."""
        return len(self.rates) == max(len(self.series), 1)


class TableRecord(BaseModel):
    """What a CSV file cannot say of itself."""

    rows: int | None = None
    text: list[str] = []
    dates: list[str] = []


class Since(BaseModel):
    """The earlier prediction that a run is compared with."""

    run: str
    origin: str


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    status: Literal["running", "interrupted", "failed", "complete"] = "running"
    """A run that was killed stays `running`."""
    kind: Literal["run", "predict", "sweep", "study", "compare", "reproduce", "review", "impact"]
    name: str
    created: str = Field(default_factory=lambda: datetime.now().astimezone().isoformat(timespec="seconds"))
    folder: str = ""
    """Where it was written, so that a copy of the project can find its own files."""
    seed: int = 0
    simulated: bool = False
    look_ahead: list[str] = []
    config_hash: str = ""
    data: DataRecord | None = None
    horizon: int = 0
    models: list[ModelRecord] = []
    since: Since | None = None
    totals_add: Literal["forecasts", "means"] | None = None
    """What a prediction's reports show and its totals add up: means for sparse counts, whose middle values would not.

    Before 0.4.0 it was neither: reports showed the middle values, and totals added the means.
    """
    controls: list[str] = []
    """Of an impact: the series that are taken to be unaffected."""
    failures: list[Failure] = []
    notes: list[Sentence] = []
    warnings: list[Sentence] = []
    assumptions: list[Sentence] = []
    """What a prediction rests on that its reader may need to overrule, such as a closure that goes on."""
    versions: dict[str, str] = {}
    plugins: dict[str, str] = {}
    """Where each plug-in's type came from: its package and version, or its file and that file's SHA-256."""
    weights: dict[str, str] = {}
    """The revision of each pretrained model: its commit on Hugging Face, or its folder's SHA-256."""
    tables: dict[str, TableRecord] = {}
    timings: dict[str, float] = {}
    """Seconds: `total`, and `fit:<model>` summed over each model's fits."""

    @property
    def record(self) -> DataRecord:
        """Return `data`, which only a folder of several runs lacks."""
        assert self.data
        return self.data

    @computed_field  # type: ignore[prop-decorator]
    @property
    def notices(self) -> list[dict[str, Any]]:
        """Return the code, template and fields behind each note, warning and assumption that has them."""
        said = [text for kind in _SAID for text in getattr(self, kind)]
        return [to_record(text) for text in said if isinstance(text, Phrase)]

    @model_validator(mode="before")
    @classmethod
    def _with_notices(cls, saved: dict[str, Any]) -> dict[str, Any]:
        """Return a saved manifest with its sentences as notices again, so that they can be worded in any language."""
        known = {text: text for text in from_record(saved.get("notices", []))}
        return saved | {kind: [known.get(text, text) for text in saved.get(kind, [])] for kind in _SAID}


@dataclass(frozen=True, eq=False)
class Results:
    manifest: Manifest
    config: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    """By file stem; docs/run-folder.md lists them. A table that does not apply is absent."""
    frame: bytes | None = None
    """A DataFrame that stood in for the data file, as the CSV that was read."""
    kept: dict[str, bytes] = field(default_factory=dict)
    """Other files under source/, by name: a prediction's scenario, and plug-ins."""
    datasets: dict[str, "Results"] = field(default_factory=dict)
    """Of a study: the run on each dataset that could be used."""

    @property
    def origin(self) -> pd.Timestamp:
        """Return the last date that a forecast was made from."""
        return self.tables["forecasts"]["origin"].max()

    def forecasts_as_shown(self) -> pd.DataFrame:
        """Return the forecasts that reports show and totals add up: middle values, or the means of sparse counts."""
        rows = self.tables["forecasts"]
        return with_means(rows) if self.manifest.totals_add == "means" else rows


def with_means(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows with their means, where they have any, in place of the forecast and the scenario."""
    means = {"forecast": "mean", "scenario": "scenario_mean"}
    return rows.assign(
        **{name: rows[mean].fillna(rows[name]) for name, mean in means.items() if mean in rows}
    )
