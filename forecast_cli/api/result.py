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
        """Return every table of the run folder, by the stem of its file."""
        return self.results.tables

    @property
    def forecasts(self) -> pd.DataFrame:
        """Return the table of forecasts, or raise an error if the run has none."""
        return self._table("forecasts")

    @property
    def metrics(self) -> pd.DataFrame:
        """Return the table of scores, or raise an error if the run has none."""
        return self._table("metrics")

    @property
    def datasets(self) -> dict[str, "Result"]:
        """Return a study's result on each dataset that could be used, by the dataset's name."""
        parts = dataset_folders(self.config)
        return {
            name: Result(run, self.folder and self.folder / parts[name])
            for name, run in self.results.datasets.items()
        }

    @property
    def manifest(self) -> Manifest:
        """Return the run's manifest: its kind and status, and the data and software that it rests on."""
        return self.results.manifest

    @property
    def config(self) -> dict[str, Any]:
        """Return the config, with its defaults spelt out."""
        return self.results.config

    @property
    def failures(self) -> list[Failure]:
        """Return the models and series that did not finish, each with its cause."""
        return self.manifest.failures

    @property
    def warnings(self) -> list[str]:
        """Return the run's warnings as plain text."""
        return list(map(str, self.manifest.warnings))

    @property
    def notes(self) -> list[str]:
        """Return the run's notes as plain text."""
        return list(map(str, self.manifest.notes))

    @property
    def notices(self) -> list[dict[str, Any]]:
        """Return the `code`, `text` and `fields` of each note, warning and assumption, for programs to match."""
        return [record for record in self.manifest.notices if "code" in record]

    def plot(self, series: str | None = None, *, language: Language | None = None) -> "Figure":
        """Return the main plot, of the named series if there are many."""
        from forecast_cli.report.plots import main_figure

        with self._speaking(language):
            self._table("forecasts")
            return main_figure(self.results, series)

    def save(self, parent: PathLike = "runs", *, language: Language | None = None) -> Path:
        """Write a new run folder inside `parent`, and return its path."""
        with self._speaking(language):
            folder = RunFolder.create(Path(parent), self.manifest.name)
            pipeline.save(
                replace(self.results, config=self.config | {"language": current_language()}), folder
            )
        return folder.path

    def paper_tables(
        self, steps: Sequence[int] = (), *, start: Date = None, end: Date = None
    ) -> dict[str, pd.DataFrame]:
        """Return the numbers of `forecast tables`, by the stems of its files.

        `start` and `end` score part of the test.
        """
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
        """Write a paper's tables as `forecast tables` does, and return their folder."""
        from forecast_cli.report.paper import paper_tables
        from forecast_cli.report.paper.span import within
        from forecast_cli.report.write import write_paper

        folder = None if out is None else Path(out)
        with self._speaking(language):
            results = within(self.results, start, end)
            return write_paper(results, paper_tables(results, list(steps)), folder, self.folder)

    def _speaking(self, language: Language | None) -> AbstractContextManager[None]:
        """Return a context in which messages are in this language, or else in the run's own."""
        return speaking(language or self.config.get("language"))

    def _table(self, name: str) -> pd.DataFrame:
        """Return the named table, or raise an error with the first failures, which may say why it is missing."""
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
    """Return the result that a run folder holds, be it of this release or an earlier one."""
    return Result(RunFolder(Path(folder)).read(), Path(folder))
