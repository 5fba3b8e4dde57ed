"""What `run` and `predict` return."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from forecast_cli import pipeline
from forecast_cli.core.errors import Failure, ForecastError
from forecast_cli.core.text import Language, _, current_language, speaking
from forecast_cli.runs.folder import RunFolder, dataset_folders
from forecast_cli.runs.results import Manifest, Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Date = str | date | None
PathLike = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class Result:
    results: Results
    folder: Path | None = None
    """Its run folder, if it was written or read from one."""

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table of the run folder, by the stem of its file."""
        return self.results.tables

    @property
    def forecasts(self) -> pd.DataFrame:
        return self._table("forecasts")

    @property
    def metrics(self) -> pd.DataFrame:
        return self._table("metrics")

    @property
    def datasets(self) -> dict[str, "Result"]:
        """A study's run on each dataset that could be used."""
        parts = dataset_folders(self.config)
        return {
            name: Result(run, self.folder and self.folder / parts[name])
            for name, run in self.results.datasets.items()
        }

    @property
    def manifest(self) -> Manifest:
        return self.results.manifest

    @property
    def config(self) -> dict[str, Any]:
        """The config, with its defaults spelt out."""
        return self.results.config

    @property
    def failures(self) -> list[Failure]:
        """The models and series that did not finish, each with its cause."""
        return self.manifest.failures

    @property
    def warnings(self) -> list[str]:
        return list(map(str, self.manifest.warnings))

    @property
    def notes(self) -> list[str]:
        return list(map(str, self.manifest.notes))

    @property
    def notices(self) -> list[dict[str, Any]]:
        """The `code`, `text` and `fields` of each note, warning and assumption, for programs to match."""
        return [record for record in self.manifest.notices if "code" in record]

    def plot(self, series: str | None = None, *, language: Language | None = None) -> "Figure":
        """The main plot, of the named series if there are many."""
        from forecast_cli.report.plots import main_figure

        with self._speaking(language):
            self._table("forecasts")
            return main_figure(self.results, series)

    def save(self, parent: PathLike = "runs", *, language: Language | None = None) -> Path:
        """Writes a new run folder inside `parent`, and returns its path."""
        with self._speaking(language):
            folder = RunFolder.create(Path(parent), self.manifest.name)
            pipeline.save(
                replace(self.results, config=self.config | {"language": current_language()}), folder
            )
        return folder.path

    def paper_tables(
        self, steps: Sequence[int] = (), *, start: Date = None, end: Date = None
    ) -> dict[str, pd.DataFrame]:
        """The numbers of `forecast tables`, by the stems of its files. `start` and `end` score part of the test."""
        from forecast_cli.report.paper import paper_tables
        from forecast_cli.report.paper.span import within

        found = paper_tables(within(self.results, start, end), list(steps))
        return {name: table.exact for name, table in found.items() if not isinstance(table, str)}

    def save_tables(
        self,
        out: PathLike | None = None,
        steps: Sequence[int] = (),
        *,
        start: Date = None,
        end: Date = None,
        language: Language | None = None,
    ) -> Path:
        """Writes them as `forecast tables` does, and returns their folder."""
        from forecast_cli.report.paper import paper_tables
        from forecast_cli.report.paper.span import within
        from forecast_cli.report.write import write_paper

        folder = None if out is None else Path(out)
        with self._speaking(language):
            results = within(self.results, start, end)
            return write_paper(results, paper_tables(results, list(steps)), folder, self.folder)

    def _speaking(self, language: Language | None) -> AbstractContextManager[None]:
        return speaking(language or self.config.get("language"))

    def _table(self, name: str) -> pd.DataFrame:
        if name not in self.tables:
            causes = "; ".join(failure.cause for failure in self.failures[:3])
            raise ForecastError(_("this run has no {table}. {causes}", table=name, causes=causes))
        return self.tables[name]

    def __repr__(self) -> str:
        return f"<Result of {self.manifest.kind} {self.manifest.name!r}: {', '.join(self.tables)}>"


def handed_back(results: Results, out: PathLike | None) -> Result:
    """Return the result, with a new run folder inside `out` if that is given."""
    return Result(results, None if out is None else Result(results).save(out))


def load(folder: PathLike) -> Result:
    """A run folder of this release or an earlier one."""
    return Result(RunFolder(Path(folder)).read(), Path(folder))
