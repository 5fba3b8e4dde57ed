"""A run's score tables, for the terminal and the page. One that does not apply is None."""

import math
from collections.abc import Sequence

import pandas as pd

from forecast_cli.core.names import BASELINE
from forecast_cli.core.text import N_, _, ngettext
from forecast_cli.report.labels import plural_noun, shown_label, weekday_name
from forecast_cli.report.tables.formats import numbers, percent
from forecast_cli.report.tables.table import Table, filled
from forecast_cli.report.view import MEASURES, View

MOST_SERIES = 400


def measure_texts(values: pd.Series, measure: str, like: pd.Series | None = None) -> list[str]:
    if measure in ("mape", "smape"):
        return [percent(value) for value in values]
    if measure == "mase":
        return ["" if math.isnan(value) else f"{value:,.3f}" for value in values]
    return numbers(values, like=like)


def measure_columns(scores: pd.DataFrame, spread_of: str) -> dict[str, list[str]]:
    """The five measures as text, one of them with its spread over the repeats."""
    columns = {name: measure_texts(scores[key], key, scores["mae"]) for key, name in MEASURES.items()}
    if f"{spread_of}_sd" in scores:
        spreads = measure_texts(scores[f"{spread_of}_sd"], spread_of, scores["mae"])
        if any(spreads):
            columns = dict(_after(columns, MEASURES[spread_of], (_("± sd"), spreads)))
    return columns


def _after(
    columns: dict[str, list[str]], name: str, new: tuple[str, list[str]]
) -> list[tuple[str, list[str]]]:
    items, place = list(columns.items()), list(columns).index(name) + 1
    return [*items[:place], new, *items[place:]]


def ranks(errors: pd.Series) -> list[str]:
    """Equal errors share a rank."""
    return ["" if math.isnan(rank) else f"{rank:.0f}" for rank in errors.rank(method="min")]


def p_text(p_value: float) -> str:
    return "" if math.isnan(p_value) else "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def ranking(view: View) -> Table | None:
    if not view.ranked:
        return None
    scores = view.judged.loc[view.ranked]
    columns = {_("rank"): ranks(scores[view.measure]), _("model"): view.ranked} | measure_columns(
        scores, view.measure
    )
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
    fields = {"count": len(view.scored_series), "measure": MEASURES[view.measure]}
    if view.many:
        caption = _("Test errors, mean of {count:,} series, ranked by {measure}", **fields)
    else:
        caption = _("Test errors, ranked by {measure}", **fields)
    return Table(pd.DataFrame(columns), caption, notes)


def track_record(view: View, most: int, notes: Sequence[str] = ()) -> Table | None:
    """A prediction's backtest. Many series have a row each, since their mean would be swayed by the smallest."""
    if (rows := view.table("metrics", part="validation")).empty:
        return None
    if view.many:
        rows = view.in_order(rows[rows["series"].isin(view.by_size)]).head(most)
        sizes = [view.error_text(row.mae, row.series) for row in rows.itertuples()]
        columns = (
            {_("series"): list(map(view.label, rows["series"]))}
            | measure_columns(rows, "mae")
            | {"MAE": sizes}
        )
        del columns["RMSE"]
    else:
        columns = {_("model"): list(rows["model"])} | measure_columns(rows, "mae")
    for level in (80, 95):
        shares = rows.get(f"coverage_{level}", ())
        columns[_("in the {level}% range", level=level)] = [percent(share, ".0") for share in shares]
    columns[_("quantile loss")] = numbers(rows.get("quantile_loss", ()), like=rows["mae"])
    return Table(filled(columns), _("Errors in a backtest on the latest data"), notes)


def unranked(view: View, part: str, caption: str, notes: Sequence[str] = ()) -> Table | None:
    scores = view.scores(part)
    if not (models := [name for name in view.honest if name in scores.index]):
        return None
    return Table(
        pd.DataFrame({_("model"): models} | measure_columns(scores.loc[models], view.measure)), caption, notes
    )


def look_ahead(view: View) -> Table | None:
    records = [
        record for record in view.manifest.models if record.look_ahead and record.name in view.judged.index
    ]
    if not records:
        return None
    scores = view.judged.loc[[record.name for record in records]]
    twins = view.judged[view.measure].reindex([view.twins[record.name] for record in records])
    gaps = [view.difference(record.name, view.twins[record.name]) for record in records]
    name = MEASURES[view.measure]
    columns = {
        _("model"): scores.index,
        "MAPE": measure_texts(scores["mape"], "mape"),
        name: measure_texts(scores[view.measure], view.measure, view.judged["mae"]),
        _("leak-free {measure}", measure=name): measure_texts(twins, view.measure, view.judged["mae"]),
        _("gap"): [percent(gap.change, "+.1") for gap in gaps],
        "p": [p_text(gap.p_value) for gap in gaps],
    }
    switches = ", ".join(dict.fromkeys(switch for record in records for switch in record.look_ahead))
    note = _(
        "These used the future ({switches}). A negative gap is accuracy that real life would not give.",
        switches=switches,
    )
    return Table(filled(columns), _("Look-ahead: not ranked"), [note])


