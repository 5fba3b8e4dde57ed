"""The one pass over a target. It looks at each part on the file's own periods, since a sum hides the cause."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from forecast_cli.core.errors import refusal
from forecast_cli.data.arrays import without_gaps
from forecast_cli.data.checks.ending import final_zeros
from forecast_cli.data.checks.repeats import require_rows_once
from forecast_cli.data.checks.running_totals import require_flow
from forecast_cli.data.checks.units import require_one_unit
from forecast_cli.data.findings import Finding
from forecast_cli.data.missing import suspected_code
from forecast_cli.data.series.coarser import require_one_frequency
from forecast_cli.data.series.flow import Flow
from forecast_cli.data.series.sums import Target
from forecast_cli.data.spec import DatasetSpec

_SHOWS_IN_SUM = 0.05


def check_series(target: Target, spec: DatasetSpec) -> Iterator[Finding]:
    """Raise an error for what would give a wrong forecast as it stands, and yield warnings on what may."""
    where, target.watched = target.rows.table.where, [target.flow]
    if not target.is_log:
        require_one_frequency(target.flow, where)
        if len(target.rows.part_names) > 1 and spec.cumulative != "year":
            target.watched += _parts(target)
    if spec.aggregate in ("sum", "count"):
        yield from require_rows_once(target, spec.confirmed)
    for flow in target.watched:
        if spec.cumulative is None and not target.is_rate:
            yield from require_flow(flow, target.heading)
        if spec.missing is None and not target.is_log:
            _require_no_code(flow, where)
        require_one_unit(flow, where, spec.confirmed)
        yield from final_zeros(flow, spec.confirmed)


def _parts(target: Target) -> Iterator[Flow]:
    """Yield each part of a combined series, in the periods in which that has a value."""
    flow, rows = target.flow, target.rows
    negligible = _SHOWS_IN_SUM * np.nanmean(flow.values)
    table = rows.by_part(rows.values)[flow.periods - rows.periods[0]]
    table[np.isnan(flow.values)] = np.nan
    for name, values in zip(rows.part_names, table.T, strict=True):
        if np.isfinite(values).any():
            name = f"{flow.name} {name}" if target.series else name
            yield replace(flow, name=name, values=values, negligible=negligible)


def _require_no_code(flow: Flow, where: str) -> None:
    """Raise an error if a number seems to stand for a missing value, and is none of the usual codes."""
    if (code := suspected_code(without_gaps(flow.values))) is not None:
        rows = np.flatnonzero(flow.values == code)
        raise refusal(
            "maybe_missing",
            "{where}: {name} is {code:.10g} on {count:,} dates, from {date}, as if that stood for a missing value. "
            "If so, set `missing: {code:.10g}`; or else `missing: none`.",
            where=where,
            name=flow.name,
            code=code,
            count=len(rows),
            date=flow.date_text(rows[0]),
        )
