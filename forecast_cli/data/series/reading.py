"""One load in progress: its config, the files that it has opened, and what it has found so far."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import pandas as pd

from forecast_cli.core.files import sha256
from forecast_cli.core.options import as_list
from forecast_cli.core.snapshot import Array
from forecast_cli.data import catalog
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.findings import Finding, note
from forecast_cli.data.read.formats import content_of, matching_files
from forecast_cli.data.read.table import Table
from forecast_cli.data.spec import DatasetSpec

Role = Literal["target", "known", "search", "early_search"]
"""An early search does not share the target's `delay`."""


@dataclass(frozen=True)
class Edits:
    """How the audit makes up another future. Made-up rows are not checked."""

    rows: Callable[[Table], Table] = lambda table: table
    values: Callable[[Array, pd.DatetimeIndex, Role], Array] = lambda values, _ends, _role: values
    """Is given a variable's values, by period, and the instants at which those are published."""
    issues: Callable[[pd.DataFrame], pd.DataFrame] = lambda entries: entries
    """Is given the entries of bookings or forecasts."""


@dataclass
class Reading:
    """What every step of one load shares."""

    spec: DatasetSpec
    predicting: bool = False
    edits: Edits | None = None
    content: bytes | None = None
    """Stands in for the main file."""
    findings: list[Finding] = field(default_factory=list)
    hashes: dict[str, str] = field(default_factory=dict)
    rejected: dict[str, str] = field(default_factory=dict)
    """With many series: those that could not be used, and why."""
    is_simulated: bool = False
    regressor_cells: int = 0
    """Each series holds its own copy of the keywords, so these are limited in all."""

    def paths(self, options: FileOptions) -> list[Path]:
        """Return the files that a `path` stands for. Those of a public set are downloaded."""
        found: list[Path] = []
        for path in as_list(options.path):
            if self.content and path == self.spec.path:
                found.append(path)
            elif path.is_absolute():
                found += matching_files(path) or [path]
            else:
                found += catalog.files(str(self.spec.name), path.name)
        return list(dict.fromkeys(found))

    def opened(self, path: Path) -> bytes:
        """Return a file's bytes, and record their hash under its name, or its folder too if that is taken."""
        content = (path == self.spec.path and self.content) or content_of(path)
        if self.hashes.setdefault(path.name, digest := sha256(content)) != digest:
            self.hashes[f"{path.parent.name}/{path.name}"] = digest
        return content

    def edited(self, table: Table) -> Table:
        """Return the table as the audit alters it, or else as it is."""
        return self.edits.rows(table) if self.edits else table

    def take_findings(self, table: Table, columns: Collection[str]) -> None:
        """Record a table's findings, with only those left-out numbers that belong to the chosen `columns`."""
        for finding in table.findings:
            if (cells := finding.left_out) is not None:
                finding = replace(finding, left_out=cells[cells["heading"].isin([*columns, ""])])
            self.findings.append(finding)

    def note(self, code: str, template: str, /, **fields: object) -> None:
        """Record a note."""
        self.findings.append(note(code, template, **fields))

    def report_loss(self, message: str) -> None:
        """Record that later rows are not used: a choice in a backtest, and worth a warning in a prediction."""
        self.findings.append(Finding(message, "warning" if self.predicting else "note"))
