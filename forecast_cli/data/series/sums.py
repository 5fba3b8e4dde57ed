"""A target from its observations: each part's own values, less the subtotals, combined period by period."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from forecast_cli.core.errors import refusal
from forecast_cli.core.text import listed
from forecast_cli.data.missing import are_codes, is_usual_code
from forecast_cli.data.read.cells import group_ids
from forecast_cli.data.read.table import Table
from forecast_cli.data.series.completeness import lacking_parts
from forecast_cli.data.series.cumulative import meter_steps
from forecast_cli.data.series.flow import Flow
from forecast_cli.data.series.observations import Observations, Observer
from forecast_cli.data.series.rates import is_rate
from forecast_cli.data.series.reading import Reading
from forecast_cli.data.series.targets import Choice
from forecast_cli.data.series.variables import Cells


@dataclass(eq=False)
class Target(Choice):
    """One series on its way to a Dataset."""

    rows: Observations
    flow: Flow
    """As the latest step left it."""
    is_log: bool
    """Whether the file has a row for each event, and so none where nothing happened."""
    is_rate: bool
    watched: Sequence[Flow] = ()
    """It and its parts on the file's own periods, which the checks look at."""
    is_superseded: bool = False
    """Whether it ends because other series count its people from then on."""

    def end_before(self, period: np.ndarray, code: str) -> None:
        """Leave out the series' numbers from this period of its flow on, and record why."""
        rows, flow = self.rows, self.flow
        rows.leave_out(rows.clock.ending_in(rows.periods, flow.clock) >= period, code)
        self.flow = flow.without(flow.periods >= period)
        if flow.partial_sums is not None:
            self.flow = replace(self.flow, partial_sums=flow.partial_sums.loc[: period - 1])


def target_of(observer: Observer, choice: Choice) -> Target:
    """Return a series with one value for each of the file's own periods."""
    reading, spec = observer.reading, observer.reading.spec
    clock = observer.clock({choice.heading: choice.cells}, is_target=True)
    rows = observer.observations(choice.cells, clock, is_target=True)
    if not len(rows.values):
        raise refusal("outside_span", "{name} has no rows up to `end`.", name=choice.heading)
    is_log = spec.aggregate == "count"
    if spec.aggregate:
        observer.name_parts(rows)
    if spec.aggregate == "sum" and spec.cumulative != "always":
        is_log = group_ids(rows.periods, rows.parts).max() + 1 < 0.9 * len(rows.parts)
    _blank_codes(rows, reading, is_log)
    if spec.cumulative == "always":
        _take_meter_steps(rows, reading)
    if spec.aggregate not in (None, "count"):
        observer.drop_subtotals(rows, choice.cells)

    is_averaged = is_rate(choice, rows, spec)
    how = "sum" if spec.aggregate == "count" else spec.aggregate
    if is_averaged and how == "sum":
        how = "mean"
        reading.note(
            "rates_averaged", "The target is a rate, so the rows of a date are averaged and not summed."
        )
    flow = rows.combined(choice.series or choice.heading, how)
    if how == "sum" and len(rows.part_names) > 1:
        flow = _with_partial_sums(flow, rows, is_log, spec.absent == "zero")
    if spec.absent == "zero":
        flow = _with_zeros(flow, rows.table, choice.cells, spec.end)
    if reading.edits:
        flow = replace(
            flow, values=reading.edits.values(flow.values, flow.frequency.ends(flow.dates), "target")
        )
    if np.isnan(flow.values).all():
        raise refusal("no_values", "{where}: {names} has no values.", where=rows.table.where, names=flow.name)
    return Target(**vars(choice), rows=rows, flow=flow.without(), is_log=is_log, is_rate=is_averaged)


def _blank_codes(rows: Observations, reading: Reading, is_log: bool) -> None:
    """Leave out the numbers that stand for a missing value: the config's, or usual ones outside their part's range."""
    if reading.spec.missing is not None:
        rows.leave_out(np.isin(rows.values, reading.spec.missing), "codes_for_missing")
    elif not is_log and is_usual_code(rows.values).any():  # In a log of sales, -1 is a refund.
        is_code = rows.for_each_part(lambda own: are_codes(rows.values[own])) == 1
        if codes := [f"{code:.10g}" for code in np.unique(rows.values[is_code])]:
            reading.note(
                "codes_for_missing",
                "Read as missing values: {codes}. If they are real, set `missing: none`.",
                codes=listed(codes),
            )
        rows.leave_out(is_code, "codes_for_missing")


def _take_meter_steps(rows: Observations, reading: Reading) -> None:
    """Replace each part's readings by what its meter counted since the one before."""
    steps = rows.for_each_part(
        lambda own: meter_steps(rows.values[own], rows.periods[own], rows.clock.frequency)
    )
    rows.leave_out(np.isnan(steps), "meter")
    rows.values = steps
    reading.note(
        "meter",
        "The file has a meter's readings. Each value is the step from the one before, so one "
        "that follows a gap or a reset may be missing.",
    )


def _with_partial_sums(flow: Flow, rows: Observations, is_log: bool, absent_is_zero: bool) -> Flow:
    """Return the sum with a record of the periods in which it lacks a part."""
    values = rows.by_part(rows.values)
    has_row = rows.by_part(1.0 * (rows.reasons != "sums_left_out")) > 0
    is_blank = has_row & np.isnan(values)
    values[~has_row & absent_is_zero] = 0
    return replace(flow, partial_sums=lacking_parts(flow, values, is_blank, rows.part_names, is_log))


def _with_zeros(flow: Flow, table: Table, cells: Cells, end: str | None) -> Flow:
    """Return the flow with 0 in each period that has no row, up to the last in which the table has a value."""
    clock, is_valued = flow.clock, ~np.isnan(table.parsed(cells.column))
    last = min(clock.numbers(table.dates[is_valued]).max(), clock.span(None, end)[1])
    periods = np.arange(flow.first, last + 1)
    has_row = np.isin(periods, clock.numbers(table.dates[cells.records]))
    return replace(flow, values=np.where(has_row, flow.at(periods), 0))
