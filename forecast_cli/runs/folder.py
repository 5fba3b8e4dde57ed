"""A run on disk."""

import itertools
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Self

import pandas as pd
import yaml
from pandas.api.types import infer_dtype

from forecast_cli.config.dump import as_yaml
from forecast_cli.core import files
from forecast_cli.core.errors import ForecastError, InputError
from forecast_cli.core.text import _
from forecast_cli.runs.results import FORMAT_VERSION, Manifest, Results, TableRecord

_FRAME_NAME = "DataFrame.csv"
FRAME_FILE = f"source/{_FRAME_NAME}"
_LONGEST_INSIDE = 40
"""Characters in the path of a run's file, from its folder."""
_FORMAT_1 = TableRecord(
    text=[
        *("model", "series", "keyword", "holiday", "against", "setting", "value", "note", "reason", "stage"),
        *("component", "regime", "effect", "member", "part", "days", "weekday"),
    ],
    dates=["date", "origin", "start", "end"],
)
"""Its manifest did not describe the tables, whose headings were all our own."""


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def create(cls, parent: Path, name: str) -> Self:
        """Return a new folder inside `parent`, named for the time and the run."""
        path = first = parent / f"{datetime.now():%Y%m%d-%H%M%S}_{files.file_name(name)}"
        try:
            parent.mkdir(parents=True, exist_ok=True)
            for number in itertools.count(2):
                with suppress(FileExistsError):
                    path.mkdir()
                    break
                path = Path(f"{first}-{number}")
            # A path that is too long is found now, and not after the fits.
            longest = path / ("x" * _LONGEST_INSIDE)
            longest.touch()
            longest.unlink()
        except OSError as error:
            with suppress(OSError):
                path.rmdir()
            raise files.cannot_write(path, error, _LONGEST_INSIDE) from error
        return cls(path)

    @property
    def config(self) -> Path:
        """Return the path of the run's config."""
        return self.path / "config.yaml"

    @property
    def fits(self) -> Path:
        """Return the folder that holds each finished fit until the run is complete, so that it can be resumed."""
        return self.path / "fits"

    @property
    def is_started(self) -> bool:
        """Return whether a run has begun here, and so has written its manifest."""
        return (self.path / "manifest.json").exists()

    def part(self, name: str) -> "RunFolder":
        """Return the folder of one run of a sweep or a study."""
        return RunFolder(self.path / name)

    @contextmanager
    def writing(self, manifest: Manifest) -> Iterator[None]:
        """Keep the manifest's status on disk true while the block writes the run.

        It says `complete` only once everything in the block is on disk, and then the saved fits are deleted.
        """
        try:
            manifest.status, manifest.folder = "running", str(self.path.resolve())
            self._write_manifest(manifest)
            yield
            manifest.status = "complete"
            self._write_manifest(manifest)
        except BaseException as error:
            manifest.status = "interrupted" if isinstance(error, KeyboardInterrupt) else "failed"
            with suppress(ForecastError, OSError):
                self._write_manifest(manifest)
            if isinstance(error, OSError):
                raise files.cannot_write(self.path, error) from error
            raise
        shutil.rmtree(self.fits, ignore_errors=True)

    def _write_manifest(self, manifest: Manifest) -> None:
        """Write the manifest as manifest.json."""
        self._write("manifest.json", manifest.model_dump_json(indent=2).encode() + b"\n")

    def _write(self, name: str, content: bytes) -> None:
        """Write a file at this path inside the folder, making any folders that it needs."""
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        files.write_bytes(content, self.path / name)

    def write_sources(self, config: dict[str, Any], frame: bytes | None, kept: dict[str, bytes]) -> None:
        """Write the config and what it takes to run it again: any DataFrame, and the other files of source/."""
        if frame is not None:
            self._write(FRAME_FILE, frame)
            config = config | {"dataset": config["dataset"] | {"path": FRAME_FILE}}
        self._write("config.yaml", as_yaml(config).encode())
        for name, content in kept.items():
            self._write(f"source/{name}", content)

    def write(self, results: Results) -> None:
        """Write the sources and the tables, and describe each table in the manifest."""
        self.write_sources(results.config, results.frame, results.kept)
        for name, table in results.tables.items():
            self._write(f"{name}.csv", files.csv_bytes(table))
            results.manifest.tables[name] = TableRecord(
                rows=len(table),
                text=[heading for heading, column in table.items() if infer_dtype(column) == "string"],
                dates=list(table.select_dtypes("datetime")),
            )

    def manifest(self) -> Manifest:
        """Return the folder's manifest, or raise an error if it is unreadable or of a newer format."""
        try:
            record = json.loads((self.path / "manifest.json").read_bytes())
            if record["format_version"] > FORMAT_VERSION:
                raise InputError(
                    _(
                        "{path} was written by a newer release of forecast. Upgrade to open it.",
                        path=self.path,
                    )
                )
            return Manifest.model_validate(record)
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                _("{path} is not a run folder: it has no readable manifest.json.", path=self.path)
            ) from error

    def read(self) -> Results:
        """Return the results in the folder, with a study's runs, or raise an error if it is unfinished or damaged."""
        manifest = self.manifest()
        if manifest.status != "complete":
            raise InputError(
                _(
                    "{path} did not finish (status: {status}). Try `forecast run --resume`.",
                    path=self.path,
                    status=manifest.status,
                )
            )
        described = manifest.tables or {path.stem: _FORMAT_1 for path in sorted(self.path.glob("*.csv"))}
        tables = {name: self._table(name, record) for name, record in described.items()}
        try:
            config = yaml.safe_load(self.config.read_bytes()) if self.config.exists() else {}
        except yaml.YAMLError as error:
            raise _damaged(self.config, error) from error
        kept = {path.name: path.read_bytes() for path in sorted(self.path.glob("source/*.*"))}
        content = kept.pop(_FRAME_NAME, None)
        unusable = {failure.series for failure in manifest.failures if failure.model is None}
        parts = dataset_folders(config) if manifest.kind == "study" else {}
        datasets = {name: self.part(parts[name]).read() for name in parts if name not in unusable}
        return Results(manifest, config, tables, content, kept, datasets)

    def _table(self, name: str, record: TableRecord) -> pd.DataFrame:
        """Return a table from its CSV file, or raise an error if that is missing, unreadable or of another length."""
        path = self.path / f"{files.file_name(name)}.csv"
        if not path.exists():
            raise _damaged(self.path, _("{file} is missing.", file=path.name))
        try:
            table = files.read_csv(path, record.text, record.dates)
            is_cut_short = not path.read_bytes().endswith(b"\n")
        except (OSError, ValueError) as error:
            raise _damaged(path, error) from error
        if is_cut_short or record.rows not in (None, len(table)):
            raise _damaged(path, _("rows are missing, or were added."))
        return table


def dataset_folders(study: dict[str, Any]) -> dict[str, str]:
    """Return the folder of each dataset in a study's config. Numbers keep names apart that a file system would not."""
    names = enumerate(study.get("datasets", ()), start=1)
    return {name: f"{number:02}_{files.file_name(name)[:20]}" for number, name in names}


def _damaged(path: Path, cause: object) -> InputError:
    """Return the error for a file or folder that has changed since the run wrote it."""
    return InputError(_("{path} is not as the run wrote it: {cause}", path=path, cause=cause))
