"""From raw tables to Datasets: one frequency, one run of dates, and nothing filled."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import _, listed
from forecast_cli.data import limits
from forecast_cli.data.calendars import with_calendars
from forecast_cli.data.checks.changes import Changes, remarks_on
from forecast_cli.data.checks.remarks import few_of_each
from forecast_cli.data.checks.renames import other_name_warnings
from forecast_cli.data.dataset import Data, Dataset
from forecast_cli.data.errors import OutsideSpan
from forecast_cli.data.gaps import lacking_runs, require_coverage, span_text
from forecast_cli.data.rates import require_no_sum_of_rates
from forecast_cli.data.read.raw import Raw, RawTable
from forecast_cli.data.resampling import Clock, averaged
from forecast_cli.data.spec import DatasetSpec, with_defaults
from forecast_cli.data.target import frequency_for, target_from
from forecast_cli.data.totals import counted_twice, depths_of, is_named_total, within_note

_NO_COLUMNS = pd.Index([], dtype=object)


@dataclass
class _Work:
    """What the series of one config have in common."""

    spec: DatasetSpec
    predicting: bool
    checked: bool
    has_real_dates: bool
    averages: dict[tuple[RawTable, Clock], pd.DataFrame] = field(default_factory=dict)
    changes: Changes = field(default_factory=Changes)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def align(raw: Raw, spec: DatasetSpec, predicting: bool = False, checked: bool = True) -> Data:
    """No value that a snapshot takes from the result rests on one that was published later.

    When `predicting`, keywords that have ended are left out. Only the audit's made-up rows are not `checked`.
    """
    spec = with_defaults(spec)
    targets = [table for table in raw.tables if table.role == "target"]
    others: dict[str | None, list[RawTable]] = {}
    for table in raw.tables:
        if table.role != "target":
            others.setdefault(table.series, []).append(table)
    frequencies = Counter(frequency_for(table, spec) for table in targets)
    usual = max(frequencies, key=frequencies.__getitem__, default=None)

    datasets, rejected, cells = [], dict(raw.rejected), 0
    work = _Work(spec, predicting, checked, raw.has_real_dates)
    for table in targets:
        own = others.get(table.series, []) if table.series is not None else []
        try:
            if frequency_for(table, spec) != usual:
                raise InputError(
                    _(
                        "it is {frequency}, while most series are {usual}.",
                        frequency=table.frequency.adjective,
                        usual=usual,
                    )
                )
            dataset = _dataset(table, own + others.get(None, []), work)
        except InputError as error:
            if table.series is None:
                raise
            rejected[table.series] = error
            continue
        datasets.append(replace(dataset, labels=table.labels, is_rate=table.is_rate))
        cells += dataset.target.size + dataset.search.size + dataset.known.size
        amount = _("{count:,} values", count=cells)
        limits.enforce(table.where, cells, 5 * limits.CELLS, amount, _("Use fewer series or keywords."))
    if not datasets:
        name, cause = next(iter(rejected.items()))
        message = _(
            "none of the {count:,} series can be used. {name}: {cause}",
            count=len(rejected),
            name=name,
            cause=cause,
        )
        if isinstance(cause, InputError):
            cause.args = (message,)
            raise cause
        raise InputError(message)
    work.changes.outside = [name for name, error in rejected.items() if isinstance(error, OutsideSpan)]
    if checked:
        require_no_sum_of_rates(
            spec, [each.series or str(each.target.name) for each in datasets if each.is_rate]
        )
    if spec.total and len(datasets) > 1:
        names = [str(dataset.series) for dataset in datasets]
        depths = depths_of(names, raw.main.indents() if raw.main else {})
        is_sum = _counted_twice(datasets, depths)
        is_within = is_sum & (depths > depths.min())
        work.changes.sums = list(compress(names, is_sum & ~is_within))
        work.notes += [within_note(compress(names, is_within))] if is_within.any() else []
        datasets = list(compress(datasets, ~is_sum))
    notes, warnings = remarks_on(work.changes, raw, datasets, spec, predicting)
    notes, warnings = few_of_each(work.notes) + notes, few_of_each(work.warnings) + warnings
    if checked and raw.main is not None:
        warnings += other_name_warnings(raw.main, targets[0].frame.iloc[:, 0], targets[0].frequency, spec)
    causes = {name: str(error) for name, error in rejected.items() if not isinstance(error, OutsideSpan)}
    data = Data(datasets, dict(raw.hashes), [*raw.notes, *notes], causes, raw.simulated, raw.credit)
    return with_calendars(replace(data, has_real_dates=raw.has_real_dates, warnings=warnings), spec)


def _counted_twice(datasets: list[Dataset], depths: np.ndarray) -> np.ndarray:
    """A total, a subtotal or an `of which` row that the file has of its own is no part."""
    names = [str(dataset.series) for dataset in datasets]
    numbers = [each.frequency.numbers(each.target.index.to_numpy()) for each in datasets]
    first = min(own[0] for own in numbers)
    values = np.zeros((max(own[-1] for own in numbers) - first + 1, len(names)))
    for at, dataset in enumerate(datasets):
        values[numbers[at] - first, at] = dataset.target.to_numpy()
    is_named = [any(map(is_named_total, [each.series, *each.labels.values()])) for each in datasets]
    values[:, [bool(each.labels) and named for each, named in zip(datasets, is_named, strict=True)]] = 0
    return counted_twice(values, names, np.array(is_named), depths)


def _dataset(table: RawTable, others: list[RawTable], work: _Work) -> Dataset:
    spec, shared = work.spec, work.averages
    found = target_from(table, spec, work.checked, work.has_real_dates)
    target, clock, first, partial_sums = found.values, found.clock, found.first, found.partial_sums
    work.notes += found.notes
    work.warnings += found.warnings
    if not others:  # With thousands of series, even empty tables take time to join.
        empty = pd.DataFrame(np.empty((len(target), 0)), target.index, _NO_COLUMNS)
        return Dataset(
            clock.frequency,
            target,
            empty,
            empty,
            series=table.series,
            partial_sums=partial_sums,
            withheld=found.withheld,
        )
    parts = []
    for other in others:
        _require_known_weeks(table, other, spec)
        if (other, clock) not in shared:
            if other.role == "known" and clock.frequency < other.frequency:
                raise InputError(
                    _(
                        "known: {names} needs a value for every {period}.",
                        names=listed(other.frame),
                        period=clock.frequency.noun,
                    )
                )
            frame = averaged(other.frame, other.frequency, clock)
            shared[other, clock] = frame.dropna(how="all")
        parts.append(shared[other, clock])

    def joined(role: str) -> tuple[pd.DataFrame, list[bool]]:
        mine = [(other, part) for other, part in zip(others, parts, strict=True) if other.role == role]
        rows = max([len(target), *(part.index[-1] - first + 1 for _other, part in mine if len(part))])
        rows = min(rows, len(target) + limits.PERIODS)
        names = [name for _other, part in mine for name in part.columns]
        limits.enforce_shape(table.where, rows, len(names))
        blocks = [part.reindex(range(first, first + rows)).to_numpy(float) for _other, part in mine]
        index = target.index
        if rows > len(target):
            index = pd.date_range(index[0], periods=rows, freq=index.freq, unit="us")
        frame = pd.DataFrame(np.hstack([np.empty((rows, 0)), *blocks]), index, names)
        return frame, [other.runs_ahead for other, part in mine for _name in part.columns]

    search, runs_ahead = joined("search")
    known = joined("known")[0]
    # A park and its keyword may share a name.
    search = search.rename(columns={name: f"{name}@total" for name in (target.name, *known)})
    if search.columns.has_duplicates:
        twice = listed(search.columns[search.columns.duplicated()].unique())
        raise InputError(
            _("search: several entries give the keyword {twice}. Choose with `columns`.", twice=twice)
        )
    ahead = {name: spec.delay for name, early in zip(search, runs_ahead, strict=True) if early and spec.delay}
    if work.checked:
        lacking = lacking_runs(target, search, clock.frequency)
        if work.predicting:
            ended = [
                n for n, runs in lacking.items() if runs[-1][1] == len(target) or spec.ends_with_keywords
            ]
            search, ahead = search.drop(columns=ended), {n: ahead[n] for n in ahead if n not in ended}
            work.changes.ended_keywords |= dict.fromkeys(ended)
        elif spec.ends_with_keywords and lacking:
            stop = min(runs[0][0] for runs in lacking.values())
            if [(0, len(target))] in lacking.values() and table.series is not None:
                raise OutsideSpan(_("it has no dates in common with the keywords."))
            target = target.iloc[: np.flatnonzero(target.iloc[: stop or None].notna())[-1] + 1]
            partial_sums = None if partial_sums is None else partial_sums.loc[: len(target) - 1]
            work.changes.ended_keywords |= dict.fromkeys(lacking)
        _require_coverage(target, search, known, others, clock.frequency)
    return Dataset(
        clock.frequency,
        target,
        search,
        known,
        ahead,
        series=table.series,
        partial_sums=partial_sums,
        withheld=found.withheld,
    )


def _require_coverage(
    target: pd.Series, search: pd.DataFrame, known: pd.DataFrame, tables: list[RawTable], frequency: Frequency
) -> None:
    def span_of(name: str) -> str:
        for table in tables:
            if name in table.frame and len(dates := table.frame[name].dropna().index):
                return span_text(dates, table.frequency)
        return _("other dates") if name.endswith("@total") else _("no dates")

    columns = pd.concat([search.iloc[: len(target)], known.iloc[: len(target)]], axis=1)
    require_coverage(target, columns, frequency, list(known), span_of)


def _require_known_weeks(target: RawTable, other: RawTable, spec: DatasetSpec) -> None:
    """Taking a week's last day for its first would hand the models six days of future searches."""
    if target.frequency != Frequency.WEEKLY or spec.week_dated_by or other.role != "search":
        return
    clock = Clock.of(target.frame.index, target.frequency)
    if clock.weekday != 0 and Clock.of(other.frame.index, other.frequency) != clock:
        raise InputError(
            _(
                "{target_file} dates each week by a {weekday}. To match it with {search_file}, set "
                "`week_dated_by` to first_day or last_day.",
                target_file=target.where,
                weekday=_(target.frame.index[0].day_name()),
                search_file=other.where,
            )
        )
