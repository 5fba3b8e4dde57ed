"""A study (its configs, its protocol, what it claims and shows), and a trial of it on one data set."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from forecast_cli.backtest.job import Job
from forecast_cli.config.spec import Switch
from forecast_cli.core.names import BASELINE
from forecast_cli.core.text import N_, _
from forecast_cli.report.marks import Mark, marks
from forecast_cli.runs.results import Manifest, Results

QUICK = Mark(
    N_("Quick run"), N_("This is a smoke test, far below the papers' settings. Its numbers mean nothing.")
)
PAPER, LEAK_FREE = N_("paper's protocol"), N_("leak-free")

Tree = dict[str, Any]
"""A resolved config, or some of its keys."""


@dataclass(frozen=True)
class Claim:
    text: str
    pairs: Sequence[tuple[str, str]]
    """In each, the first model has the lower test error. The very first is the paper's own."""
    measures: Sequence[str]
    as_published: dict[str, str] = field(default_factory=dict)
    """Rivals that the paper's protocol runs in another way, under another name."""


@dataclass(frozen=True)
class Exhibit:
    """One table of a paper."""

    file: str
    caption: str
    shown: pd.DataFrame
    """Its headings are translated when it is written."""
    exact: pd.DataFrame
    """The numbers behind it, for the CSV."""
    notes: Sequence[str] = ()
    look_ahead: Sequence[str] = ()
    """The switches behind its column for the paper's protocol."""


@dataclass(frozen=True)
class Study:
    name: str
    place: str
    """Its name in a sentence."""
    title: str
    config: str
    """On the files in data/."""
    stand_in: str
    """The config on real public data of the same shape."""
    look_ahead: Sequence[Switch]
    claims: Sequence[Claim]
    exhibits: Callable[["Trial"], Iterator[Exhibit | None]]
    """Its result tables first. None for one that this config does not give."""
    figures: Sequence[str]
    """Our plots that stand for the paper's figures, in its order."""
    own_figure: str
    """A further plot, which stands for none."""
    settings: dict[str, Tree] = field(default_factory=dict)
    """By model type: the paper's own settings that are too slow for the shipped config."""
    side_run: Callable[[Job, Tree], Tree | None] = lambda job, tree: None
    """The changes to the config for a second run, whose models join the tables."""


@dataclass(frozen=True)
class Trial:
    """A study that has been run on one data set."""

    study: Study
    name: str
    """Its config's."""
    results: Results
    side: Results | None
    quick: bool

    @property
    def manifest(self) -> Manifest:
        return self.results.manifest

    @property
    def is_stand_in(self) -> bool:
        return self.name == self.study.stand_in

    @property
    def source(self) -> str:
        """Return what kind of data it ran on."""
        if self.manifest.simulated:
            return _("simulated data")
        public = self.results.config["dataset"].get("name")
        return _("real stand-in {name}", name=public) if public else _("your own data")

    @property
    def basis(self) -> str:
        return _("{source}, quick run", source=self.source) if self.quick else self.source

    @property
    def credit(self) -> str:
        return self.manifest.data.credit if self.manifest.data else ""

    @property
    def marks(self) -> list[Mark]:
        return marks(self.manifest.simulated) + [QUICK] * self.quick

    @property
    def models(self) -> list[str]:
        """The leak-free ones, the main model first."""
        records = self.manifest.models
        return [record.name for record in records if not record.look_ahead and record.role != "baseline"]

    def protocols(self, model: str) -> dict[str, str]:
        """The model's name under each protocol. They are the same if no switch reaches it."""
        twins = (r.name for r in self.manifest.models if r.look_ahead and r.twin == model)
        return {PAPER: next(twins, model), LEAK_FREE: model}

    def switches(self, *models: str) -> list[str]:
        """The look-ahead that the paper's protocol gives these models."""
        records = (record for record in self.manifest.models if record.twin in models)
        return sorted({switch for record in records for switch in record.look_ahead})

    def rows(self, table: str, model: str) -> pd.DataFrame:
        """A model's rows of a run folder's table. Empty if it failed or has none."""
        for results in filter(None, (self.results, self.side)):
            whole = results.tables.get(table)
            if whole is not None and (own := whole["model"] == model).any():
                return whole[own]
        return pd.DataFrame()

    def of_main(self, table: str, stage: str | None = None) -> dict[str, pd.DataFrame]:
        """Return the main model's rows of a table, or those of one keyword stage, for each protocol that has any."""
        found = {
            protocol: self.rows(table, name) for protocol, name in self.protocols(self.models[0]).items()
        }
        if stage:
            found = {protocol: rows[rows["stage"] == stage] for protocol, rows in found.items() if len(rows)}
        return {protocol: rows for protocol, rows in found.items() if len(rows)}

    @property
    def main_switches(self) -> list[str]:
        """Return the look-ahead that the paper's protocol gives the main model."""
        return self.switches(self.models[0])

    def score(self, model: str, measure: str, part: str = "test") -> tuple[float, float]:
        """The mean over the repeats, and their spread. NaN for a model that did not finish."""
        if measure in ("max_ape", "min_ape"):
            each = self.percentage_errors(model).agg(measure.removesuffix("_ape"))
            return float(each.mean()), float(each.std())
        metrics = self.rows("metrics", model)
        if metrics.empty or (row := metrics[metrics["part"] == part]).empty:
            return math.nan, math.nan
        return float(row.iloc[0][measure]), float(row.iloc[0].get(f"{measure}_sd", math.nan))

    def percentage_errors(self, model: str) -> pd.DataFrame:
        """Absolute, with a row for each forecast and a column for each repeat."""
        if (rows := self.rows("forecasts", model)).empty:
            return rows
        errors = (rows["forecast"] / rows["actual"].where(rows["actual"] != 0) - 1).abs()
        return rows.assign(error=errors).pivot(index=["origin", "date"], columns="repeat", values="error")

    @cached_property
    def test_points(self) -> int:
        rows = self.rows("forecasts", BASELINE)
        return 0 if rows.empty else int(rows["actual"].count())
