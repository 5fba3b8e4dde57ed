"""Which days were abnormal?"""

import numpy as np
import pandas as pd

from forecast_cli.core.text import _, listed, ngettext
from forecast_cli.report.run import Run, marks_of
from forecast_cli.report.tables.columns import Layout, cells_of, listing
from forecast_cli.report.tables.table import Table
from forecast_cli.report.topics.misses import worst_first

FILE = "abnormal_days.csv"
BRIEF_ROWS = 8


def sentence(run: Run) -> str:
    """Return the sentence on the dates when the leading series fell far outside its range, if there are any."""
    if (rows := run.of_lead("abnormal")).empty:
        return ""
    return ngettext(
        "On {count:,} date, {target} fell far outside its range: {dates}.",
        "On {count:,} dates, {target} fell far outside its range: {dates}.",
        len(rows),
        target=run.name_of(),
        dates=listed(map(run.day_text, worst_first(rows)["date"]), 3),
    )


def table(run: Run) -> Table | str:
    """Return the table of the days that fell far outside their range, or else a sentence that there were none."""
    if (rows := run.table("abnormal")).empty:
        return _("No date fell far outside its range.") if "abnormal" in run.results.tables else ""
    rows = rows.assign(
        day=rows["date"], excess=rows["actual"] / rows["forecast"].where(rows["forecast"] > 0) - 1
    )
    layout: Layout = [
        "series",
        {_("date"): "day"},
        "actual",
        "forecast",
        "range_95",
        {_("difference"): "excess"},
    ]
    note = _(
        "{file} lists them as a calendar file. Copy it, name the days that you know, and add it under `holidays:`.",
        file=FILE,
    )
    caption = _("Far outside the range of {model}", model=run.main)
    return listing(run, rows, layout, caption, notes=[note], brief=BRIEF_ROWS, file="abnormal.csv")


def calendar(run: Run) -> pd.DataFrame:
    """Return the abnormal days as the rows of a calendar file.

    A date of the total is for every series, and each is announced on its day.
    """
    rows = run.table("abnormal")
    is_total = rows["series"].isin(run.sums[:1])
    rows = rows[is_total | ~(rows["series"].isin(run.sums) | rows["date"].isin(rows["date"][is_total]))]
    days, marks = rows["date"].dt.strftime("%Y-%m-%d"), [mark.shown_label for mark in marks_of([run], False)]
    notes = [
        listed([_("{actual} came, and {forecast} was forecast", actual=came, forecast=due), *marks])
        for came, due in zip(cells_of(run, rows, "actual"), cells_of(run, rows, "forecast"), strict=True)
    ]
    # Rows of one name share an effect, so each starts with a name of its own.
    columns = {"date": days, "name": [_("unnamed {date}", date=day) for day in days]}
    columns["kind"] = np.where((rows["actual"] == 0) & run.frequency.by_day, "closed", "event")
    if run.many:
        columns["series"] = rows["series"].mask(is_total, "")
    return pd.DataFrame(columns).assign(announced=days, note=notes)
