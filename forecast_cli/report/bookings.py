"""What a report says of bookings on hand, in a prediction."""

from forecast_cli.core.text import _
from forecast_cli.report import colours
from forecast_cli.report.charts import MOST_EXPLAINED, sample
from forecast_cli.report.document import Chart, Line, Plot
from forecast_cli.report.run import Run, expected
from forecast_cli.report.tables.columns import amounts, names, when
from forecast_cli.report.tables.formats import higher_or_lower
from forecast_cli.report.tables.table import Table, filled


def on_hand(run: Run) -> str:
    if (rows := run.table("bookings", series=run.lead)).empty:
        return ""
    rows = rows.dropna(subset="on_hand")
    booked, before = rows[["on_hand", "on_hand_last_year"]].sum(skipna=False)
    coming = run.table("forecasts", series=run.lead).merge(rows["date"])
    to_come = expected(coming.assign(periods=len(coming))).sum() - booked
    share = len(rows) if run.data.is_rate else 1
    fields = {"span": run.span(rows["date"]), "booked": run.amount(booked / share, run.lead)}
    fields["rest"] = run.amount(abs(to_come) / share, run.lead)
    line = (
        _("For {span}, {booked} is booked, and {rest} is expected still to come.", **fields)
        if to_come >= 0
        else _("For {span}, {booked} is booked, and {rest} of that is expected to fall away.", **fields)
    )
    if not before > 0:
        return line
    return _(
        "{sentence} Bookings are {change} than as far ahead last year.",
        sentence=line,
        change=higher_or_lower(booked / before - 1),
    )


def table(run: Run, most: int) -> Table | None:
    if (every := run.table("bookings")).empty:
        return None
    rows = run.in_order(every).head(most)
    rows = rows.assign(forecast=rows["on_hand"] + rows["to_come"])
    headings = {
        "on_hand": _("on hand"),
        "to_come": _("still to come"),
        "forecast": _("forecast"),
        "on_hand_last_year": _("on hand last year"),
    }
    columns = {heading: amounts(run, rows, name) for name, heading in headings.items()}
    return Table(
        filled(names(run, rows) | when(run, rows) | columns),
        _("Bookings"),
        [_("Still to come is late bookings and walk-ins, less cancellations. Last year's are as far ahead.")],
        file="bookings.csv",
        rows=len(every),
        sheet=_("Bookings"),
    )


def curve(run: Run) -> Chart | None:
    plots = {}
    for series in sample(run, MOST_EXPLAINED) if run.models else ():
        if len(rows := run.table("booking_curve", series=series)) > 1:
            rows = rows.set_index("as_of")
            lines = [
                Line(_("last year"), rows["on_hand_last_year"], colours.BASELINE, "dot"),
                Line(_("on hand"), rows["on_hand"], colours.PALETTE[0]),
            ]
            lines = [line for line in lines if line.values.notna().any()]
            plots[run.label(series or "")] = Plot(run.name_of(series), rows.index, lines)
    about = _("How the bookings for the dates of this forecast have built up, all together.")
    return Chart(_("Booking curve"), plots, about) if plots else None
