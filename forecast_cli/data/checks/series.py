"""The one pass over a target. It looks at each part on the file's own periods, since a sum hides the cause."""

from dataclasses import replace

import numpy as np

from forecast_cli.core.errors import refusal
from forecast_cli.data.checks.ending import final_zeros
from forecast_cli.data.checks.repeats import require_rows_once
from forecast_cli.data.checks.running_totals import require_flow
from forecast_cli.data.checks.units import require_one_unit
from forecast_cli.data.checks.unusual import Watched
from forecast_cli.data.findings import Finding
from forecast_cli.data.missing import suspected_code
from forecast_cli.data.series.coarser import require_one_frequency
from forecast_cli.data.series.flow import Flow
from forecast_cli.data.series.sums import Target
from forecast_cli.data.spec import DatasetSpec

_SHOWS_IN_SUM = 0.05


def parts_to_watch(target: Target, spec: DatasetSpec) -> list[Watched]:
    """Return the whole series and, if it is combined from several, each of its parts."""
    flow, rows = target.flow, target.rows
    watched = [Watched(flow)]
    if len(rows.part_names) > 1 and not target.is_log and spec.cumulative != "year":
        least = _SHOWS_IN_SUM * np.nanmean(flow.values)
        columns = rows.by_part(rows.values)[flow.periods - rows.periods[0]].T
        for name, values in zip(rows.part_names, columns, strict=True):
            values[np.isnan(flow.values)] = np.nan
            if not np.isnan(values).all():
                name = f"{flow.name} {name}" if target.choice.series else name
                watched.append(Watched(replace(flow, name=name, values=values), least))
    return watched


def check_series(target: Target, watched: list[Watched], spec: DatasetSpec) -> list[Finding]:
    """Raise an error for what would give a wrong forecast as it stands, and return warnings on what may."""
    where, findings = target.rows.table.where, list[Finding]()
    if not target.is_log:
        require_one_frequency(target.flow, where)
    if spec.aggregate in ("sum", "count"):
        findings += require_rows_once(target, spec.confirmed)
    for flow, least in watched:
        if spec.cumulative is None and not target.is_rate:
            findings += require_flow(flow, target.choice.target)
        if spec.missing is None and not target.is_log:
            _require_no_code(flow, where)
        require_one_unit(flow, where, spec.confirmed)
        findings += final_zeros(flow, least, spec.confirmed)
    return findings


def _require_no_code(flow: Flow, where: str) -> None:
    """Raise an error if a number seems to stand for a missing value, and is none of the usual codes."""
    if (code := suspected_code(flow.values[~np.isnan(flow.values)])) is not None:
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
