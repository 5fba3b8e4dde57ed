"""What the reader of a forecast should know about its data. Warnings are for what may well make it wrong."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from forecast_cli.core.notices import code_of, coded, notice
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import N_, _, listed
from forecast_cli.data.checks.holidays import places_that_show
from forecast_cli.data.checks.renames import in_yaml, renames_among
from forecast_cli.data.completeness import PartialSums, never_whole
from forecast_cli.data.dataset import Data, Dataset
from forecast_cli.data.gaps import gap_note, runs_text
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
    doubtful = [dataset for dataset in datasets if dataset.partial_sums is not None][:_MOST_SERIES]
    found += [remark(dataset) for dataset in doubtful for remark in (_incomplete_sums, _closed_parts)]
    return [note for note in found if note]


def warnings_on(data: Data, spec: DatasetSpec) -> list[str]:
    found = list(map(_incomplete_end, data.datasets))
    if data.has_real_dates:
        wants_none = "holidays" in spec.model_fields_set and not spec.holidays
        found += [_renames(data.datasets), None if wants_none else _missing_holidays(data.datasets)]
    return few_of_each(warning for warning in found if warning)


def few_of_each(notices: Iterable[str]) -> list[str]:
    """The first few different ones of each kind, since a thousand series may all have the same fault."""
    kinds: dict[str | None, list[str]] = {}
    for sentence in dict.fromkeys(notices):
        kinds.setdefault(code_of(sentence), []).append(sentence)
    return [sentence for kind in kinds.values() for sentence in kind[:_MOST_SERIES]]


def zero_runs(values: pd.Series) -> list[tuple[int, int]]:
    return [
        (start, stop) for start, stop in stretches(values.to_numpy() == 0) if stop - start >= _SUSPECT_ZEROS
    ]


def joint_flow(targets: list[pd.Series]) -> pd.Series:
    """The sum of the largest series, which shows what they have in common."""
    if len(targets) == 1:
        return targets[0]
    largest = sorted(targets, key=lambda target: np.nansum(target.to_numpy()))[-20:]
    return pd.concat(largest, axis=1, sort=True).sum(axis=1, min_count=1).asfreq(largest[-1].index.freq)


def _name(dataset: Dataset) -> str:
    return str(dataset.series or dataset.target.name)


def _series_with_gaps(datasets: list[Dataset]) -> str | None:
    names = [str(dataset.series) for dataset in datasets if np.isnan(dataset.target.to_numpy()).any()]
    if not names:
        return None
    return notice(
        "gaps",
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
    return notice(
        "runs_of_zeros",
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
    return notice(
        "past_collapse",
        "From {first} to {last}, {name} is under half of what earlier years reached. If that will not recur, "
        "`exclude: [[{first}, {last}]]` under `dataset` keeps every model from learning it.",
        first=first,
        last=last,
        name=dataset.target.name,
    )


def _incomplete(dataset: Dataset, partial_sums: PartialSums, code: str, template: str) -> str | None:
    if partial_sums.empty:
        return None
    parts, marked = (
        [part for part in partial_sums["part"].unique() if part],
        np.bincount(partial_sums.index) > 0,
    )
    return coded(
        code,
        _(
            template,
            name=_name(dataset),
            spans=runs_text(dataset.dates(len(marked)), stretches(marked), dataset.frequency),
            parts=listed(parts, 5) if parts else _("some of the usual times"),
        ),
    )


def _incomplete_sums(dataset: Dataset) -> str | None:
    assert dataset.partial_sums is not None
    template = N_(
        "{name} is incomplete for {spans}, since {parts} had no value. Those are gaps. Where a part was "
        "closed, write 0 for it; `where` leaves a part out altogether."
    )
    partial_sums = dataset.partial_sums[never_whole(dataset.partial_sums)].loc[0 : len(dataset) - 1]
    return _incomplete(dataset, partial_sums, "incomplete_sums", template)


def _incomplete_end(dataset: Dataset) -> str | None:
    if dataset.partial_sums is None:
        return None
    partial_sums = dataset.partial_sums.loc[len(dataset) :]
    if len(partial_sums) == 1 and not partial_sums["part"].iloc[0]:
        return None  # A file may well end part of the way through a period.
    template = N_(
        "{name} is incomplete for {spans}, since {parts} had no value, so the data ends before then. Add "
        "those rows, with 0 if the part has closed."
    )
    return _incomplete(dataset, partial_sums, "incomplete_end", template)


def _closed_parts(dataset: Dataset) -> str | None:
    assert dataset.partial_sums is not None
    partial_sums = dataset.partial_sums[
        ~never_whole(dataset.partial_sums) & (dataset.partial_sums["part"] != "")
    ].loc[0:]
    firsts = partial_sums["part"].drop_duplicates()
    if firsts.empty:
        return None
    dates = dataset.target.index[firsts.index].strftime(dataset.frequency.iso_format)
    parts = [_("{part} from {date}", part=part, date=date) for part, date in zip(firsts, dates, strict=True)]
    return notice(
        "closed_parts",
        "{name} is the sum of the other parts while these have no values, since they seem to have closed: "
        "{parts}. If they are only missing, put those dates under `exclude`.",
        name=_name(dataset),
        parts=listed(parts, 5),
    )


def _renames(datasets: list[Dataset]) -> str | None:
    if not (renames := renames_among(datasets)):
        return None
    return notice(
        "renamed_series",
        "A series stops just as another starts. If only its name changed, join them with `rename: {names}` "
        "under `dataset`.",
        names=in_yaml(renames),
    )


def _missing_holidays(datasets: list[Dataset]) -> str | None:
    first, flow = datasets[0], joint_flow([dataset.target for dataset in datasets])
    if not (match := next(places_that_show(flow, first.frequency, first.calendar), None)):
        return None
    return notice(
        "unlisted_holidays",
        "The data stands out on the holidays of {place}, which the config lacks, so forecasts will miss such "
        "days. Add {place}, or your own place if it shares them, to `holidays` under `dataset`.",
        place=match.place if match.is_distinct else _(" or ").join([match.place, *match.rivals[:3]]),
    )
