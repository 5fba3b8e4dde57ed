"""Of many series: which are the busiest, which are forecast worst, and when?"""

import numpy as np
import pandas as pd

from forecast_cli.core.text import _, listed
from forecast_cli.report.counts import count, percent
from forecast_cli.report.document import Block, HeatMap
from forecast_cli.report.labels import paragraph
from forecast_cli.report.run import Run
from forecast_cli.report.tables.columns import Headings, frame_of
from forecast_cli.report.tables.table import Table
from forecast_cli.report.topics.periods import Period

RANKED = 10
BRIEF_RANKED = 6
MOST_ROWS = 1000
MOST_COLUMNS = 100


def _model(run: Run) -> str:
    """Return the model that is reported on: a backtest's best, or else the main one."""
    return run.honest[0] if run.is_backtest else run.main


def _rows(run: Run) -> pd.DataFrame:
    """Return that model's forecasts in its first repeat, with the `flow` that came or, in a prediction, is to come."""
    rows = run.table("forecasts", model=_model(run), repeat=0)
    return rows.assign(flow=rows["forecast" if run.is_prediction else "actual"]).dropna(subset="flow")


def _by_series(run: Run) -> pd.DataFrame:
    """Return each series' mean flow, peak date, error and share, from the busiest, after any total.

    A prediction's errors are those of its backtest.
    """
    rows = _rows(run)
    groups = rows.groupby("series", sort=False)["flow"]
    table = groups.agg(["mean", "sum"])
    table["peak"] = rows.loc[groups.idxmax()].set_index("series")["date"]
    scores = run.table("metrics", model=_model(run), part=run.part)
    table["mae"] = scores.set_index("series")["mae"] if len(scores) else np.nan
    table["mae_over_mean"] = table["mae"] / run.judged_means(_model(run)).replace(0, np.nan)
    table["share"] = np.nan if run.data.rates else table["sum"] / table["sum"].reindex(run.parts).sum()
    return table.reindex([*run.sums[:1], *run.parts]).dropna(subset="mean")


def _worst(run: Run, table: pd.DataFrame, most: int) -> pd.DataFrame:
    """Return the parts whose misses are the largest share of their mean."""
    return (
        table.drop(run.sums, errors="ignore").dropna(subset="mae_over_mean").nlargest(most, "mae_over_mean")
    )


def sentence(run: Run) -> str:
    """Return the sentences that name the busiest and the worst forecast of many series."""
    if not run.is_large:
        return ""
    worst = _with_shares(_worst(run, _by_series(run), 3)["mae_over_mean"], ".0")
    return paragraph(
        _("The busiest are {names}.", names=listed(run.parts[:3])),
        worst and _("The largest misses, as a share of the mean, are at {names}.", names=worst),
    )


def _with_shares(shares: pd.Series, style: str) -> str:
    """Return the series' names in one phrase, each followed by its share."""
    return listed(
        _("{value} ({share})", value=name, share=percent(share, style)) for name, share in shares.items()
    )


def shares(run: Run, total: Period, most: int) -> str:
    """Return a sentence on the largest parts' shares of a period's total."""
    if not (run.has_total and total.forecast > 0):
        return ""
    parts = run.totals(span=total.span).set_index("series")["forecast"].drop(run.sums, errors="ignore")
    return _(
        "The largest by share: {shares}.", shares=_with_shares(parts.nlargest(most) / total.forecast, ".1")
    )


def blocks(run: Run) -> list[Block | None]:
    """Return the tables of the busiest and the worst forecast of many series, and their heat map."""
    if not run.is_large:
        return []
    table = _by_series(run)
    return [
        _table(run, table.head(RANKED + run.has_total), _("The busiest series")),
        _table(
            run, _worst(run, table, RANKED), _("The worst forecast series, by {model}", model=_model(run))
        ),
        _heat_map(run),
    ]


def _table(run: Run, rows: pd.DataFrame, caption: str) -> Table | None:
    """Return these rows of `_by_series` as a table, if there are any."""
    means = [count(mean, run.decimals(name)) for name, mean in rows["mean"].items()]
    flow: Headings = {
        _("mean per {period}", period=run.frequency.noun): means,
        _("share of all"): "share",
        _("peak"): "peak",
    }
    frame = frame_of(run, rows.reset_index(), ["series", flow, "mae", "mae_over_mean"])
    return Table(frame, run.in_unit(caption), brief=BRIEF_RANKED * run.is_backtest) if means else None


def _heat_map(run: Run) -> HeatMap | None:
    """Return the heat map of the busiest series' flow over time, and of their misses unless it is a prediction.

    Many dates are pooled: by the time of day where there is one, and then with their neighbours.
    """
    if run.writer == "terminal":
        return None
    rows, shown = _rows(run), run.parts[:MOST_ROWS]
    places, dates = pd.factorize(rows["date"], sort=True)
    if len(dates) < 2:
        return None
    labels = dates.map(run.frequency.written)
    if run.frequency.within_day and len(dates) > MOST_COLUMNS:
        labels, slots = np.unique(dates.strftime("%H:%M"), return_inverse=True)
        places = slots[places]
    width = -(-len(labels) // MOST_COLUMNS)

    def grid(values: pd.Series) -> pd.DataFrame:
        """Return the mean of the values, with a row for each series and a column for each pool of dates."""
        means = values.groupby([rows["series"], places // width]).mean().unstack().reindex(shown)
        return means.set_axis(labels[::width][means.columns], axis="columns")

    flow = grid(rows["flow"])
    size = flow.abs().replace(0, np.nan)
    plots = {_("flow, as % of the series' own peak"): 100 * flow.div(size.max(axis="columns"), axis="index")}
    if not run.is_prediction:
        misses = grid((rows["forecast"] - rows["actual"]).abs()).div(size.mean(axis="columns"), axis="index")
        plots[_("miss, as % of the series' own mean")] = 100 * misses
    note = _(
        "The {count:,} busiest series, from the top. Each cell is the mean of the periods that it covers.",
        count=len(shown),
    )
    return HeatMap(_("Series by time"), plots, note)
