"""A run's score tables, as a document holds them. One that does not apply is None."""

from collections.abc import Iterable

import pandas as pd

from forecast_cli.core.distribution import RANGES
from forecast_cli.core.sampling import evenly_spread
from forecast_cli.core.text import N_, _, ngettext
from forecast_cli.report.counts import count, percent, signed_percent
from forecast_cli.report.labels import plural_noun, shown_label, weekday_name
from forecast_cli.report.run import Run
from forecast_cli.report.run_tables import MEASURES, MOST_ROWS, Difference
from forecast_cli.report.tables.columns import COVERAGE, Headings, frame_of
from forecast_cli.report.tables.details import has
from forecast_cli.report.tables.formats import numbers, p_text
from forecast_cli.report.tables.table import Columns, Table, filled

SCORES = ["n", "repeats", *(name for measure in MEASURES for name in (measure, f"{measure}_sd"))]
MOST_STEPS = 7
EVERY_ROW = MOST_ROWS["terminal"]


def glossary(run: Run) -> str:
    """Return what the measures mean, if the run has any."""
    words = _(
        "MAE is the mean miss, and RMSE weighs large misses more. MAPE and sMAPE are the miss as a share. "
        "MASE is MAE over seasonal naive's MAE on the training data. Lower is better for all."
    )
    return words if run.ranked else ""


def measure_texts(values: Iterable[float], measure: str, like: Iterable[float] | None = None) -> list[str]:
    """Return errors as cells. Those in the target's unit have as many decimals as the values that they are `like`."""
    if measure.endswith("ape"):
        return [percent(value, ".2") for value in values]
    if measure == "mase":
        return [count(value, 3) for value in values]
    return numbers(values, like)


def measure_columns(scores: pd.DataFrame, spread_of: str) -> Columns:
    """Return the five measures as text, one of them followed by its spread over the repeats."""
    scores = scores.reindex(columns=SCORES)
    columns: Columns = {}
    for measure, heading in MEASURES.items():
        columns[heading] = measure_texts(scores[measure], measure, scores["mae"])
        if measure == spread_of:
            columns[_("± sd")] = measure_texts(scores[f"{measure}_sd"], measure, scores["mae"])
    return columns


def _by_model(
    models: Iterable[str], columns: Columns, caption: str, *notes: str, is_brief: bool = True
) -> Table:
    """Return a table with a row for each model. If it `is_brief`, the terminal shows it too."""
    return Table(filled({_("model"): models} | columns), caption, notes, brief=EVERY_ROW * is_brief)


def ranking(run: Run) -> Table | None:
    """Return the leak-free models' test errors, the lowest first."""
    if not run.ranked:
        return None
    scores = run.judged.loc[run.ranked]
    ranks = map(count, scores[run.measure].rank(method="min"))
    frame = filled({_("rank"): ranks, _("model"): run.ranked} | measure_columns(scores, run.measure))
    notes = []
    if (repeats := scores["repeats"].max()) > 1:
        notes.append(
            _("A random model's scores are the mean of {count} repeats; sd is their spread.", count=repeats)
        )
    if zeros := (scores["n"] - scores["mape_n"]).max():
        notes.append(
            ngettext(
                "MAPE leaves out {count:,} point whose actual value is zero.",
                "MAPE leaves out {count:,} points whose actual value is zero.",
                int(zeros),
            )
        )
    of_many = N_("Test errors, mean of {count:,} series, ranked by {measure}")
    words = of_many if run.many else N_("Test errors, ranked by {measure}")
    caption = _(words, count=len(run.scored_series), measure=run.measure_name)
    return Table(frame, run.in_unit(caption), notes, brief=EVERY_ROW)


def track_record(run: Run) -> Table | None:
    """Return a prediction's backtest. Many series have a row each, since their mean would be swayed by the smallest."""
    if (rows := run.table("metrics", part="validation")).empty:
        return None
    rows = run.first_rows(rows[rows["series"].isin(run.by_size)])
    measures: Headings = measure_columns(rows, "mae") | ({"MAE": "mae", "RMSE": []} if run.many else {})
    frame = frame_of(run, rows, ["series", "model", measures, *COVERAGE, _quantile_loss(rows)])
    return Table(
        frame, _("Errors in a backtest on the latest data"), file="metrics.csv", rows=len(run.by_size)
    )


def _quantile_loss(scores: pd.DataFrame) -> Columns:
    """Return the column of the quantile loss, which is empty if there is none."""
    return {_("quantile loss"): numbers(scores.get("quantile_loss", ()), scores["mae"])}


def training(run: Run) -> Table | None:
    """Return the leak-free models' errors on the rows that they were fitted to."""
    if (scores := run.scores("train").filter(run.honest, axis="index")).empty:
        return None
    note = _("One step ahead, on rows that the model has seen. A good fit here proves nothing.")
    return _by_model(
        scores.index, measure_columns(scores, run.measure), _("Training errors"), note, is_brief=False
    )


def look_ahead(run: Run) -> Table | None:
    """Return the errors of the models that used the future, beside those of their leak-free twins."""
    if (scores := run.judged.filter(run.leaky, axis="index")).empty:
        return None
    name, twins = run.measure_name, run.errors.reindex(scores.index.map(run.twins))
    columns: Columns = {"MAPE": measure_texts(scores["mape"], "mape")}
    for heading, errors in {name: scores[run.measure], _("leak-free {measure}", measure=name): twins}.items():
        columns[heading] = measure_texts(errors, run.measure, run.errors)
    columns |= _differences(_("gap"), list(map(run.difference, scores.index, twins.index)))
    note = _(
        "These used the future ({switches}). A negative gap is accuracy that real life would not give.",
        switches=", ".join(dict.fromkeys(switch for each in run.records for switch in each.look_ahead)),
    )
    return _by_model(scores.index, columns, _("Look-ahead: not ranked"), note)


