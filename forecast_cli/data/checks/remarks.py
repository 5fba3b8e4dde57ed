"""What the reader of a forecast should know about its data. Warnings are for what may well make it wrong."""

import numpy as np
import pandas as pd
import yaml

from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import _, listed
from forecast_cli.data.checks.calendars import places_that_show
from forecast_cli.data.checks.jumps import usual_before_slip
from forecast_cli.data.checks.renames import likely_renames
from forecast_cli.data.completeness import never_whole
from forecast_cli.data.dataset import Data, Dataset
from forecast_cli.data.gaps import gap_note, runs_text
from forecast_cli.data.spans import is_confirmed
from forecast_cli.data.spec import DatasetSpec

_SUSPECT_ZEROS = 3
"""This many zeros in a row may stand for a closure or for missing data."""
_MOST_SERIES = 5
"""Of many series with the same remark, so many are spelt out."""


def notes_on(data: Data) -> list[str]:
    datasets = data.datasets
    if datasets[0].series is None:
        (dataset,) = datasets
        found = [gap_note(dataset.target, dataset.frequency), _zeros(dataset), _collapse(dataset)]
    else:
        found = [_series_with_gaps(datasets)]
    doubtful = [dataset for dataset in datasets if dataset.doubts is not None][:_MOST_SERIES]
    found += [note(dataset) for dataset in doubtful for note in (_incomplete, _closed_parts)]
    return [note for note in found if note]


def warnings_on(data: Data, spec: DatasetSpec) -> list[str]:
    found: list[str | None] = []
    for of_each in (map(_incomplete_end, data.datasets), (_slip(dataset, spec) for dataset in data.datasets)):
        found += [warning for warning in of_each if warning][:_MOST_SERIES]
    if data.has_real_dates:
        wants_none = "holidays" in spec.model_fields_set and not spec.holidays
        found += [_renames(data.datasets), None if wants_none else _missing_holidays(data.datasets)]
    return [warning for warning in found if warning]


def zero_runs(values: pd.Series) -> list[tuple[int, int]]:
    return [
        (start, stop) for start, stop in stretches(values.to_numpy() == 0) if stop - start >= _SUSPECT_ZEROS
    ]


def joint_flow(datasets: list[Dataset]) -> pd.Series:
    """The sum of the largest series, which shows what they have in common."""
    if len(datasets) == 1:
        return datasets[0].target
    largest = sorted(datasets, key=lambda dataset: np.nansum(dataset.target.to_numpy()))[-20:]
    table = pd.concat([dataset.target for dataset in largest], axis=1, sort=True)
    return table.sum(axis=1, min_count=1).asfreq(largest[0].target.index.freq)


def in_yaml(value: object) -> str:
    return yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=1e9).strip()[1:-1]


def _name(dataset: Dataset) -> str:
    return str(dataset.series or dataset.target.name)


def _series_with_gaps(datasets: list[Dataset]) -> str | None:
    names = [str(dataset.series) for dataset in datasets if np.isnan(dataset.target.to_numpy()).any()]
    if not names:
        return None
    return _(
        "Gaps are never scored; {count:,} series have some: {names}.",
        count=len(names),
        names=listed(names, _MOST_SERIES),
    )


def _zeros(dataset: Dataset) -> str | None:
    frequency = dataset.frequency
    # Nights are no news.
    least = frequency.season if frequency.within_day else 0
    if not (zeros := [(start, stop) for start, stop in zero_runs(dataset.target) if stop - start >= least]):
        return None
    return _(
        "Runs of zeros: {spans}. They count as real values; if they stand for missing data, put them under "
        "`exclude`.",
        spans=runs_text(dataset.target.index, zeros, frequency),
    )


def _collapse(dataset: Dataset) -> str | None:
    """The longest run of months, if three or more, at under half of their best in earlier years."""
    months = dataset.target.resample("MS").mean().dropna()
    dates = pd.DatetimeIndex(months.index)
    best = months.groupby(dates.month).cummax()
    start, stop = max(
        stretches((months < best / 2).to_numpy()), key=lambda run: run[1] - run[0], default=(0, 0)
    )
    if stop - start < 3 or stop == len(months) or months.min() < 0:
        return None  # One that has not ended is the level to forecast from.
    first, last = dates[[start, stop - 1]].strftime("%Y-%m")
    return _(
        "From {first} to {last}, {name} is under half of what earlier years reached. If that will not recur, "
        "`exclude: [[{first}, {last}]]` under `dataset` keeps every model from learning it.",
        first=first,
        last=last,
        name=dataset.target.name,
    )


