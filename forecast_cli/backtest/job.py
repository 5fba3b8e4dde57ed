"""A config and its data, turned into units of work."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from forecast_cli.backtest import panels
from forecast_cli.backtest.amounts import in_own_unit
from forecast_cli.backtest.outside import read_forecasts
from forecast_cli.backtest.plan import (
    Block,
    Plan,
    TooShort,
    backtest_plan,
    future_plan,
    in_own_rows,
    unscored_note,
)
from forecast_cli.backtest.units import Fit, Unit, fits_of, units_of
from forecast_cli.config.lineup import LAST_YEARS_RULE, Entry, lineup
from forecast_cli.config.spec import Config
from forecast_cli.core.errors import InputError, nearest, refusal
from forecast_cli.core.notices import notice
from forecast_cli.core.text import _, listed
from forecast_cli.data.calendars import as_issued
from forecast_cli.data.dataset import Data, Dataset
from forecast_cli.data.findings import warning
from forecast_cli.data.hierarchy import Hierarchy
from forecast_cli.data.read.records import parse_dates, read_records
from forecast_cli.keywords.demand_graph import DemandGraph
from forecast_cli.models.last_year import have_a_year
from forecast_cli.models.outside import FromFile


@dataclass(frozen=True)
class Job:
    kind: Literal["run", "predict", "impact"]
    config: Config
    data: Data
    entries: list[Entry]
    plans: list[tuple[Dataset, Plan]]
    """A network's sums come first."""
    panel: list[Dataset]
    """Every series, retired ones too, if they share their dates."""
    rejected: dict[str, str]
    """With many series: those that cannot be read or planned, and why."""
    left_out: list[Dataset]
    """The series that ended before anything that is forecast, and the parts that opened after the last origin."""
    hierarchy: Hierarchy | None = None
    warnings: tuple[str, ...] = ()

    @classmethod
    def backtest(cls, config: Config, data: Data) -> Self:
        """Return the job that backtests every model of the lineup on each series."""

        def plan_of(dataset: Dataset, longest: Dataset | None) -> Plan | None:
            """Return the series' backtest plan, or None if it cannot be planned and its values have stopped."""
            try:
                return backtest_plan(dataset, config.split, config.intervals, longest)
            except InputError:
                if panels.is_silent(dataset):
                    return None
                raise

        job = cls.planned("run", config, data, plan_of)
        has_a_year = have_a_year(
            [plan.origins[0] for _dataset, plan in job.plans], data.datasets[0].frequency
        )
        return job.with_baseline(LAST_YEARS_RULE) if has_a_year else job

    @classmethod
    def future(cls, config: Config, data: Data, horizon_of: Callable[[Dataset], int]) -> Self:
        """Return the job that forecasts past the end of each series, with the main model alone."""

        def plan_of(dataset: Dataset, longest: Dataset | None) -> Plan | None:
            """Return the plan of one forecast from the series' last row, or None if the series has ended."""
            # A series that stopped lately may be a broken feed, which `--max-age` is there to catch.
            horizon = None if panels.is_long_gone(dataset) else horizon_of(dataset)
            if horizon is None or panels.has_retired(dataset):
                return None
            dataset.as_of(len(dataset) - 1, horizon)  # Names a known column that stops too early.
            return future_plan(dataset, horizon, config.intervals)

        issued = replace(data, datasets=[as_issued(dataset) for dataset in data.datasets])
        job = cls.planned("predict", config, issued, plan_of)
        # The saved config then gives the same forecasts without `--horizon` or `--until`.
        split = config.split.model_copy(update={"horizon": max(plan.horizon for dataset, plan in job.plans)})
        warnings = tuple(_silent_parts(job.panel if job.hierarchy else []))
        return replace(job, config=config.model_copy(update={"split": split}), warnings=warnings)

    @classmethod
    def planned(
        cls,
        kind: Literal["run", "predict", "impact"],
        config: Config,
        data: Data,
        plan_of: Callable[[Dataset, Dataset | None], Plan | None],
    ) -> Self:
        """Return the job with the plan that `plan_of` gives each series, and with a network's sums.

        Among many series, one that cannot be planned is rejected, and one whose plan is None is left out.
        """
        entries = lineup(config, any(not dataset.search.columns.empty for dataset in data.datasets))
        entries = [entry for entry in entries if kind == "run" or entry.role == "main"]
        data = _with_capacities(data, config)
        panel = panel_of(config, data)
        longest = max(panel, key=len, default=None)
        plans, rejected, unplanned = {}, dict(data.rejected), {}
        for dataset in panel or data.datasets:
            try:
                plans[dataset] = plan_of(dataset, longest)
            except InputError as error:
                if dataset.series is None:
                    raise
                unplanned[dataset] = error
        hierarchy = Hierarchy(panel) if config.dataset.total else None
        if hierarchy and any(plans.values()):
            new = [part for part, error in unplanned.items() if isinstance(error, TooShort)]
            plans = _with_sums(hierarchy, plans, new)
        rejected |= {str(each.series): str(error) for each, error in unplanned.items() if each not in plans}
        if not any(plans.values()):
            series, cause = next(
                iter(rejected.items()), (data.datasets[0].name, _("its values have stopped."))
            )
            raise InputError(
                _("no series can be used. The first is {series}: {cause}", series=series, cause=cause)
            )
        for entry in entries:
            entry.check_components(max(plan.origins[0] for plan in plans.values() if plan) + 1)
        names = [str(dataset.series) for dataset in (*plans, *unplanned) if dataset.series]
        for name in config.above if isinstance(config.above, dict) else ():
            require_series("above", name, names)
        for name, goals in config.goals.items():
            if isinstance(goals, dict):
                require_series("goals", name, names)
        planned = [(dataset, plan) for dataset, plan in plans.items() if plan]
        left_out = [dataset for dataset, plan in plans.items() if not plan]
        entries = [_with_tables(entry, config, planned) for entry in entries]
        return cls(kind, config, data, entries, planned, panel, rejected, left_out, hierarchy)

    @cached_property
    def sums(self) -> dict[str, list[str]]:
        """Return the parts of a network's total and of each subtotal, by name."""
        if self.hierarchy is None:
            return {}
        names = [str(part.series) for part in self.hierarchy.parts]
        return {name: [names[at] for at in places] for name, places in self.hierarchy.members.items()}

    def with_baseline(self, baseline: Entry) -> Self:
        """Return the job with a further baseline, unless a model is already called so."""
        is_taken = any(baseline.name in (entry.name, entry.label) for entry in self.entries)
        return self if is_taken else replace(self, entries=[*self.entries, baseline])

    def fits(self) -> list[Fit]:
        """Return a fit for each series, model, repeat and block of origins. A network's sums need none."""
        return [
            fit
            for dataset, plan in self.plans
            if plan.is_fitted
            for fit in fits_of(dataset, plan, self.entries, self.config.seed)
        ]

    def units(self, fits: list[Fit] | None = None) -> list[Unit]:
        """Return these fits, or else all of the job's, grouped into units of work."""
        return units_of(self.fits() if fits is None else fits, self.panel)

    def limit_of(self, dataset: Dataset) -> float | None:
        """Return the threshold that `above` sets for this series, if any."""
        above = self.config.above
        limit = above.get(str(dataset.series)) if isinstance(above, dict) else above
        return limit and in_own_unit(limit, dataset, self.config)

    def notes_on_left_out(self) -> list[str]:
        """Return a note on each series that is left out because it has ended or is too new."""
        return [
            notice(
                "series_ended",
                "{series} ended on {date}, and is left out.",
                series=dataset.series,
                date=_date_of(dataset, dataset.last_observed),
            )
            if panels.has_retired(dataset)
            else notice(
                "series_too_new",
                "{series} began on {date}, after the last origin.",
                series=dataset.series,
                date=_date_of(dataset, 0),
            )
            for dataset in self.left_out
        ]

    def description(self) -> list[str]:
        """Return sentences that say what the job would do: its origins, its models and its number of fits."""
        dataset, plan = max(self.plans, key=lambda planned: len(planned[0]))
        origins = _(
            "Origins: {count}, {first} to {last}, each with a horizon of {horizon}; "
            "{rows} training rows at the first.",
            count=len(plan.origins),
            first=_date_of(dataset, plan.origins[0]),
            last=_date_of(dataset, plan.origins[-1]),
            horizon=plan.horizon,
            rows=min(plan.origins[0] + 1, self.config.split.window or len(dataset)),
        )
        calibrates = [fit.block.calibrates for fit in self.fits()]
        return [
            origins,
            _("Models: {names}.", names=listed((entry.name for entry in self.entries), None)),
            _(
                "Fits: {count}, of which {calibrating} calibrate the intervals.",
                count=len(calibrates),
                calibrating=sum(calibrates),
            ),
            *unscored_note(plan, dataset),
            *self.notes_on_left_out(),
        ]


