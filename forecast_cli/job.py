"""A config and its data, turned into units of work."""

import hashlib
import platform
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from importlib import metadata
from typing import Literal, Self

from forecast_cli.backtest.plan import Plan, backtest_plan, future_plan, unscored_note
from forecast_cli.backtest.units import Unit, units_of
from forecast_cli.config.dump import as_yaml
from forecast_cli.config.lineup import Entry, lineup
from forecast_cli.config.spec import Config
from forecast_cli.data.dataset import Data, Dataset
from forecast_cli.data.records import parse_dates, read_records
from forecast_cli.errors import InputError
from forecast_cli.keywords.base import Stage
from forecast_cli.keywords.demand_graph import DemandGraph
from forecast_cli.results import DataRecord, Failure, Manifest, ModelRecord

_LIBRARIES = ("forecast-cli", "numpy", "pandas", "scipy", "statsmodels", "scikit-learn", "torch", "numba", "holidays", "EMD-signal", "chronos-forecasting")


@dataclass(frozen=True)
class Job:
    kind: Literal["run", "predict"]
    config: Config
    data: Data
    entries: list[Entry]
    plans: list[tuple[Dataset, Plan]]
    rejected: dict[str, str]

    @classmethod
    def backtest(cls, config: Config, data: Data) -> Self:
        return cls._planned("run", config, data, {})

    @classmethod
    def future(cls, config: Config, data: Data, horizons: dict[str | None, int]) -> Self:
        """The main model alone, past the end of each series."""
        return cls._planned("predict", config, data, horizons)

    @classmethod
    def _planned(
        cls, kind: Literal["run", "predict"], config: Config, data: Data, horizons: dict[str | None, int]
    ) -> Self:
        entries = lineup(config, any(not dataset.search.columns.empty for dataset in data.datasets))
        entries = [_with_tables(entry) for entry in entries if kind == "run" or entry.role == "main"]
        plans, rejected = [], dict(data.rejected)
        for dataset in data.datasets:
            try:
                if kind == "run":
                    plans.append((dataset, backtest_plan(dataset, config.split, config.intervals)))
                else:
                    horizon = horizons[dataset.series]
                    dataset.as_of(len(dataset) - 1, horizon)  # Names a known column that stops too early.
                    plans.append((dataset, future_plan(dataset, horizon, config.intervals)))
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

    def manifest(self) -> Manifest:
        datasets = [dataset for dataset, _ in self.plans]
        first, plan = self.plans[0]
        hashes = self.data.hashes | {
            stage.path.name: hashlib.sha256(stage.path.read_bytes()).hexdigest()
            for entry in self.entries
            for stage in entry.stages or ()
            if isinstance(stage, DemandGraph)
        }
        notes = list(self.data.notes)
        if self.kind == "run" and first.series is None:
            notes += unscored_note(plan, first)
        used = {switch for entry in self.entries for switch in entry.look_ahead}
        if idle := [switch for switch in self.config.look_ahead if switch not in used]:
            notes.append(f"look_ahead: {', '.join(idle)} changes no model of this run.")
        forecast_dates = first.dates(plan.origins[-1] + plan.horizon + 1)[plan.origins[0] + 1 :]
        return Manifest(
            kind=self.kind,
            name=self.config.name,
            created=now(),
            seed=self.config.seed,
            simulated=self.data.simulated,
            look_ahead=list(self.config.look_ahead),
            config_hash=hashlib.sha256(as_yaml(self.config).encode()).hexdigest(),
            data=DataRecord(
                target=str(first.target.name)
                if first.series is None
                else self.config.dataset.target or "value",
                frequency=first.frequency,
                hashes=hashes,
                fingerprint=hashlib.sha256(
                    "".join(dataset.fingerprint for dataset in datasets).encode()
                ).hexdigest(),
                series=[dataset.series for dataset in datasets if dataset.series is not None],
                credit=self.data.credit,
            ),
            horizon=max(plan.horizon for _, plan in self.plans),
            models=[
                ModelRecord(
                    name=entry.name,
                    type=entry.model.type,
                    role=entry.role,
                    repeats=entry.repeats,
                    look_ahead=list(entry.look_ahead),
                    twin=entry.twin,
                )
                for entry in self.entries
            ],
            failures=[Failure(series=series, cause=cause) for series, cause in self.rejected.items()],
            notes=notes,
            warnings=first.calendar.unpublished(forecast_dates) if first.calendar else [],
            versions=versions(),
        )


def _with_tables(entry: Entry) -> Entry:
    """Stages cannot read files, and a Dask worker may not have them."""

    def loaded(stage: Stage) -> Stage:
        return (
            stage.with_table(read_records(stage.path), parse_dates)
            if isinstance(stage, DemandGraph)
            else stage
        )

    return entry if entry.stages is None else replace(entry, stages=tuple(map(loaded, entry.stages)))


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


@cache
def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for library in _LIBRARIES:
        for distribution in metadata.distributions(name=library):
            found.setdefault(library, distribution.version)
    return found
