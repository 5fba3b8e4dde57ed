"""What was an event worth?"""

from collections.abc import Sequence

import pandas as pd

from forecast_cli.core.text import N_, _, listed
from forecast_cli.report import charts
from forecast_cli.report.counts import signed_percent
from forecast_cli.report.document import Block, Chart, Line, Plot
from forecast_cli.report.labels import range_label
from forecast_cli.report.rounding import rounded
from forecast_cli.report.run import Run
from forecast_cli.report.run_tables import BRIEF_ROWS
from forecast_cli.report.tables.columns import listing
from forecast_cli.report.tables.table import Table

_FIGURES = ["actual", "expected", "effect"]


def _is_clear(rows: pd.DataFrame) -> pd.Series:
    """Return whether the 95% range of each effect excludes zero."""
    return (rows["lower_95"] > 0) | (rows["upper_95"] < 0)


def sentences(run: Run) -> list[str]:
    """Return an impact's answer: the effect on the leading series, and whether it is more than noise."""
    every = run.in_order(run.table("impact"))
    row, others = every.iloc[0], every[1:]
    fields = {
        key: run.amount(row[key], signed=key not in ("actual", "expected"))
        for key in [*_FIGURES, "lower_95", "upper_95"]
    }
    if share := signed_percent(row.change):
        fields["effect"] = _("{value} ({share})", value=fields["effect"], share=share)
    said = [
        N_("Over {span}, {target} came to {actual}, where {expected} was expected: an effect of {effect}.")
    ]
    if pd.isna(row.lower_95):
        said.append(N_("The history is too short to test the method, so this cannot be told from noise."))
    else:
        said += [
            N_("Its 95% range is {lower_95} to {upper_95}, so it is more than noise.")
            if _is_clear(row)
            else N_("Its 95% range is {lower_95} to {upper_95}, so it cannot be told from noise."),
            N_("That range comes from the misses of the same test at {count:,} earlier dates."),
        ]
    fields |= {"span": run.span([row.start, row.end]), "target": run.name_of()}
    lines = [_(words, count=row.tests, **fields) for words in said]
    if run.manifest.controls:
        lines.append(
            _(
                "What was expected allows for how these fared, which are taken to be unaffected: {names}.",
                names=listed(run.manifest.controls),
            )
        )
    if names := list(others["series"][_is_clear(others)]):
        lines.append(
            _(
                "The effect is more than noise for {names}. Among many series, one in twenty is so by chance.",
                names=listed(names, 5),
            )
        )
    return [
        *lines,
        _("Anything else that was unusual on those dates, such as the weather, is in the effect too."),
    ]


def chart(run: Run, names: Sequence[str]) -> Chart | None:
    """Return what was expected of these series, over what came."""
    title = _("{name}: what came, and what was expected", name=run.title)
    return charts.of_each(run, title, _expected, names=names)


def _expected(run: Run, series: str) -> Plot:
    """Return the plot of what was expected of one series, with its 95% range, over what came."""
    path = charts.paths(run, series)[run.main]
    ranges = charts.bands(path, {95: range_label(95)})
    return charts.over_history(run, series, [Line(_("expected"), path["forecast"])], ranges)


def _as_shown(run: Run, rows: pd.DataFrame, by: str) -> pd.DataFrame:
    """Return the rows with the effect of their figures as they are shown, so that each row adds up."""
    return rounded(run, rows, by, "actual", "expected").eval("effect = actual - expected")


def blocks(run: Run) -> list[Block | None]:
    """Return the effect on each series, its chart, and the leading series date by date."""
    rows = _as_shown(run, run.table("impact"), "start").assign(is_clear=_is_clear)
    verdict = {
        _("relative effect"): "change",
        _("its 95% range"): "range_95",
        _("more than noise"): "is_clear",
    }
    caption = _("The effect, {span}", span=run.span(rows.iloc[0][["start", "end"]]))
    effects = listing(run, rows, ["series", *_FIGURES, verdict], caption, brief=BRIEF_ROWS, file="impact.csv")
    days = _as_shown(run, run.of_lead("forecasts").rename(columns={"forecast": "expected"}), "date")
    caption = _("{target}, date by date", target=run.name_of())
    by_date = listing(run, days, ["date", *_FIGURES], caption, sheet=_("Period by period"))
    return [effects, chart(run, charts.sample(run, charts.MOST_SERIES)), by_date]


def placebos(run: Run) -> Table | None:
    """Return the table of the same test at earlier dates."""
    if (rows := run.of_lead("placebos")).empty:
        return None
    note = _("Each was forecast as the span itself was. Their effects show how large one can be by chance.")
    rows, caption = _as_shown(run, rows, "start"), _("The same test at earlier dates")
    return listing(run, rows, ["start", *_FIGURES], caption, notes=[note], file="placebos.csv")
