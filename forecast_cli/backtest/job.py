"""A config and its data, turned into units of work."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, Self

from forecast_cli.backtest.plan import Plan, backtest_plan, future_plan
from forecast_cli.backtest.units import Unit, units_of
from forecast_cli.config.lineup import Entry, lineup
from forecast_cli.config.spec import Config
from forecast_cli.core.errors import InputError
from forecast_cli.data.dataset import Data, Dataset
from forecast_cli.data.read.records import parse_dates, read_records
from forecast_cli.keywords.base import Stage
from forecast_cli.keywords.demand_graph import DemandGraph


@dataclass(frozen=True)
class Job:
    kind: Literal["run", "predict"]
    config: Config
    data: Data
    entries: list[Entry]
    plans: list[tuple[Dataset, Plan]]
    rejected: dict[str, str]
    """With many series: those that cannot be read or planned, and why."""

    @classmethod
    def backtest(cls, config: Config, data: Data) -> Self:
        return cls._planned(
            "run", config, data, lambda dataset: backtest_plan(dataset, config.split, config.intervals)
        )

    @classmethod
    def future(cls, config: Config, data: Data, horizon_of: Callable[[Dataset], int]) -> Self:
        """The main model alone, past the end of each series."""

        def plan_of(dataset: Dataset) -> Plan:
            horizon = horizon_of(dataset)
            dataset.as_of(len(dataset) - 1, horizon)  # Names a known column that stops too early.
            return future_plan(dataset, horizon, config.intervals)

        job = cls._planned("predict", config, data, plan_of)
        # The saved config then gives the same forecasts without `--horizon` or `--until`.
        split = config.split.model_copy(update={"horizon": max(plan.horizon for _, plan in job.plans)})
        return replace(job, config=config.model_copy(update={"split": split}))

    @classmethod
    def _planned(
        cls, kind: Literal["run", "predict"], config: Config, data: Data, plan_of: Callable[[Dataset], Plan]
    ) -> Self:
        entries = lineup(config, any(not dataset.search.columns.empty for dataset in data.datasets))
        entries = [_with_tables(entry) for entry in entries if kind == "run" or entry.role == "main"]
        plans, rejected = [], dict(data.rejected)
        for dataset in data.datasets:
            try:
                plans.append((dataset, plan_of(dataset)))
            except InputError as error:
                if dataset.series is None:
                    raise
                rejected[dataset.series] = str(error)
        if not plans:
            series, cause = next(iter(rejected.items()))
            raise InputError(f"no series can be used. The first is {series}: {cause}")
        return cls(kind, config, data, entries, plans, rejected)

    def units(self) -> list[Unit]:
        seed = self.config.seed
        return [unit for dataset, plan in self.plans for unit in units_of(dataset, plan, self.entries, seed)]


def _with_tables(entry: Entry) -> Entry:
    """Stages cannot read files, and a Dask worker may not have them."""

    def loaded(stage: Stage) -> Stage:
        return (
            stage.with_table(read_records(stage.path), parse_dates)
            if isinstance(stage, DemandGraph)
            else stage
        )

    return entry if entry.stages is None else replace(entry, stages=tuple(map(loaded, entry.stages)))
