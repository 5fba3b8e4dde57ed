"""A config and its data, turned into units of work."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, Self

from forecast_cli.backtest import panels, totals
from forecast_cli.backtest.plan import Plan, backtest_plan, future_plan, unscored_note
from forecast_cli.backtest.units import Fit, Unit, fits_of, units_of
from forecast_cli.config.lineup import Entry, lineup
from forecast_cli.config.spec import Config
from forecast_cli.core.errors import InputError, nearest
from forecast_cli.core.text import _
from forecast_cli.data.calendars import as_issued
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
    panel: list[Dataset]
    """Every series, retired ones too, if they share their dates."""
    rejected: dict[str, str]
    """With many series: those that cannot be read or planned, and why."""
    retired: list[Dataset]
    """The series of a panel that ended before anything that is forecast."""
    warnings: tuple[str, ...] = ()

    @classmethod
    def backtest(cls, config: Config, data: Data) -> Self:
        def plan_of(dataset: Dataset, longest: Dataset | None) -> Plan | None:
            try:
                return backtest_plan(dataset, config.split, config.intervals, longest)
            except InputError:
                if panels.has_retired(dataset):
                    return None
                raise

        return cls._planned("run", config, data, plan_of)

    @classmethod
    def future(cls, config: Config, data: Data, horizon_of: Callable[[Dataset], int]) -> Self:
        """The main model alone, past the end of each series."""

        def plan_of(dataset: Dataset, longest: Dataset | None) -> Plan | None:
            # A series that stopped lately may be a broken feed, which `--max-age` is there to catch.
            horizon = None if panels.is_long_gone(dataset) else horizon_of(dataset)
            if horizon is None or panels.has_retired(dataset):
                return None
            dataset.as_of(len(dataset) - 1, horizon)  # Names a known column that stops too early.
            return future_plan(dataset, horizon, config.intervals)

        issued = replace(data, datasets=[as_issued(dataset) for dataset in data.datasets])
        job = cls._planned("predict", config, issued, plan_of)
        # The saved config then gives the same forecasts without `--horizon` or `--until`.
        split = config.split.model_copy(update={"horizon": max(plan.horizon for dataset, plan in job.plans)})
        return replace(job, config=config.model_copy(update={"split": split}))

    @classmethod
    def _planned(
        cls,
        kind: Literal["run", "predict"],
        config: Config,
        data: Data,
        plan_of: Callable[[Dataset, Dataset | None], Plan | None],
    ) -> Self:
        entries = lineup(config, any(not dataset.search.columns.empty for dataset in data.datasets))
        entries = [_with_tables(entry) for entry in entries if kind == "run" or entry.role == "main"]
        panel = panel_of(config, data)
        longest = max(panel, key=len, default=None)
        plans, rejected, retired = [], dict(data.rejected), []
        for dataset in panel or data.datasets:
            try:
                plan = plan_of(dataset, longest)
            except InputError as error:
                if dataset.series is None:
                    raise
                rejected[dataset.series] = str(error)
                continue
            if plan:
                plans.append((dataset, plan))
            else:
                retired.append(dataset)
        if not plans:
            series, cause = next(iter(rejected.items()))
            raise InputError(
                _("no series can be used. The first is {series}: {cause}", series=series, cause=cause)
            )
        for entry in entries:
            entry.check_components(max(plan.origins[0] for dataset, plan in plans) + 1)
        names = [str(dataset.series) for dataset in panel or data.datasets if dataset.series]
        for name in config.above if isinstance(config.above, dict) else ():
            if name not in names:
                raise InputError(
                    _(
                        "above: there is no series {name!r}. Nearest: {names}.",
                        name=name,
                        names=_(", ").join(nearest(name, names)),
                    )
                )
        return cls(kind, config, data, entries, plans, panel, rejected, retired)

    def fits(self) -> list[Fit]:
        seed = self.config.seed
        return [fit for dataset, plan in self.plans for fit in fits_of(dataset, plan, self.entries, seed)]

    def units(self, fits: list[Fit] | None = None) -> list[Unit]:
        return units_of(self.fits() if fits is None else fits, panels.groups(self.panel))

    def limit_of(self, dataset: Dataset) -> float | None:
        above = self.config.above
        return above.get(str(dataset.series)) if isinstance(above, dict) else above

    def retirements(self) -> list[str]:
        return [
            _(
                "{series} ended on {date}, and is left out.",
                series=dataset.series,
                date=dataset.target.index[dataset.last_observed].strftime(dataset.frequency.iso_format),
            )
            for dataset in self.retired
        ]

    def description(self) -> list[str]:
        """What it would do."""
        dataset, plan = max(self.plans, key=lambda planned: len(planned[0]))
        dates = dataset.target.index[[plan.origins[0], plan.origins[-1]]].strftime(
            dataset.frequency.iso_format
        )
        fits = self.fits()
        return [
            _(
                "Origins: {count}, {first} to {last}, each with a horizon of {horizon}; "
                "{rows} training rows at the first.",
                count=len(plan.origins),
                first=dates[0],
                last=dates[1],
                horizon=plan.horizon,
                rows=plan.origins[0] + 1,
            ),
            _("Models: {names}.", names=_(", ").join(entry.name for entry in self.entries)),
            _(
                "Fits: {count}, of which {calibrating} calibrate the intervals.",
                count=len(fits),
                calibrating=sum(fit.block.calibrates for fit in fits),
            ),
            *unscored_note(plan, dataset),
            *self.retirements(),
        ]


def panel_of(config: Config, data: Data) -> list[Dataset]:
    """The series on their shared dates, after their total if the config asks for it. Empty if they share none."""
    panel = panels.on_shared_dates(data, config.dataset.total) or []
    if not config.dataset.total:
        return panel
    if data.rejected:
        series, cause = next(iter(data.rejected.items()))
        raise InputError(
            _("total: it would lack {series}, which cannot be used: {cause}", series=series, cause=cause)
        )
    if not panel:
        raise InputError(_("total: it needs two or more `series` that share their dates."))
    return [totals.total_of(panel), *panel]


def _with_tables(entry: Entry) -> Entry:
    """Stages cannot read files, and a Dask worker may not have them."""

    def loaded(stage: Stage) -> Stage:
        return (
            stage.with_table(read_records(stage.path), parse_dates)
            if isinstance(stage, DemandGraph)
            else stage
        )

    return entry if entry.stages is None else replace(entry, stages=tuple(map(loaded, entry.stages)))
