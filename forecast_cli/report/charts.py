"""A run's charts, as a document holds them, and which series and lines they draw."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from forecast_cli.core.sampling import evenly_spread
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import N_, _
from forecast_cli.report import colours
from forecast_cli.report.document import Band, Chart, Line, Plot
from forecast_cli.report.labels import model_label, paragraph, range_label
from forecast_cli.report.run import Run
from forecast_cli.report.tables.details import has

MOST_SERIES = 30
MOST_EXPLAINED = 10
MOST_HISTORY = 1500
LINES_AT_FIRST = 3
POINTS_AT_FIRST = 120


def style(run: Run, model: str) -> dict[str, Any]:
    """Return a model's colour, dash and marker, the same in every figure. A look-ahead model has its twin's."""
    names = [r.name for r in run.records if not r.look_ahead and r.name != run.baseline]
    model = run.twins.get(model, model)
    return colours.line_style(names.index(model) if model in names else None)


def paths(run: Run, series: str = "") -> dict[str, pd.DataFrame]:
    """Return each model's forecasts by date, with empty rows where there are none, so that a line breaks.

    This is the first repeat, since a mean of repeats would look better than it scored.
    Where forecasts overlap it is the newest.
    """
    if (rows := run.table("forecasts", series, repeat=0)).empty:
        return {}
    rows = rows.sort_values("origin").drop_duplicates(["model", "date"], keep="last").set_index("date")
    dates = run.history(series).loc[rows.index.min() : rows.index.max()].index
    own = dict(list(rows.groupby("model")))
    return {model: own[model].reindex(dates) for model in run.models if model in own}


def about_paths(run: Run) -> list[str]:
    """Return the sentences that say which steps and which repeat the paths of a backtest or a review are."""
    path = next(iter(paths(run, run.lead).values()))
    usual, last = path.groupby("origin")["step"].max().astype(int).iloc[[0, -1]]
    if usual == last:
        steps = N_("Steps 1 to {last} from each origin.") if last > 1 else N_("Step 1 from each origin.")
    elif usual == 1:
        steps = N_("Step 1 from each origin, and steps 1 to {last} from the last.")
    else:
        steps = N_("Steps 1 to {usual} from each origin, and 1 to {last} from the last.")
    has_repeats = any(record.repeats > 1 for record in run.records)
    return [_(steps, usual=usual, last=last), _("A random model shows its first repeat.") * has_repeats]


def sample(run: Run, count: int) -> list[str]:
    """Return the series to draw: the largest or, of a backtest, an even spread from the best forecast to the worst."""
    if run.writer == "terminal":
        return []
    if not run.is_backtest or len(run.scored_series) <= count:
        return run.by_size[:count]
    names = run.series_errors[run.best].loc[run.scored_series].sort_values().index
    # Readers judge by the first, so it is the total or a typical one, and not the best.
    first = [*run.sums[:1], names[len(names) // 2]]
    return first + evenly_spread(names.difference(first, sort=False), count - len(first))


def holiday_spans(names: pd.Series) -> list[tuple[str, pd.Timestamp, pd.Timestamp]]:
    """Return the name, start and end of each break to shade. It reaches half a period past its outer points."""
    if len(names) < 2:
        return []
    half = (names.index[1] - names.index[0]) / 2
    return [
        (names.iloc[first], names.index[first] - half, names.index[after - 1] + half)
        for first, after in stretches((names != "").to_numpy())
    ]


def over_history(run: Run, series: str, lines: Sequence[Line], bands: Sequence[Band] = ()) -> Plot:
    """Return the lines over the actual values. It opens on the dates of the last line, with some history before."""
    history, season, dates = run.history(series), run.frequency.season, lines[-1].values.index
    first, length = history.index.get_loc(dates[0]), len(dates)
    usual = season * (4 if run.frequency.within_day else 8 if run.frequency.by_day else 3)
    context = max(length, season) if run.is_review else max(2 * length, usual, 15)
    if run.is_backtest:
        context = min(POINTS_AT_FIRST - length, 0)
    opening = history.iloc[max(0, first - context) : first + length]
    reach = max(context, MOST_HISTORY if series == run.lead else MOST_HISTORY // 3)
    history = history.iloc[max(0, first - reach) : first + length + reach]
    actual = history["actual"]
    under = [
        last_year(opening["last_year"]),
        Line(_("actual"), actual[: actual.last_valid_index()], colours.INK),
    ]
    return Plot(run.axis(series), opening.index, [*under, *lines], bands, history["holiday"])


def bands(
    path: pd.DataFrame, names: dict[int, str], colour: str = colours.PALETTE[0], prefix: str = ""
) -> list[Band]:
    """Return a band for each of the named levels at which the path has a prediction interval."""
    return [
        Band(name, path[lower], path[f"{prefix}upper_{level}"], colour, level)
        for level, name in names.items()
        if has(path, lower := f"{prefix}lower_{level}")
    ]


def of_each(
    run: Run,
    title: str,
    plot_of: Callable[[Run, str], Plot | None],
    note: str = "",
    names: Sequence[str] = (),
) -> Chart | None:
    """Return a chart of the plot of each of these series, or of the largest, if any of them has one."""
    plots = {
        run.label(series): plot
        for series in names or sample(run, MOST_EXPLAINED)
        if (plot := plot_of(run, series))
    }
    return Chart(title, plots, note) if plots else None


def forecast(run: Run, names: Sequence[str] = ()) -> Chart | None:
    """Return the chart of the forecasts of these series, or of a sample."""
    if not (names := names or sample(run, MOST_SERIES)):
        return None
    hints = [] if run.is_prediction else about_paths(run)
    if len(names) < len(run.data.series):
        spread = _("The list has a typical series, and then others from the easiest to the hardest.")
        hints.append(spread if run.is_backtest else _("The list has the largest series."))
    return of_each(run, title(run, len(names)), _forecast, paragraph(*hints), names)


def _forecast(run: Run, series: str) -> Plot | None:
    """Return every model's forecasts of one series, with the ranges of the first."""
    if not (found := paths(run, series)):
        return None
    first = run.main if run.is_review and run.main in found else next(iter(found))
    path, names = found[first], {level: range_label(level) for level in (95, 80)}
    if not run.is_prediction:
        names = {} if first in run.leaky else {80: _("{model} {level}% range", model=first, level=80)}
    ranges = bands(path, names, style(run, first)["color"])
    lines = limits(run, series, path.index) if run.is_prediction else []
    if "scenario" in path:  # Under the forecast, so that it shows only where it differs.
        lines.append(scenario(path["scenario"]))
        moved = path.where(path["scenario"] != path["forecast"], axis="index")
        ranges += bands(moved, {80: _("scenario's 80% range")}, colours.PALETTE[1], "scenario_")
    for place, (model, own) in enumerate(found.items()):
        is_leaky = model in run.leaky
        hidden = is_leaky or (place >= LINES_AT_FIRST and model != run.main)
        colour = style(run, model)["color"]
        lines.append(
            Line(model_label(model), own["forecast"], colour, "dot" if is_leaky else "solid", hidden)
        )
    return over_history(run, series, lines, ranges)