def _date_of(dataset: Dataset, row: int) -> str:
    """Return the row's date in ISO form."""
    return dataset.target.index[row].strftime(dataset.frequency.iso_format)


def require_series(key: str, name: str, names: list[str]) -> None:
    """Raise an error, which suggests the nearest names, if the config's `key` names a series that does not exist."""
    if name not in names:
        raise InputError(
            _(
                "{key}: there is no series {name!r}. Nearest: {names}.",
                key=key,
                name=name,
                names=listed(nearest(name, names)),
            )
        )


def _with_capacities(data: Data, config: Config) -> Data:
    """Return the data with the capacity that the config states for each series."""
    if (stated := config.dataset.capacity) is None:
        return data
    names = [each.name for each in data.datasets]
    by_name = stated if isinstance(stated, dict) else dict.fromkeys(names, stated)
    for name in by_name.keys() - data.rejected.keys():
        if config.dataset.total and name not in names:
            raise refusal(
                "capacity_of_sum",
                "capacity: {name!r} is none of the parts, whose capacities add up to a total's. For the chance that "
                "a total passes a limit, use `above`.",
                name=name,
            )
        require_series("capacity", name, names)
    bounded = [
        replace(each, capacity=in_own_unit(by_name.get(each.name, np.inf), each, config))
        for each in data.datasets
    ]
    passed = [
        warning(
            "over_capacity",
            "{name} has lately been as high as {value:,.10g}, but no forecast passes its `capacity` of {most:,.10g}.",
            name=each.name,
            value=highest,
            most=each.capacity,
        )
        for each in bounded
        if (highest := each.target.tail(4 * each.frequency.season).max()) > each.capacity
    ]
    return replace(data, datasets=bounded, findings=[*data.findings, *passed])


