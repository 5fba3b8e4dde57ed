"""What a report says of bookings on hand, in a prediction."""

import pandas as pd

from forecast_cli.core.text import N_, _
from forecast_cli.report import charts
from forecast_cli.report.document import Chart, Line, Plot
from forecast_cli.report.labels import paragraph, sentence
from forecast_cli.report.run import Run
from forecast_cli.report.tables.columns import listing
from forecast_cli.report.tables.table import Table
from forecast_cli.report.topics.periods import Period, during

_SUMMED = ["on_hand", "on_hand_last_year", "on_hand_last_week", "forecast"]


def _with_forecasts(run: Run, rows: pd.DataFrame) -> pd.DataFrame:
    """Return bookings with each date's forecast as it is shown, and with what that leaves `to_come`."""
    return rows.merge(run.forecasts[["series", "date", "forecast"]]).eval("to_come = forecast - on_hand")


def on_hand(run: Run, period: Period) -> str:
    """Return the sentences on a period's bookings: what is on hand, its pace and pickup, and what is still to come."""
    if (rows := run.of_lead("bookings")).empty:
        return ""
    if (rows := during(period, _with_forecasts(run, rows)).dropna(subset="on_hand")).empty:
        return ""
    sums = rows.reindex(columns=_SUMMED).agg("mean" if run.data.is_rate else "sum", skipna=False)
    booked, last_year, last_week, forecast = sums.round(run.decimals())
    said = [
        _(
            "For {span}, bookings stand at {booked}",
            span=run.span(rows["date"]),
            booked=run.amount(booked),
        )
    ]
    if pace := run.change(booked, last_year):
        said.append(_("{change} on the same point last year", change=pace))
    if pd.notna(last_week):
        said.append(
            _(
                "with a pickup of {gain} in the last week",
                gain=run.difference_of(booked - last_week),
            )
        )
    rest = (
        N_("Another {rest} should still come.")
        if forecast >= booked
        else N_("Of that, {rest} is expected to fall away.")
    )
    return paragraph(sentence(*said), _(rest, rest=run.difference_of(abs(forecast - booked))))


def table(run: Run) -> Table | None:
    """Return each date's bookings, beside its forecast as it is shown."""
    if (rows := run.table("bookings")).empty:
        return None
    figures = {_("on hand"): "on_hand", _("still to come"): "to_come"}
    return listing(
        run,
        _with_forecasts(run, rows),
        ["series", "date", figures, "forecast", {_("on hand last year"): "on_hand_last_year"}],
        _("Bookings"),
        notes=[
            _(
                "Still to come is late bookings and walk-ins, less cancellations. Last year's are as far ahead."
            )
        ],
        file="bookings.csv",
        sheet=_("Bookings"),
    )


def curve(run: Run) -> Chart | None:
    """Return how the bookings have built up, beside last year's."""
    about = _("How the bookings for the dates of this forecast have built up, all together.")
    return charts.of_each(run, _("Booking curve"), _built_up, about)


def _built_up(run: Run, series: str) -> Plot | None:
    """Return the plot of one series' booking curve beside last year's, if it has two counts or more."""
    if len(rows := run.table("booking_curve", series)) < 2:
        return None
    rows = rows.set_index("as_of")
    lines = [charts.last_year(rows["on_hand_last_year"]), Line(_("on hand"), rows["on_hand"])]
    return Plot(run.name_of(series), rows.index, lines)
