"""A run on disk."""

import itertools
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Self

import yaml
from pydantic import ValidationError

from forecast_cli.core import files
from forecast_cli.core.errors import ForecastError, InputError
from forecast_cli.runs.results import FORMAT_VERSION, Manifest, Results

_TEXT_COLUMNS = {
    "model",
    "series",
    "keyword",
    "holiday",
    "against",
    "setting",
    "value",
    "note",
    "reason",
    "stage",
}
_TEXT_COLUMNS |= {"component", "regime", "effect", "member", "part", "days", "weekday"}
_DATE_COLUMNS = {"date", "origin", "start", "end"}


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def create(cls, parent: Path, name: str) -> Self:
        stem = f"{datetime.now():%Y%m%d-%H%M%S}_{files.file_name(name)}"
        try:
            parent.mkdir(parents=True, exist_ok=True)
            for number in itertools.count(1):
                path = parent / (stem if number == 1 else f"{stem}-{number}")
                with suppress(FileExistsError):
                    path.mkdir()
                    break
        except OSError as error:
            raise files.cannot_write(parent, error) from error
        return cls(path)

    @property
    def config(self) -> Path:
        return self.path / "config.yaml"

    @property
    def fits(self) -> Path:
        return self.path / "fits"

    @contextmanager
    def writing(self, manifest: Manifest) -> Iterator[None]:
        """The manifest says `complete` only once everything in the block is on disk."""
        try:
            manifest.status = "running"
            self._write_manifest(manifest)
            yield
            manifest.status = "complete"
            self._write_manifest(manifest)
        except BaseException as error:
            manifest.status = "interrupted" if isinstance(error, KeyboardInterrupt) else "failed"
            with suppress(ForecastError):
                self._write_manifest(manifest)
            if isinstance(error, OSError):
                raise files.cannot_write(self.path, error) from error
            raise
        shutil.rmtree(self.fits, ignore_errors=True)

    def _write_manifest(self, manifest: Manifest) -> None:
        files.write_text(manifest.model_dump_json(indent=2) + "\n", self.path / "manifest.json")

    def write_tables(self, results: Results) -> None:
        for name, table in results.tables.items():
            files.write_csv(table, self.path / f"{name}.csv")

    def manifest(self) -> Manifest:
        try:
            record = json.loads((self.path / "manifest.json").read_bytes())
            if record["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"{self.path} was written by a newer release of forecast. Upgrade to open it."
                )
            return Manifest.model_validate(record)
        except (OSError, ValueError, KeyError, TypeError, ValidationError) as error:
            raise InputError(f"{self.path} is not a run folder: it has no readable manifest.json.") from error

    def read(self) -> Results:
        manifest = self.manifest()
        if manifest.status != "complete":
            raise InputError(
                f"{self.path} did not finish (status: {manifest.status}). Try `forecast run --resume`."
            )
        tables = {}
        for path in sorted(self.path.glob("*.csv")):
            try:
                tables[path.stem] = files.read_csv(path, _TEXT_COLUMNS, _DATE_COLUMNS)
            except (OSError, ValueError) as error:
                raise InputError(f"{path} is not as the run wrote it: {error}") from error
        try:
            config = yaml.safe_load(self.config.read_bytes()) if self.config.exists() else {}
        except yaml.YAMLError as error:
            raise InputError(f"{self.config} is not as the run wrote it: {error}") from error
        return Results(manifest, config, tables)
