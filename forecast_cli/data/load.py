"""From a config's `dataset:` to Data. Every command reads its data here."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from statistics import mode
from typing import TypeVar

import pandas as pd

from forecast_cli.core.errors import InputError, refusal
from forecast_cli.core.notices import code_of, coded
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import _, listed
from forecast_cli.data import catalog
from forecast_cli.data.calendars import with_calendars
from forecast_cli.data.checks.ending import drop_unfinished, require_one_kind_of_row
from forecast_cli.data.checks.known import refuse_hindsight
from forecast_cli.data.checks.remarks import (
    columns_past_target,
    series_notes,
    text_columns,
    unlisted_holidays,
)
from forecast_cli.data.checks.renames import renamed_choices, renamed_series
from forecast_cli.data.checks.series import check_series
from forecast_cli.data.checks.unusual import unusual_values
from forecast_cli.data.dataset import Data, Dataset
from forecast_cli.data.findings import Finding, note
from forecast_cli.data.issued.attach import with_issued
from forecast_cli.data.issued.target import reservations_table
from forecast_cli.data.read.sheets import read_table
from forecast_cli.data.read.table import Table
from forecast_cli.data.series.align import dataset_of
from forecast_cli.data.series.flow import Flow
from forecast_cli.data.series.left_out import dropped_numbers, left_out_list, left_out_note
from forecast_cli.data.series.network import end_subtotals
from forecast_cli.data.series.observations import Observer
from forecast_cli.data.series.reading import Edits, Reading
from forecast_cli.data.series.select import as_named, wanted_rows
from forecast_cli.data.series.sources import regressors_by_series
from forecast_cli.data.series.sums import Target, target_of
from forecast_cli.data.series.targets import Choice, candidates, chosen_series
from forecast_cli.data.series.timeline import in_span, resampled, wanted_frequency
from forecast_cli.data.spec import DatasetSpec, with_defaults
from forecast_cli.data.weather_credit import weather_credit

__all__ = ["Edits", "load"]

Chosen = TypeVar("Chosen", bound=Choice)
Made = TypeVar("Made")


def load(
    spec: DatasetSpec, frame: bytes | None = None, predicting: bool = False, edits: Edits | None = None
) -> Data:
    """Return the series that a config names, checked, with all findings and every number that was left out.

    `frame` is CSV that stands in for the main file. When `predicting`, keywords that have ended are left out.
    """
    is_tourism = spec.name == catalog.TOURISM
    with with_defaults(spec).as_files() as spec:
        reading = Reading(spec, predicting, edits, catalog.tourism_csv() if is_tourism else frame)
        main = (
            read_table(reading.paths(spec), spec, reading.opened) if spec.path else reservations_table(spec)
        )
        datasets, targets, dropped = _series_in(main, reading)
        datasets = with_issued(with_calendars(datasets, reading), reading)
        findings, left_out = reading.findings, None
        if not edits:
            findings = [*_remarks(datasets, targets, spec), *findings, *weather_credit(spec)]
            if (left_out := left_out_list(findings, dropped)) is not None:
                findings.append(left_out_note(left_out))
    credit = catalog.credit(spec.name)
    return Data(
        datasets,
        reading.hashes,
        findings,
        reading.rejected,
        reading.is_simulated,
        credit,
        not is_tourism,
        frame,
        left_out,
    )


def _series_in(main: Table, reading: Reading) -> tuple[list[Dataset], list[Target], list[pd.DataFrame]]:
    """Return the main table's usable series, the targets that they came from, and the numbers that are in none."""
    spec, rejected, whole = reading.spec, reading.rejected, as_named(reading.edited(main))
    table = wanted_rows(whole)
    offered, observer = candidates(table, spec), Observer(table, reading)
    choices = chosen_series(offered, spec)
    reading.take_findings(table, {choice.cells.column for choice in choices})

    targets = _each(partial(target_of, observer), choices, rejected)
    regressors = regressors_by_series(offered, choices, targets, observer)
    if not reading.edits:
        require_one_kind_of_row(table, targets, spec)
        reading.findings += [*text_columns(table), *renamed_choices(whole, offered, targets[0], spec)]
    usual = mode(wanted_frequency(target, spec) for target in targets)
    targets = _each(partial(_finished, usual, reading), targets, rejected)
    if spec.total and len(targets) > 1:
        end_subtotals(targets, reading)

    kept = [target for target in targets if target.flow]
    datasets = _each(lambda target: dataset_of(target, regressors(target), reading), kept, rejected)
    if not reading.edits and spec.name != catalog.TOURISM:
        reading.findings += renamed_series([each.flow for each in kept if not each.is_superseded], spec)
    if not (spec.series or spec.end or spec.frequency):
        reading.findings += columns_past_target(datasets[0], table)

    dropped = [
        cells for each in targets if each.series not in rejected for cells in dropped_numbers(each, spec)
    ]
    kept = [target for target in kept if target.series not in rejected]
    _excuse_those_outside(reading)
    dropped += [
        table.cells(*each.cells).assign(code=code_of(rejected[each.series]))
        for each in choices
        if each.series in rejected
    ]
    return datasets, kept, dropped


def _each(step: Callable[[Chosen], Made], choices: list[Chosen], rejected: dict[str, str]) -> list[Made]:
    """Return what a step makes of each series. Of many, one that it fails on is `rejected`, and the rest go on."""
    made = []
    for choice in choices:
        try:
            made.append(step(choice))
        except InputError as error:
            if choice.series is None:
                raise
            rejected[choice.series] = error.args[0]
    if not made:
        name, cause = next(iter(rejected.items()))
        message = _(
            "none of the {count:,} series can be used. {name}: {cause}",
            count=len(rejected),
            name=name,
            cause=cause,
        )
        raise InputError(coded(code_of(cause), message))
    return made


def _finished(usual: Frequency, reading: Reading, target: Target) -> Target:
    """Return one series checked, and on its final dates."""
    spec = reading.spec
    if wanted_frequency(target, spec) != usual:
        raise refusal(
            "other_frequency",
            "it is {frequency}, while most series are {usual}.",
            frequency=target.flow.frequency.adjective,
            usual=usual.adjective,
        )
    if not reading.edits:
        reading.findings += drop_unfinished(target, spec)
    target.flow = in_span(target, reading)
    if not reading.edits:
        reading.findings += list(check_series(target, spec))
    target.flow = resampled(target, reading)
    return target


def _excuse_those_outside(reading: Reading) -> None:
    """Take the series that have no rows in the config's span off the rejected ones, with a note."""
    if outside := [name for name, cause in reading.rejected.items() if code_of(cause) == "outside_span"]:
        reading.note(
            "outside_span",
            "Left out, since they have no rows in the span that is used: {names}.",
            names=listed(outside),
        )
    for name in outside:
        del reading.rejected[name]


def _remarks(datasets: list[Dataset], targets: list[Target], spec: DatasetSpec) -> Iterator[Finding]:
    """Yield the findings that need the finished series and their calendars."""
    for dataset in datasets if spec.known else ():
        refuse_hindsight(dataset, spec)
    yield from series_notes(datasets)
    watched: dict[Frequency, list[Flow]] = defaultdict(list)
    for target in targets:
        watched[target.rows.clock.frequency] += target.watched
    for flows in watched.values():
        yield from unusual_values(flows, spec.confirmed, datasets[0].calendar)
    if spec.name == catalog.TOURISM:
        yield note(
            "nominal_dates",
            "The source gives no dates. These are nominal, so month names and holidays mean nothing here.",
        )
    if spec.holidays or "holidays" not in spec.model_fields_set:
        yield from unlisted_holidays(datasets)
