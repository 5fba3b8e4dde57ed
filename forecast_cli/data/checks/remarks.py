"""What the reader of a forecast should know about its data. Warnings are for what may well make it wrong."""

import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import N_, _, listed
from forecast_cli.data.checks.holidays import places_that_show
from forecast_cli.data.dataset import Dataset, PartialSums
from forecast_cli.data.findings import Finding, note, warning
from forecast_cli.data.gaps import long_runs, runs_text
from forecast_cli.data.read.cells import folded, repeats, sample_positions
from forecast_cli.data.read.table import Table
from forecast_cli.data.series.completeness import never_whole

_AMOUNT = re.compile(r"\D{0,6}\d[\d., ]*\D{0,8}")


def series_notes(datasets: list[Dataset]) -> Iterator[Finding]:
    """Yield notes on gaps and on sums that lack a part, and for a lone series on its zeros and a past collapse."""
    first = datasets[0]
    if first.series is None:
        yield from chain(_gaps(first), _zeros(first), _collapse(first))
    elif names := [each.name for each in datasets if each.target.hasnans]:
        yield note(
            "gaps",
            "Gaps are never scored; {count:,} series have some: {names}.",
            count=len(names),
            names=listed(names, 5),
        )
    for dataset in datasets:
        if dataset.partial_sums is not None:
            yield from _partial_sums(dataset, dataset.partial_sums)


def _gaps(dataset: Dataset) -> Iterator[Finding]:
    """Yield a note that counts a series' missing periods, and names the holes that are too long to fill."""
    is_missing, frequency = dataset.target.isna(), dataset.frequency
    holes = long_runs(is_missing, frequency.short_gap + 1)
    if is_missing.any():
        yield note(
            "gaps",
            N_("{name} lacks {missing}; gaps are never scored. No model is trained on the holes: {spans}.")
            if holes
            else N_("{name} lacks {missing}; gaps are never scored."),
            name=dataset.name,
            missing=frequency.counted(is_missing.sum()),
            spans=runs_text(dataset.target.index, holes, frequency),
        )


def _zeros(dataset: Dataset) -> Iterator[Finding]:
    """Yield a note on a series' runs of zeros, other than nights."""
    frequency = dataset.frequency
    if zeros := long_runs(dataset.target == 0, frequency.season if frequency.within_day else 3):
        yield note(
            "runs_of_zeros",
            "Runs of zeros: {spans}. They count as real values; if they stand for missing data, put them under "
            "`exclude`.",
            spans=runs_text(dataset.target.index, zeros, frequency),
        )


def _collapse(dataset: Dataset) -> Iterator[Finding]:
    """Yield a note on the longest run of three or more months at under half of their best in earlier years."""
    months = dataset.target.resample("MS").mean().dropna()
    best = months.groupby(months.index.month).cummax()
    start, stop = max(stretches(months < best / 2), key=np.diff, default=(0, 0))
    # One that has not ended is the level to forecast from.
    if stop - start >= 3 and stop < len(months) and months.min() >= 0:
        first, last = months.index[[start, stop - 1]].strftime("%Y-%m")
        yield note(
            "past_collapse",
            "From {first} to {last}, {name} is under half of what earlier years reached. If that will not recur, "
            "`exclude: [[{first}, {last}]]` under `dataset` keeps every model from learning it.",
            first=first,
            last=last,
            name=dataset.name,
        )


def _partial_sums(dataset: Dataset, partial_sums: PartialSums) -> Iterator[Finding]:
    """Yield findings on the periods whose sum lacks a part: within the data, past its end, and since a part closed."""

    def fields(some: PartialSums) -> dict[str, str]:
        """Return the series' name, and these periods' spans and missing parts in words."""
        marked = np.bincount(some.index) > 0
        return {
            "name": dataset.name,
            "spans": runs_text(dataset.dates(len(marked)), stretches(marked), dataset.frequency),
            "parts": listed(filter(None, some["part"].unique()), 5) or _("some of the usual times"),
        }

    inside, beyond = partial_sums.loc[0 : len(dataset) - 1], partial_sums.loc[len(dataset) :]
    if len(gaps := inside[never_whole(inside)]):
        yield note(
            "incomplete_sums",
            "{name} is incomplete for {spans}, since {parts} had no value. Those are gaps. Where a part was "
            "closed, write 0 for it, or set `absent: zero`.",
            **fields(gaps),
        )
    # A file may well end part of the way through a period.
    if len(beyond) > 1 or any(beyond["part"]):
        yield warning(
            "incomplete_end",
            "{name} is incomplete for {spans}, since {parts} had no value, so the data ends before then. Add "
            "those rows, with 0 if the part has closed.",
            **fields(beyond),
        )
    closed = inside["part"][~never_whole(inside) & (inside["part"] != "")].drop_duplicates()
    if len(closed):
        dates = dataset.target.index[closed.index].strftime(dataset.frequency.iso_format)
        parts = [
            _("{part} from {date}", part=part, date=date) for part, date in zip(closed, dates, strict=True)
        ]
        yield note(
            "closed_parts",
            "{name} is the sum of the other parts while these have no values, since they seem to have closed: "
            "{parts}. If they are only missing, put those dates under `exclude`.",
            name=dataset.name,
            parts=listed(parts, 5),
        )


def columns_past_target(dataset: Dataset, table: Table) -> Iterator[Finding]:
    """Yield a note that suggests `known` for the main table's keywords that run past the target."""
    later = dataset.search.iloc[len(dataset) :].dropna(axis=1, how="all")
    if names := [name for name in later if name in table.columns and name not in dataset.ahead]:
        yield note(
            "values_past_target",
            "Past the target's end, there are values for {names}. Name a column under `known` if it is planned "
            "in advance, as a promotion is: of a keyword, models see only the past.",
            names=listed(names, 4),
        )


def unlisted_holidays(datasets: list[Dataset]) -> Iterator[Finding]:
    """Yield a warning if the data stands out on the holidays of a place that the config lacks."""
    first, targets = datasets[0], [dataset.target for dataset in datasets]
    for place in islice(places_that_show(targets, first.frequency, first.calendar), 1):
        if place or not first.calendar:
            yield warning(
                "unlisted_holidays",
                N_(
                    "The data stands out on the holidays of {place}, which the config lacks, so forecasts will miss "
                    "such days. Add {place}, or your own place if it shares them, to `holidays` under `dataset`."
                )
                if place
                else N_(
                    "The data stands out on holidays, which the config lacks, so forecasts will miss such days. Name "
                    "your country under `holidays`."
                ),
                place=place,
            )


def text_columns(table: Table) -> Iterator[Finding]:
    """Yield a note on columns of text that a user may take for series, such as 5 km, or numbers among errors."""
    sample = sample_positions(len(table))
    names = [
        name
        for name in table.labels
        if len(set(filter(_AMOUNT.fullmatch, map(folded, table[name].cells[sample])))) > 2
    ]
    # Where dates repeat, labels such as 1号线 tell the rows apart.
    if names and not repeats(table.dates):
        yield note(
            "text_columns",
            "Not used, since most of its cells are text: {names} in {where}.",
            names=listed(names),
            where=table.where,
        )