def _differences(heading: str, found: list[Difference]) -> Columns:
    """Return the columns of the changes in error, and of their p-values."""
    return {
        heading: [signed_percent(each.change) for each in found],
        "p": [p_text(each.p_value) for each in found],
    }


def significance(run: Run) -> Table | None:
    """Return the test of each model against seasonal naive, and against the best."""
    if len(run.ranked) < 2:
        return None
    parts, reasons = [pd.DataFrame({_("model"): run.ranked})], []
    for against, heading in {run.best: _("vs best"), run.baseline: _("vs seasonal naive")}.items():
        found = [run.difference(model, against) for model in run.ranked]
        reasons += [each.reason for each in found]
        parts.insert(1, filled(_differences(heading, found)))
    frame = pd.concat(parts, axis="columns")
    test = (
        _("Paired t-test over the series: with p below 0.05, a difference is unlikely to be luck.")
        if run.many
        else _("Diebold-Mariano test: with p below 0.05, a difference is unlikely to be luck.")
    )
    caption = _("Is the difference in {measure} real?", measure=run.measure_name)
    return Table(frame, caption, [test if "p" in frame else "", *about_no_test(reasons)], brief=EVERY_ROW)


def about_no_test(reasons: Iterable[str]) -> list[str]:
    """Return a note for each reason why a p-value is lacking."""
    return [
        _("No p-value where {reason}.", reason=shown_label(each)) for each in dict.fromkeys(reasons) if each
    ]


def _scores_on(run: Run, days: str) -> pd.DataFrame:
    """Return the ranked models' scores on the `holiday` or the `ordinary` days. It is empty if there are none."""
    rows = run.table("holidays", days=days)
    return rows.set_index("model").reindex(run.ranked) if len(rows) else rows


def coverage(run: Run) -> Table | None:
    """Return how often each model's ranges held, on all days and on holidays."""
    if not has(rows := run.judged.loc[run.ranked], "coverage_80"):
        return None
    days = {N_("{level}% range"): rows, N_("{level}% range, holidays"): _scores_on(run, "holiday")}
    held: Columns = {
        _(heading, level=level): map(percent, scores.get(f"coverage_{level}", ()))
        for heading, scores in days.items()
        for level in RANGES
    }
    note = _("Quantile loss scores the whole distribution, in the target's unit. Lower is better.")
    caption = _("How often the range held the actual value")
    return _by_model(
        run.ranked, held | _quantile_loss(rows), caption, note if has(rows, "quantile_loss") else ""
    )


def holidays(run: Run) -> Table | None:
    """Return each model's errors on ordinary days, beside those on holidays."""
    ordinary, holiday = _scores_on(run, "ordinary"), _scores_on(run, "holiday")
    if ordinary.empty or holiday.empty or (run.many and run.is_prediction):
        return None
    columns: Columns = {
        _(heading, measure=MEASURES[measure]): measure_texts(
            scores[measure], measure, run.table("holidays")["mae"]
        )
        for heading, scores in {N_("ordinary {measure}"): ordinary, N_("holiday {measure}"): holiday}.items()
        for measure in (run.measure, "mape")
    }
    caption = _(
        "Holidays apart ({ordinary:,.0f} ordinary and {holiday:,.0f} holiday points)",
        ordinary=ordinary["n"].max(),
        holiday=holiday["n"].max(),
    )
    return _by_model(run.ranked, columns, caption, is_brief=run.is_backtest)


def step_errors(run: Run) -> pd.DataFrame:
    """Return the errors with a row per step and a column per model. It is empty when there is only one step."""
    rows = run.table("steps")
    if rows.empty or rows["step"].nunique() < 2 or not run.ranked:
        return pd.DataFrame()
    return rows.astype({"step": int}).pivot(index="step", columns="model", values=run.measure)


def about_dates(run: Run) -> list[str]:
    """Return the notes for whatever sets steps side by side: one unusual date can make a step look worse."""
    if run.horizon == 1:
        return []
    notes = [
        _(
            "Each step is scored on different dates, so compare models within a step, not one step with another."
        )
    ]
    weekday, *others = run.forecasts["origin"].drop_duplicates().map(weekday_name).unique()
    if run.frequency.days == 1 and run.is_backtest and not others:
        notes.append(
            _("Every forecast starts after a {weekday}, so each step is also one weekday.", weekday=weekday)
        )
    return notes


def steps(run: Run) -> Table | None:
    """Return the table of each model's error by step. Of many steps, it has an even spread from first to last."""
    if (errors := step_errors(run)).empty:
        return None
    errors = errors.loc[evenly_spread(errors.index, MOST_STEPS), run.ranked]
    columns: Columns = {
        str(step): measure_texts(row, run.measure, errors.stack()) for step, row in errors.iterrows()
    }
    caption = _("{measure} by {periods} ahead", measure=run.measure_name, periods=plural_noun(run.frequency))
    return _by_model(run.ranked, columns, caption, *about_dates(run), is_brief=run.is_backtest)


def by_series(run: Run) -> Table | None:
    """Return the table of each model's MASE on each series, from the hardest for the best model."""
    if not run.many or not (models := [name for name in run.honest if name in run.series_errors]):
        return None
    errors = run.series_errors[models].sort_values(models[0], ascending=False, na_position="first")
    frame = filled(
        {_("series"): errors.index} | {name: measure_texts(errors[name], "mase") for name in models}
    )
    return Table(frame, _("MASE by series, from the hardest"), brief=10, file="metrics.csv")
