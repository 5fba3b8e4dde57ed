"""The target of a config that has only reservations: what they came to on each night."""

from dataclasses import replace

import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.core.options import as_list
from forecast_cli.data.issued.bookings import read_bookings
from forecast_cli.data.read.sheets import read_frame
from forecast_cli.data.read.table import Table
from forecast_cli.data.series.reading import Reading
from forecast_cli.data.spec import DatasetSpec
from forecast_cli.data.totals import JOINER


def reservations_table(spec: DatasetSpec) -> Table:
    """Return a table of the rooms or guests that stayed on each night, up to the day of the export."""
    assert spec.bookings
    entries = read_bookings(spec.bookings, Reading(spec), spec.target, [])
    nights = entries.table.pivot_table("booked", "date", "series", "sum")
    days = pd.date_range(nights.index[0], min(entries.newest, nights.index[-1]), name="date")
    if not entries.are_changes or len(days) < 2:
        raise refusal(
            "no_target_file",
            "{where} lists no past reservations, so it cannot give the target. Set `path` to the file of actual "
            "figures.",
            where=entries.where,
        )
    name = spec.target or ("rooms" if "rooms" in entries.roles else "guests")
    # A night with no reservation had none, but only once its series has begun.
    nights = nights.reindex(days)
    frame = nights.fillna(0).where(nights.ffill().notna()).melt(value_name=name, ignore_index=False).dropna()
    labels, series = as_list(spec.series), frame.pop("series")
    if labels:
        frame[labels] = [label.split(JOINER, len(labels) - 1) for label in series]
    # The bookings' reader has applied `where` and `rename` already.
    for column in spec.where.keys() - labels:
        frame[column] = spec.where[column][0]
    table = read_frame(frame.reset_index(), entries.where, spec.model_copy(update={"rename": {}}))
    return replace(table, findings=())  # Its layout is not that of the file.
