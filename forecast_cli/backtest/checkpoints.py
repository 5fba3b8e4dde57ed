"""Finished fits on disk, as JSON, so that a broken run can go on and a later run need not repeat them."""

import base64
import json
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from forecast_cli.backtest.units import Outcome
from forecast_cli.core.files import write_bytes

ARCHIVE = "fits.zip"
_DAMAGED = (OSError, ValueError, KeyError, TypeError, zipfile.BadZipFile)


def saved_fits(run: Path) -> Iterator[Traversable]:
    """Yield the file of each fit in a run folder, finished or not, and in the runs of its study or sweep."""
    yield from run.rglob("fits/*.json")
    for archive in run.rglob(ARCHIVE):
        with suppress(*_DAMAGED):
            yield from zipfile.Path(archive).iterdir()


@dataclass(frozen=True)
class Checkpoints:
    folder: Path | None
    """Where this run's fits go, if anywhere."""
    names: dict[str, str]
    """By a fit's key: its file's name, which is a hash of all that it rests on. A changed fit is never found."""
    saved: dict[str, Traversable]
    """By name: the files that are already there, or in a run that is reused."""

    def save(self, outcome: Outcome) -> None:
        """Write the outcome to its file, unless the fit failed: the cause may have gone by the next run."""
        if not outcome.failure:
            self._write(outcome.key, json.dumps(vars(outcome), default=_packed).encode())

    def load(self, key: str) -> Outcome | None:
        """Return the saved outcome, or None unless it is there and whole. A power cut can leave an empty file."""
        try:
            content = self.saved[self.names[key]].read_bytes()
            outcome = Outcome(**json.loads(content, object_hook=_unpacked))
        except _DAMAGED:
            return None
        self._write(key, content)
        return outcome

    def _write(self, key: str, content: bytes) -> None:
        """Write a fit's file, if this run keeps any."""
        if self.folder:
            self.folder.mkdir(exist_ok=True)
            write_bytes(content, self.folder / self.names[key])

    def archive(self) -> None:
        """Put the fits in one file beside their folder, which a finished run does not keep."""
        if self.folder:
            with zipfile.ZipFile(self.folder.with_name(ARCHIVE), "w") as archive:
                for path in sorted(self.folder.glob("*.json")):
                    archive.writestr(path.name, path.read_bytes())


def _packed(value: object) -> object:
    """Return an array, a table or one of its cells as JSON holds it.

    An array goes as its bytes, since spelling out a network's quantiles would take longer than its fit.
    """
    if isinstance(value, np.ndarray):
        return {"$array": base64.b64encode(value.astype("<f8").tobytes()).decode(), "shape": value.shape}
    if isinstance(value, pd.DataFrame):
        return {"$table": value.to_dict("list"), "dates": list(value.select_dtypes("datetime"))}
    return str(value)


def _unpacked(record: dict[str, Any]) -> object:
    """Return the array or the table that `_packed` was given, and any other record as it is."""
    if "$array" in record:
        return np.frombuffer(base64.b64decode(record["$array"]), "<f8").reshape(record["shape"]).copy()
    if "$table" in record:
        return pd.DataFrame(record["$table"]).astype(dict.fromkeys(record["dates"], "datetime64[us]"))
    return record