def scenario(values: pd.Series) -> Line:
    """Return the line of a scenario, which looks the same in every chart."""
    return Line(_("scenario"), values, colours.PALETTE[1], "dash")


def last_year(values: pd.Series) -> Line:
    """Return the line of last year's values, which looks the same in every chart."""
    return Line(_("last year"), values, colours.MUTED, "dot")


def title(run: Run, shown: int) -> str:
    """Return the title of a chart of so many series' forecasts."""
    if run.is_review:
        words = N_("{name}: forecasts as they were issued")
    elif shown < len(run.data.series):
        words = (
            N_("{name}: forecast of {shown} of {count:,} series")
            if run.is_prediction
            else N_("{name}: test forecasts of {shown} of {count:,} series")
        )
    else:
        words = (
            N_("{name}: forecast of {target}")
            if run.is_prediction
            else N_("{name}: test forecasts of {target}")
        )
    return _(words, name=run.title, target=run.subject(shown), shown=shown, count=len(run.data.series))


def limits(run: Run, series: str, dates: pd.Index) -> list[Line]:
    """Return a level line for a prediction's limit, and one for its capacity."""
    levels = run.totals(series)[["above", "capacity"]].max().set_axis([_("limit"), _("capacity")])
    return [Line(name, pd.Series(level, dates), colours.MARKED, "dot") for name, level in levels.items()]