def _spans(dataset: Dataset, rows: pd.Index) -> str:
    marked = np.bincount(rows) > 0
    return runs_text(dataset.dates(len(marked)), stretches(marked), dataset.frequency)


def _incomplete(dataset: Dataset) -> str | None:
    assert dataset.doubts is not None
    doubts = dataset.doubts[never_whole(dataset.doubts)].loc[0 : len(dataset) - 1]
    if doubts.empty:
        return None
    if parts := [part for part in doubts["part"].unique() if part]:
        return _(
            "{name} is incomplete for {spans}, since {parts} had no value. Those are gaps. Where a part was "
            "closed, write 0 for it; `where` leaves a part out altogether.",
            name=_name(dataset),
            spans=_spans(dataset, doubts.index),
            parts=listed(parts, 5),
        )
    return _(
        "{name} is incomplete for {spans}, which lack some of their usual rows. Those are gaps. Where the "
        "place was closed, write 0.",
        name=_name(dataset),
        spans=_spans(dataset, doubts.index),
    )


def _incomplete_end(dataset: Dataset) -> str | None:
    if dataset.doubts is None:
        return None
    doubts = dataset.doubts.loc[len(dataset) :]
    parts = [part for part in doubts["part"].unique() if part]
    if parts:
        return _(
            "{name} is incomplete for {spans}, since {parts} had no value, so the data ends before then. Add "
            "those rows, with 0 if the part has closed.",
            name=_name(dataset),
            spans=_spans(dataset, doubts.index),
            parts=listed(parts, 5),
        )
    if len(doubts) < 2:
        return None  # A file may well end part of the way through a period.
    return _(
        "{name} is incomplete for {spans}, which lack some of their usual rows, so the data ends before then. "
        "Add those rows, with 0 where the place was closed.",
        name=_name(dataset),
        spans=_spans(dataset, doubts.index),
    )


def _closed_parts(dataset: Dataset) -> str | None:
    assert dataset.doubts is not None
    doubts = dataset.doubts[~never_whole(dataset.doubts) & (dataset.doubts["part"] != "")].loc[0:]
    firsts = doubts["part"].drop_duplicates()
    if firsts.empty:
        return None
    dates = dataset.target.index[firsts.index].strftime(dataset.frequency.iso_format)
    return _(
        "{name} is the sum of the other parts while these have no values, since they seem to have closed: "
        "{parts}. If they are only missing, put those dates under `exclude`.",
        name=_name(dataset),
        parts=listed(
            (_("{part} from {date}", part=part, date=date) for part, date in zip(firsts, dates, strict=True)),
            5,
        ),
    )


def _slip(dataset: Dataset, spec: DatasetSpec) -> str | None:
    values, frequency = dataset.target.to_numpy(), dataset.frequency
    usual = usual_before_slip(values, frequency)
    if usual is None or is_confirmed(dataset.target.index[-1], frequency, spec):
        return None
    return _(
        "The last value of {name}, {value:,.10g} on {date}, is {factor:,.10g} times the usual {usual:,.10g}. "
        "Correct it if it is a slip, or else set `confirmed: {date}`.",
        name=_name(dataset),
        value=values[-1],
        date=dataset.target.index[-1].strftime(frequency.iso_format),
        factor=float(f"{values[-1] / usual:.2g}"),
        usual=usual,
    )


def _renames(datasets: list[Dataset]) -> str | None:
    if not (renames := likely_renames(datasets)):
        return None
    return _(
        "A series stops just as another starts. If only its name changed, join them with `rename: {names}` "
        "under `dataset`.",
        names=in_yaml(renames),
    )


def _missing_holidays(datasets: list[Dataset]) -> str | None:
    first = datasets[0]
    if not (place := next(places_that_show(joint_flow(datasets), first.frequency, first.calendar), None)):
        return None
    return _(
        "The data stands out on the holidays of {place}, which the config lacks, so forecasts will miss such "
        "days. Add {place}, or your own place if it shares them, to `holidays` under `dataset`.",
        place=place,
    )
