"""What changed since an earlier prediction?"""

from functools import partial

import pandas as pd

from forecast_cli.core.text import N_, _, ngettext
from forecast_cli.report import charts, colours
from forecast_cli.report.counts import rounded_to_sum
from forecast_cli.report.document import Block, Line, Plot
from forecast_cli.report.labels import period_label, sentence
from forecast_cli.report.rounding import rounded
from forecast_cli.report.run import Run
from forecast_cli.report.run_tables import MOST_ROWS
from forecast_cli.report.tables.columns import Layout, listing
from forecast_cli.report.tables.table import Table
from forecast_cli.report.topics.periods import main_period
from forecast_cli.runs.since import CAUSES

_CAUSE_NAMES = {"came_in": N_("came in"), "revised": N_("revised"), "outlook": N_("new outlook")}
_CAUSE_CLAUSES = {
    "came_in": N_("{came_in} from figures that have come in"),
    "revised": N_("{revised} from revised figures"),
    "outlook": N_("{outlook} from the new outlook"),
}


def _totals_as_shown(run: Run) -> pd.DataFrame:
    """Return the changes of totals with a `name` each, rounded so that every row adds up.

    A total that the report shows elsewhere has the same figure here.
    """
    rows = run.table("change_totals").fillna({"period": ""})
    # The dates that the earlier run forecast have no name of their own, and may be just those of a named period.
    rows = rows.drop_duplicates(["series", "start", "end"], keep="last")
    names = [period_label(row.period) or run.span([row.start, row.end]) for row in rows.itertuples()]
    rows = rounded(run, rows.assign(name=names), "name", "before", "forecast").reset_index(drop=True)
    keys = ["series", "period", "start"]
    shown = run.totals().query("period != ''").drop_duplicates(keys)
    rows["forecast"] = rows[keys].merge(shown, how="left")["forecast"].fillna(rows["forecast"])
    rows["before"] = rows["before"].where(rows["change"] != 0, rows["forecast"])
    rows["difference"], causes = rows["forecast"] - rows["before"], rows[CAUSES].to_numpy(copy=True)
    causes[rows.index, abs(causes).argmax(axis=1)] += rows["difference"] - rows["change"]
    rows[CAUSES] = rounded_to_sum(causes, run.finest_decimals)
    return rows


def sentences(run: Run) -> list[str]:
    """Return the sentences on how a total has moved since the earlier prediction and why, and on any revisions."""
    if not (since := run.manifest.since) or run.of_lead("change_totals").empty:
        return []
    rows = _totals_as_shown(run)
    rows = rows[rows["series"] == run.lead]
    row = rows.loc[(rows["period"] == main_period(run).period).idxmax()]
    fields = {key: run.amount(row[key], signed=key in CAUSES) for key in ("before", "forecast", *CAUSES)}
    fields |= {"period": row["name"], "date": run.date_in_words(pd.Timestamp(since.origin))}
    if row.difference:
        moved = N_(
            "Since the forecast made on the data through {date}, {period} has moved from {before} to {forecast}"
        )
        clauses = [moved, *(words for cause, words in _CAUSE_CLAUSES.items() if row[cause])]
        lines = [sentence(*(_(words, **fields) for words in clauses))]
    else:
        lines = [
            _(
                "Since the forecast made on the data through {date}, {period} has stayed at {forecast}.",
                **fields,
            )
        ]
    if len(revised := run.of_lead("new_figures", cause="revised")):
        lines.append(
            ngettext(
                "{count:,} past figure was revised, by {change}: {span}.",
                "{count:,} past figures were revised, by {change} in all: {span}.",
                len(revised),
                change=run.amount(revised["change"].sum(), signed=True),
                span=run.span(revised["date"]),
            )
        )
    return lines


def blocks(run: Run) -> list[Block | None]:
    """Return the change of each total, of each series' line, and of the leading series' dates."""
    if not (since := run.manifest.since):
        return []
    chart = charts.of_each(run, _("What changed"), partial(_beside_earlier, since.origin))
    return [_totals(run, _("Change since {run}", run=since.run)), chart, _by_date(run)]


def _totals(run: Run, caption: str) -> Table | None:
    """Return the table of each total's change, by its causes."""
    if run.table("change_totals").empty:
        return None
    rows, causes = _totals_as_shown(run), {_(name): cause for cause, name in _CAUSE_NAMES.items()}
    layout: Layout = ["series", {_("period"): "name"}, "before", {_("now"): "forecast"}, "difference", causes]
    return listing(run, rows, layout, caption, brief=run.brief_rows(rows), file="change_totals.csv")


def _dates(run: Run, series: str) -> pd.DataFrame:
    """Return a row for each date of the series that has a new figure or a new forecast, with its `cause`."""
    figures = run.table("new_figures", series).rename(columns={"actual": "forecast"})
    return pd.concat([figures, run.table("changes", series).assign(cause="outlook")], ignore_index=True)


def _by_date(run: Run) -> Table | None:
    """Return the table of the leading series' latest dates that have changed."""
    if (rows := _dates(run, run.lead).tail(MOST_ROWS[run.writer])).empty:
        return None
    rows = rows.assign(difference=rows["change"], cause=rows["cause"].map(_CAUSE_NAMES).map(_))
    layout: Layout = ["date", "before", {_("now"): "forecast"}, "difference", {_("cause"): "cause"}]
    return listing(run, rows, layout, _("{target}, date by date", target=run.name_of()))


def _beside_earlier(origin: str, run: Run, series: str) -> Plot | None:
    """Return one series' forecast, beside the one that was made from an earlier origin."""
    rows, now = _dates(run, series), run.table("forecasts", series).set_index("date")["forecast"]
    before = rows[rows["date"] > origin].set_index("date")["before"]
    lines = [Line(_("before"), before, colours.PALETTE[1], "dash"), Line(_("now"), now)]
    return charts.over_history(run, series, lines) if len(before) else None
