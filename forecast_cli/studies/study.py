"""A study (its configs, its protocol, what it claims and shows), and a trial of it on one data set."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from forecast_cli.backtest.job import Job
from forecast_cli.config.spec import Switch
from forecast_cli.core.names import BASELINE
from forecast_cli.core.text import N_, _
from forecast_cli.report.marks import Mark
from forecast_cli.report.run import Run
from forecast_cli.report.run_tables import matching
from forecast_cli.report.tables.table import Table
from forecast_cli.runs.results import Manifest, Results

QUICK = Mark(
    N_("Quick run"), N_("This is a smoke test, far below the papers' settings. Its numbers mean nothing.")
)
PAPER, LEAK_FREE = N_("paper's protocol"), N_("leak-free")

Tree = dict[str, Any]
"""A resolved config, or some of its keys."""
Exhibits = dict[str, Table | None]
"""A paper's tables by the stems of their files, or None for one that the config does not give.

Their headings are translated when they are written.
"""


@dataclass(frozen=True)
class Claim:
    text: str
    pairs: Sequence[tuple[str, str]]
    """In each, the first model has the lower test error. The very first is the paper's own."""
    measures: Sequence[str]
    as_published: dict[str, str] = field(default_factory=dict)
    """Rivals that the paper's protocol runs in another way, under another name."""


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
    exhibits: Callable[["Trial"], Exhibits]
    """Its result tables first."""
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
        """Return the manifest of the main run."""
        return self.results.manifest

    @property
    def is_stand_in(self) -> bool:
        """Return whether it ran the config for real public data, in place of the paper's own."""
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
        """Return what kind of data it ran on, and that it was a quick run if it was."""
        return _("{source}, quick run", source=self.source) if self.quick else self.source

    @cached_property
    def run(self) -> Run:
        """Return the main run as reports take it, marked if it was a quick one."""
        return Run(self.results, (QUICK,) * self.quick)

    @property
    def models(self) -> list[str]:
        """Return the leak-free models other than the baselines, the main model first."""
        records = self.manifest.models
        return [record.name for record in records if not record.look_ahead and record.role != "baseline"]

    def protocols(self, model: str) -> dict[str, str]:
        """Return the model's name under each protocol. They are the same if no look-ahead switch reaches it."""
        twins = (r.name for r in self.manifest.models if r.look_ahead and r.twin == model)
        return {PAPER: next(twins, model), LEAK_FREE: model}

    def switches(self, models: Collection[str]) -> list[str]:
        """Return the look-ahead that the paper's protocol gives these models."""
        return sorted({switch for r in self.manifest.models if r.twin in models for switch in r.look_ahead})

    def rows(self, table: str, **where: object) -> pd.DataFrame:
        """Return the rows of a table that meet the conditions, from the run or else from its side run."""
        for results in filter(None, (self.results, self.side)):
            if len(rows := matching(results.tables.get(table, pd.DataFrame()), where)):
                break
        return rows

    def of_main(self, table: str, **where: object) -> dict[str, pd.DataFrame]:
        """Return the main model's rows of a table that meet the conditions, for each protocol that has any."""
        names = self.protocols(self.models[0]).items()
        return {
            protocol: rows for protocol, name in names if len(rows := self.rows(table, model=name, **where))
        }

    def score(self, model: str, measure: str, part: str = "test") -> tuple[float, float]:
        """Return a measure's mean and standard deviation over the repeats, or NaN for a model that did not finish."""
        if measure in ("max_ape", "min_ape"):
            each = self.percentage_errors(model).agg(measure.removesuffix("_ape"))
            return each.mean(), each.std()
        scores = self.rows("metrics", model=model, part=part).reindex(columns=[measure, f"{measure}_sd"])
        return tuple(scores.mean())

    def percentage_errors(self, model: str) -> pd.DataFrame:
        """Return the absolute percentage errors as shares, with a row per forecast and a column per repeat."""
        if (rows := self.rows("forecasts", model=model)).empty:
            return rows
        errors = (rows["forecast"] / rows["actual"].where(rows["actual"] != 0) - 1).abs()
        return rows.assign(error=errors).pivot(index=["origin", "date"], columns="repeat", values="error")

    @cached_property
    def test_points(self) -> int:
        """Return how many of seasonal naive's test forecasts have an actual value to be scored against."""
        return int(self.rows("forecasts", model=BASELINE).count().get("actual", 0))
