"""What a run found: a manifest, its config and long tables. Reports are made from this alone."""

from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel

from forecast_cli.core.errors import Failure
from forecast_cli.core.periods import Frequency

FORMAT_VERSION = 2


class ModelRecord(BaseModel):
    name: str
    type: str
    role: str
    """`main`, `rival`, `baseline` or `no_keywords`."""
    repeats: int = 1
    look_ahead: list[str] = []
    twin: str | None = None
    """For a look-ahead model, its leak-free twin; for `no_keywords`, the model that has them."""


class DataRecord(BaseModel):
    target: str
    frequency: Frequency
    hashes: dict[str, str]
    """SHA-256 of each file."""
    fingerprint: str
    """Of the target's values, however they were stored."""
    series: list[str] = []
    """Empty for a single series."""
    credit: str = ""


class TableRecord(BaseModel):
    """What a CSV file cannot say of itself."""

    rows: int | None = None
    text: list[str] = []
    dates: list[str] = []


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    status: Literal["running", "interrupted", "failed", "complete"] = "running"
    """A run that was killed stays `running`."""
    kind: Literal["run", "predict", "sweep", "compare", "reproduce", "review"]
    name: str
    created: str
    seed: int = 0
    simulated: bool = False
    look_ahead: list[str] = []
    config_hash: str = ""
    data: DataRecord | None = None
    horizon: int = 0
    models: list[ModelRecord] = []
    failures: list[Failure] = []
    notes: list[str] = []
    warnings: list[str] = []
    assumptions: list[str] = []
    """What a prediction rests on that its reader may need to overrule, such as a closure that goes on."""
    versions: dict[str, str] = {}
    plugins: dict[str, str] = {}
    """Where each plug-in's type came from: its package and version, or its file and that file's SHA-256."""
    weights: dict[str, str] = {}
    """The revision of each pretrained model: its commit on Hugging Face, or its folder's SHA-256."""
    tables: dict[str, TableRecord] = {}
    timings: dict[str, float] = {}
    """Seconds: `total`, and `fit:<model>` summed over each model's fits."""


@dataclass(frozen=True)
class Results:
    manifest: Manifest
    config: dict[str, Any]
    tables: dict[str, pd.DataFrame]
    """By file stem; docs/run-folder.md lists them. A table that does not apply is absent."""
    frame: bytes | None = None
    """A DataFrame that stood in for the data file, as the CSV that was read."""
    kept: dict[str, bytes] = field(default_factory=dict)
    """Other files under source/, by name: a prediction's scenario."""