def panel_of(config: Config, data: Data) -> list[Dataset]:
    """Return the series on their shared dates, or an empty list if they share none.

    With `total`, it is an error if they share none or if any series was rejected.
    """
    panel = panels.on_shared_dates(data, config.dataset.total)
    if not config.dataset.total:
        return panel
    if data.rejected:
        series, cause = next(iter(data.rejected.items()))
        raise InputError(
            _("total: it would lack {series}, which cannot be used: {cause}", series=series, cause=cause)
        )
    if not panel:
        raise InputError(_("total: it needs two or more `series` that share their dates."))
    return panel


def _silent_parts(parts: list[Dataset]) -> Iterator[str]:
    """Yield warnings on the parts whose values stop early, which say whether the total still counts them.

    Only the user can tell a late feed from a gate that has closed.
    """
    silent: dict[bool, list[str]] = {}
    for part in parts:
        if panels.is_silent(part) and not (panels.is_long_gone(part) or part.is_superseded):
            date = part.frequency.written(part.target.index[part.last_observed])
            silent.setdefault(panels.has_retired(part), []).append(f"{part.series} ({date})")
    if False in silent:
        yield notice(
            "part_is_late",
            "The total includes a forecast for these parts, though their values stop early: {names}. "
            "If one has closed, write 0 for its later dates.",
            names=listed(silent[False]),
        )
    if True in silent:
        yield notice(
            "total_lacks_part",
            "The total lacks these parts, which are taken to have closed, since their values stop: {names}. "
            "If one is still open, add its rows; if not, write 0 for its later dates.",
            names=listed(silent[True]),
        )


def _with_sums(
    hierarchy: Hierarchy, plans: dict[Dataset, Plan | None], new: list[Dataset]
) -> dict[Dataset, Plan | None]:
    """Return the plans, with unfitted ones for the sums and for the parts that are too `new` for a model.

    Each has the network's origins from its start.
    """
    fitted = {part: plan for part, plan in plans.items() if plan}
    origins = {origin + hierarchy.late_by(part) for part, plan in fitted.items() for origin in plan.origins}
    usual = next(iter(fitted.values()))

    def unfitted(dataset: Dataset) -> Plan | None:
        """Return a plan without fits at the network's origins since the series began, or None if there are none."""
        own = in_own_rows([Block(tuple(sorted(origins)))], hierarchy.late_by(dataset), least=1)
        return replace(usual, blocks=tuple(own), is_fitted=False) if own else None

    sums = {total: plan for total in hierarchy.sums_of([*fitted, *new]) if (plan := unfitted(total))}
    return sums | plans | {part: unfitted(part) for part in new}


def _with_tables(entry: Entry, config: Config, plans: list[tuple[Dataset, Plan]]) -> Entry:
    """Return the entry with the files that its model and its stages name already read.

    They cannot read files, and a Dask worker may not have them.
    """
    if isinstance(model := entry.model, FromFile):
        return replace(entry, model=model.holding(read_forecasts(model.path, config.name, plans)))
    stages = entry.stages and tuple(
        stage.with_table(read_records(stage.path), parse_dates) if isinstance(stage, DemandGraph) else stage
        for stage in entry.stages
    )
    return replace(entry, stages=stages)
