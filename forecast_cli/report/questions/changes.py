"""What changed since an earlier prediction?"""

import pandas as pd

from forecast_cli.core.text import _, ngettext
from forecast_cli.report import charts, colours
from forecast_cli.report.counts import rounded_to_sum
from forecast_cli.report.document import Block, Chart, Line
from forecast_cli.report.labels import period_label
from forecast_cli.report.questions.periods import main_period
from forecast_cli.report.run import Run
from forecast_cli.report.tables.columns import adding_up, amounts, names, when
from forecast_cli.report.tables.outlook import MEANS, brief
from forecast_cli.report.tables.table import Table, filled
from forecast_cli.runs.since import CAUSES


def _named(run: Run, row: pd.Series) -> str:
    """The dates that the earlier run forecast have no name of their own."""
    return (
        period_label(row["period"])
        if row["period"] and pd.notna(row["period"])
        else run.span(row[["start", "end"]])
    )


def sentences(run: Run) -> list[str]:
    if not (since := run.manifest.since) or (rows := run.table("change_totals", series=run.lead)).empty:
        return []
    asked = [main_period(run, run.lead)["period"]] if len(run.table("periods", series=run.lead)) else []
    row = rows.loc[rows["period"].isin(asked).idxmax()]
    fields = {key: run.amount(row[key], run.lead) for key in ("before", "forecast")}
    fields |= {key: run.amount(row[key], run.lead, signed=True) for key in ("change", *CAUSES)}
    fields |= {"period": _named(run, row), "date": run.date_text(pd.Timestamp(since.origin))}
    lines = [
        _(
            "Since the forecast made on the data through {date}, {period} has moved from {before} to {forecast}: "
            "{came_in} from figures that have come in, {revised} from revised figures, "
            "and {outlook} from the new outlook.",
            **fields,
        )
        if row["change"]
        else _(
            "Since the forecast made on the data through {date}, {period} has stayed at {forecast}.", **fields
        )
    ]
    if len(revised := run.table("new_figures", series=run.lead, cause="revised")):
        lines.append(
            ngettext(
                "{count:,} past figure was revised, by {change}: {span}.",
                "{count:,} past figures were revised, by {change} in all: {span}.",
                len(revised),
                change=run.amount(revised["change"].sum(), run.lead, signed=True),
                span=run.span(revised["date"]),
            )
        )
    return lines


def blocks(run: Run, most: int) -> list[Block | None]:
    return [_totals(run, most), _chart(run), _by_date(run, most)] if run.manifest.since else []


def _totals(run: Run, most: int) -> Table | None:
    if (every := run.table("change_totals")).empty:
        return None
    every = every.assign(name=[_named(run, row) for _at, row in every.iterrows()])
    # The dates that the earlier run forecast may be just those of a named period.
    every = every[~every.duplicated(every.columns.intersection(["series", "start", "end"]), keep="last")]
    rows = run.in_order(adding_up(run, every, "name", "before", "forecast")).head(most).copy()
    decimals = run.cell_decimals(run.lead)
    if run.has_total or not run.many:  # So that each row adds up as it is shown.
        rows[["before", "forecast"]] = rows[["before", "forecast"]].round(decimals)
        slack = rows["forecast"] - rows["before"] - rows["change"]
        rows["change"] += slack
        causes = rows[CAUSES].to_numpy(copy=True)
        causes[range(len(rows)), abs(causes).argmax(axis=1)] += slack
        rows[CAUSES] = rounded_to_sum(causes, decimals)
    columns = names(run, rows) | {
        _("period"): list(rows["name"]),
        _("before"): amounts(run, rows, "before"),
        _("now"): amounts(run, rows, "forecast"),
    }
    headings = _("difference"), _("came in"), _("revised"), _("new outlook")
    columns |= {
        name: amounts(run, rows, key, True) for name, key in zip(headings, ["change", *CAUSES], strict=True)
    }
    assert run.manifest.since
    caption = run.in_unit(_("Change since {run}", run=run.manifest.since.run))
    return Table(
        filled(columns),
        caption,
        [_(MEANS)],
        brief=brief(run, rows),
        file="change_totals.csv",
        rows=len(every),
    )


def _dates(run: Run, series: str | None) -> pd.DataFrame:
    """Each date that has a new figure or a new forecast."""
    figures = run.table("new_figures", series=series).rename(columns={"actual": "forecast"})
    return pd.concat(
        [figures, run.table("changes", series=series).assign(cause="outlook")], ignore_index=True
    )


def _by_date(run: Run, most: int) -> Table | None:
    if (rows := _dates(run, run.lead).tail(most)).empty:
        return None
    causes = dict(zip(CAUSES, [_("came in"), _("revised"), _("new outlook")], strict=True))
    columns = when(run, rows) | {
        _("before"): amounts(run, rows, "before"),
        _("now"): amounts(run, rows, "forecast"),
        _("difference"): amounts(run, rows, "change", True),
        _("cause"): list(rows["cause"].map(causes)),
    }
    return Table(filled(columns), run.in_unit(_("{target}, date by date", target=run.name_of(run.lead))))


def _chart(run: Run) -> Chart | None:
    plots = {}
    for series in charts.sample(run, charts.MOST_EXPLAINED):
        rows, now = _dates(run, series), run.table("forecasts", series=series).set_index("date")["forecast"]
        before = rows[rows["date"] > run.manifest.since.origin].set_index("date")["before"]  # type: ignore[union-attr]
        if len(before) and len(now):
            lines = [
                Line(_("before"), before, colours.PALETTE[1], "dash"),
                Line(_("now"), now, colours.PALETTE[0]),
            ]
            plots[run.label(series or "")] = charts.over_history(run, series, lines)
    return Chart(_("What changed"), plots) if plots else None
