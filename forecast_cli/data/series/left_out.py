"""The list of every number that was read and is not in a series."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from forecast_cli.core.notices import coded
from forecast_cli.core.text import ngettext
from forecast_cli.data.findings import Finding
from forecast_cli.data.series.sums import Target
from forecast_cli.data.series.timeline import is_chosen
from forecast_cli.data.spec import DatasetSpec

COLUMNS = ["file", "row", "column", "value", "code"]


def dropped_numbers(target: Target, spec: DatasetSpec) -> Iterator[pd.DataFrame]:
    """Yield the numbers in the config's span that a finished series does not hold, with the code of why.

    Whatever no step gave a reason for lies in a period that is not whole.
    """
    rows, flow = target.rows, target.flow
    rows.leave_out(np.isnan(flow.at(rows.clock.ending_in(rows.periods, flow.clock))), "incomplete_sums")
    is_listed = (rows.reasons != "") & is_chosen(rows.clock, rows.periods, spec)
    if is_listed.any():
        yield rows.table.cells(rows.column, rows.records[is_listed]).assign(code=rows.reasons[is_listed])


def left_out_list(findings: list[Finding], dropped: Iterable[pd.DataFrame]) -> pd.DataFrame | None:
    """Return the rows of left_out.csv, from the findings and the series' own drops, or None if there is none."""
    frames = [each.left_out.assign(code=each.code) for each in findings if each.left_out is not None]
    frames = [frame[COLUMNS] for frame in (*frames, *dropped) if len(frame)]
    if not frames:
        return None
    return pd.concat(frames).drop_duplicates(COLUMNS[:3]).sort_values(COLUMNS[:3], ignore_index=True)


def left_out_note(numbers: pd.DataFrame) -> Finding:
    """Return the note that gives the count and the sum of the numbers that were left out."""
    return Finding(
        coded(
            "left_out",
            ngettext(
                "{count:,} number that was read, {total:,.12g}, is not used. A run lists it in left_out.csv.",
                "{count:,} numbers that were read, which add up to {total:,.12g}, are not used. A run lists them "
                "in left_out.csv.",
                len(numbers),
                total=numbers["value"].sum(),
            ),
        )
    )