def significance(view: View) -> Table | None:
    if len(view.ranked) < 2:
        return None
    parts = [pd.DataFrame({_("model"): view.ranked})]
    reasons: dict[str, None] = {}
    for against, heading in ({view.ranked[0]: _("vs best")} | {BASELINE: _("vs seasonal naive")}).items():
        found = [view.difference(model, against) for model in view.ranked]
        reasons |= {each.reason: None for each in found if each.reason}
        changes = [percent(each.change, "+.1") for each in found]
        parts.insert(1, filled({heading: changes, "p": [p_text(each.p_value) for each in found]}))
    notes = [_("No p-value where {reason}.", reason=shown_label(reason)) for reason in reasons]
    frame = pd.concat(parts, axis="columns")
    if "p" in frame:
        notes.insert(0, _about_test(view))
    return Table(frame, _("Is the difference in {measure} real?", measure=MEASURES[view.measure]), notes)


def _about_test(view: View) -> str:
    if view.many:
        return _("Paired t-test over the series: with p below 0.05, a difference is unlikely to be luck.")
    return _("Diebold-Mariano test: with p below 0.05, a difference is unlikely to be luck.")


def coverage(view: View) -> Table | None:
    if "coverage_80" not in view.judged or not view.ranked:
        return None
    columns: dict[str, Sequence[str]] = {_("model"): view.ranked}
    holidays = view.table("holidays", days="holiday")
    parts = {N_("{level}% range"): view.judged}
    if not holidays.empty:
        parts[N_("{level}% range, holidays")] = holidays.set_index("model")
    for heading, scores in parts.items():
        for level in (80, 95):
            shares = scores[f"coverage_{level}"].reindex(view.ranked)
            columns[_(heading, level=level)] = [percent(share, ".1") for share in shares]
    notes = []
    if (losses := view.judged.get("quantile_loss")) is not None and losses.notna().any():
        columns[_("quantile loss")] = numbers(losses[view.ranked], like=view.judged["mae"])
        notes.append(_("Quantile loss scores the whole distribution, in the target's unit. Lower is better."))
    frame = filled(columns)
    return Table(frame, _("How often the range held the actual value"), notes) if frame.shape[1] > 1 else None


def holidays(view: View) -> Table | None:
    rows = view.table("holidays")
    if rows.empty or not view.ranked:
        return None
    columns: dict[str, Sequence[str]] = {_("model"): view.ranked}
    counts = {}
    for days, heading in {"ordinary": N_("ordinary {measure}"), "holiday": N_("holiday {measure}")}.items():
        scores = rows[rows["days"] == days].set_index("model").reindex(view.ranked)
        for measure in (view.measure, "mape"):
            columns[_(heading, measure=MEASURES[measure])] = measure_texts(
                scores[measure], measure, rows["mae"]
            )
        counts[days] = scores["n"].fillna(0).max()
    caption = _("Holidays apart ({ordinary:,.0f} ordinary and {holiday:,.0f} holiday points)", **counts)
    return Table(filled(columns), caption)


def step_errors(view: View) -> pd.DataFrame:
    """A row per step and a column per model. Empty when there is only one step."""
    rows = view.table("steps")
    if rows.empty or rows["step"].nunique() < 2 or not view.ranked:
        return pd.DataFrame()
    return rows.astype({"step": int}).pivot(index="step", columns="model", values=view.measure)


def steps(view: View, most: int) -> Table | None:
    """Of more than `most` steps, an even spread from the first to the last."""
    errors = step_errors(view)
    if errors.empty:
        return None
    places = sorted({round(place * (len(errors) - 1) / (most - 1)) for place in range(most)})
    errors = errors[view.ranked].iloc[places]
    columns = {str(step): measure_texts(row, view.measure, errors.stack()) for step, row in errors.iterrows()}
    caption = _(
        "{measure} by {periods} ahead", measure=MEASURES[view.measure], periods=plural_noun(view.frequency)
    )
    origins, notes = view.table("forecasts")["origin"], []
    if view.frequency.days == 1 and origins.dt.day_of_week.nunique() == 1 and not view.is_prediction:
        weekday = weekday_name(origins.iloc[0])
        notes.append(
            _("Every forecast starts after a {weekday}, so each step is also one weekday.", weekday=weekday)
        )
    return Table(pd.DataFrame({_("model"): view.ranked} | columns), caption, notes)


def by_series(view: View, most: int = MOST_SERIES) -> Table | None:
    if not view.many or not (models := [name for name in view.honest if name in view.series_errors]):
        return None
    errors = view.series_errors[models].sort_values(models[0], ascending=False, na_position="first")
    notes = []
    if len(errors) > most:
        notes.append(
            _(
                "The {shown} hardest of {count:,} series for {model}. metrics.csv has them all.",
                shown=most,
                count=len(errors),
                model=models[0],
            )
        )
    errors = errors.head(most)
    texts = pd.DataFrame({model: measure_texts(errors[model], "mase") for model in models})
    return Table(
        pd.concat([pd.DataFrame({_("series"): errors.index}), texts], axis="columns"),
        _("MASE by series"),
        notes,
    )
