"""From raw tables to Datasets: one frequency, one run of dates, and nothing filled."""

from collections import Counter

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.periods import Frequency, typed_period
from forecast_cli.core.text import _, listed, ngettext
from forecast_cli.data import limits
from forecast_cli.data.calendars import with_calendars
from forecast_cli.data.dataset import Data, Dataset
from forecast_cli.data.errors import NeedsKeys
from forecast_cli.data.gaps import gap_note, require_coverage, span_text
from forecast_cli.data.read.raw import Raw, RawTable
from forecast_cli.data.resampling import Clock, resampled
from forecast_cli.data.spec import DatasetSpec, with_defaults


def align(raw: Raw, spec: DatasetSpec) -> Data:
    """Pure, and no value in the result rests on one that was published later."""
    spec = with_defaults(spec)
    targets = [table for table in raw.tables if table.role == "target"]
    others: dict[str | None, list[RawTable]] = {}
    for table in raw.tables:
        if table.role != "target":
            others.setdefault(table.series, []).append(table)
    frequencies = Counter(table.frequency for table in targets)
    usual = max(frequencies, key=frequencies.__getitem__, default=None)

    datasets, rejected, cells = [], dict(raw.rejected), 0
    shared: dict[tuple[RawTable, Clock], pd.DataFrame] = {}
    for table in targets:
        own = others.get(table.series, []) if table.series is not None else []
        try:
            if spec.frequency is None and table.frequency != usual:
                raise InputError(
                    _(
                        "it is {frequency}, while most series are {usual}.",
                        frequency=table.frequency,
                        usual=usual,
                    )
                )
            dataset = _dataset(table, own + others.get(None, []), spec, shared)
        except InputError as error:
            if table.series is None:
                raise
            rejected[table.series] = error
            continue
        datasets.append(dataset)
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
        raise NeedsKeys(message, cause.keys) if isinstance(cause, NeedsKeys) else InputError(message)
    notes = [*raw.notes, *_notes(raw, datasets)]
    causes = {name: str(error) for name, error in rejected.items()}
    data = Data(datasets, dict(raw.hashes), notes, causes, raw.simulated, raw.credit, raw.has_real_dates)
    return with_calendars(data, spec)


def _within(dates: pd.DatetimeIndex, frequency: Frequency, first: str | None, last: str | None) -> np.ndarray:
    inside = np.ones(len(dates), bool)
    if first is not None:
        # A week goes by its date, and any other period by all of its time.
        after = dates + pd.Timedelta(days=1) if frequency == Frequency.WEEKLY else frequency.ends(dates)
        inside &= after > typed_period(first).start_time
    if last is not None:
        inside &= frequency.starts(dates) <= typed_period(last).end_time
    return inside


def _target(table: RawTable, spec: DatasetSpec) -> tuple[pd.Series, Clock, int]:
    """The target on its final dates, its clock, and the number of its first period."""
    name, frequency = table.frame.columns[0], spec.frequency or table.frequency
    if frequency < table.frequency:
        raise InputError(
            _(
                "frequency: {name} is {frequency}, and cannot be made {wanted}.",
                name=name,
                frequency=table.frequency,
                wanted=spec.frequency,
            )
        )
    dates = table.frame.index
    inside = _within(dates, table.frequency, spec.start, spec.end)
    frame = table.frame[inside]
    if spec.exclude:
        excluded = np.any([_within(frame.index, table.frequency, *span) for span in spec.exclude], axis=0)
        frame = frame.mul(np.where(excluded, np.nan, 1.0), axis=0)
    clock = Clock.of(dates, frequency) if frequency == table.frequency else Clock(frequency)
    values = (
        resampled(frame, table.frequency, clock, total=True)[name].dropna() if len(frame) else frame[name]
    )
    if values.empty:
        raise NeedsKeys(
            _(
                "{name} covers {span}, and no whole {period} of it is left. Check `start`, `end`, "
                "`exclude` and `frequency`.",
                name=name,
                span=span_text(dates, table.frequency),
                period=frequency.noun,
            ),
            keys=["frequency", "start", "end"],
        )
    first, last = values.index[[0, -1]]
    start = pd.Timestamp(clock.starts(np.array(first))[()])
    offset = frequency.offset(dates[0] if frequency == table.frequency else start)
    index = pd.date_range(start, periods=last - first + 1, freq=offset, unit="us")
    return values.reindex(range(first, last + 1)).set_axis(index), clock, first


def _dataset(
    table: RawTable,
    others: list[RawTable],
    spec: DatasetSpec,
    shared: dict[tuple[RawTable, Clock], pd.DataFrame],
) -> Dataset:
    target, clock, first = _target(table, spec)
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
            frame = resampled(other.frame, other.frequency, clock, total=False)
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
    if others:
        # A park and its keyword may share a name.
        search = search.rename(columns={name: f"{name}@total" for name in (target.name, *known)})
        if search.columns.has_duplicates:
            twice = listed(search.columns[search.columns.duplicated()].unique())
            raise InputError(
                _("search: several entries give the keyword {twice}. Choose with `columns`.", twice=twice)
            )
        _require_coverage(target, search, known, others, clock.frequency)
    ahead = {name: spec.delay for name, early in zip(search, runs_ahead, strict=True) if early and spec.delay}
    return Dataset(clock.frequency, target, search, known, ahead, series=table.series)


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
        raise NeedsKeys(
            _(
                "{target_file} dates each week by a {weekday}. To match it with {search_file}, set "
                "`week_dated_by` to first_day or last_day.",
                target_file=target.where,
                weekday=target.frame.index[0].day_name(),
                search_file=other.where,
            ),
            keys=["week_dated_by"],
        )


def _running_total_note(dataset: Dataset) -> str | None:
    """Statistics offices often publish the year to date, which is easy to forecast and of little use."""
    values = dataset.target.dropna()
    new_year = np.diff(values.index.year) > 0
    if dataset.frequency != Frequency.MONTHLY or new_year.sum() < 2:
        return None
    if not np.array_equal(np.diff(values) < 0, new_year):
        return None
    return _(
        "{name} looks like a total for the year to date. For each month's own flow, give those figures.",
        name=values.name,
    )


def _notes(raw: Raw, datasets: list[Dataset]) -> list[str]:
    frequency = datasets[0].frequency
    notes: list[str] = []
    if datasets[0].series is None:
        notes += filter(None, [gap_note(datasets[0].target, frequency), _running_total_note(datasets[0])])
    elif with_gaps := [str(dataset.series) for dataset in datasets if dataset.target.hasnans]:
        notes.append(
            _(
                "Gaps are never scored; {count:,} series have some: {names}.",
                count=len(with_gaps),
                names=listed(with_gaps, 5),
            )
        )
    if any(table.role == "target" and table.frequency != frequency for table in raw.tables):
        notes.append(
            _("The target is summed by {period}; an incomplete {period} is left out.", period=frequency.noun)
        )
    coarse = [t for t in raw.tables if t.role == "search" and frequency < t.frequency]
    if coarse:
        notes.append(
            ngettext(
                "For {count:,} {frequency} keyword, each {period} takes the newest value that was "
                "published by then.",
                "For {count:,} {frequency} keywords, each {period} takes the newest value that was "
                "published by then.",
                len({name for table in coarse for name in table.frame}),
                frequency=coarse[0].frequency,
                period=frequency.noun,
            )
        )
    return notes
