"""The answer in plain words. The first sentence is the headline."""

import math

import pandas as pd

from forecast_cli.core.names import BASELINE
from forecast_cli.core.text import _, ngettext
from forecast_cli.report.labels import from_to, shown_label, weekday_name
from forecast_cli.report.tables.formats import higher_or_lower, number, percent
from forecast_cli.report.tables.outlook import amounts
from forecast_cli.report.tables.scores import p_text
from forecast_cli.report.view import Difference, View

SIGNIFICANT = 0.05


def answer(view: View) -> list[str]:
    if view.is_prediction:
        sentences = _prediction(view) if view.models else [_("There is no forecast.")]
    elif view.ranked:
        sentences = [_winner(view), _size(view), _luck(view), _main(view), _keywords(view), _gap(view)]
    else:
        sentences = [_("No leak-free model could be scored.")]
    return [sentence for sentence in [*sentences, _failures(view)] if sentence]


def _winner(view: View) -> str:
    best, errors = view.ranked[0], view.judged[view.measure]
    fields: dict[str, object] = {"model": best, "count": len(view.ranked)}
    if len(view.ranked) == 1:
        return _("Only {model} was scored, so there is nothing to compare it with.", model=best)
    if math.isnan(errors[best]):
        return _("The models cannot be ranked: the series never vary in training, so MASE is undefined.")
    if BASELINE not in view.ranked:
        if view.leaky:
            return _("{model} is the most accurate of the {count} leak-free models.", **fields)
        return _("{model} is the most accurate of the {count} models.", **fields)
    if errors[BASELINE] <= errors[best]:
        season = view.frequency.counted(view.frequency.season)
        if view.leaky:
            return _(
                "No leak-free model beats seasonal naive, which repeats the value of {season} before.",
                season=season,
            )
        return _("No model beats seasonal naive, which repeats the value of {season} before.", season=season)
    fields["share"] = percent(1 - errors[best] / errors[BASELINE], ".1")
    if view.leaky:
        return _(
            "{model} is the most accurate of the {count} leak-free models: "
            "its error is {share} lower than seasonal naive's.",
            **fields,
        )
    return _(
        "{model} is the most accurate of the {count} models: its error is {share} lower than seasonal naive's.",
        **fields,
    )


def _miss(view: View, scores: pd.Series) -> str:
    """The mean miss, in figures."""
    share = percent(scores["mape"], ".1")
    if view.many:
        mase = f"MASE {scores['mase']:.3f}"
        return f"{share} ({mase})" if share else mase
    return f"{number(scores['mae'])} ({share})" if share else number(scores["mae"])


def _size(view: View) -> str:
    best, horizon = view.ranked[0], view.manifest.horizon
    furthest = view.frequency.counted(horizon)
    fields = {
        "target": view.subject(len(view.scored_series)),
        "horizon": from_to("1", furthest) if horizon > 1 else furthest,
        "span": view.span(view.table("forecasts")["date"]),
        "model": best,
        "miss": _miss(view, view.judged.loc[best]),
    }
    holidays = view.table("holidays", model=best, days="holiday")
    if view.by_day and not holidays.empty and (share := percent(holidays["mape"].iloc[0], ".1")):
        return _(
            "Forecasting {target} {horizon} ahead over {span}, {model} missed by {miss} on average, "
            "and by {share} on holidays.",
            share=share,
            **fields,
        )
    return _(
        "Forecasting {target} {horizon} ahead over {span}, {model} missed by {miss} on average.", **fields
    )


def _p(difference: Difference) -> str:
    p = p_text(difference.p_value)
    return f"p < {p[1:]}" if p.startswith("<") else f"p = {p}"


def _luck(view: View) -> str:
    best = view.ranked[0]
    found = {rival: view.difference(rival, best) for rival in [BASELINE, *view.ranked[1:2]] if rival != best}
    found = {rival: behind for rival, behind in found.items() if behind.change > 0}
    if found and all(behind.reason for behind in found.values()):
        reason = shown_label(next(iter(found.values())).reason)
        return _("Whether its margin is more than luck is not known: {reason}.", reason=reason)
    return " ".join(
        _over_baseline(behind) if rival == BASELINE else _over_next(rival, behind)
        for rival, behind in found.items()
    )


def _over_baseline(behind: Difference) -> str:
    if math.isnan(behind.p_value):
        return _("Its margin over seasonal naive cannot be told from luck.")
    if behind.p_value < SIGNIFICANT:
        return _("Its margin over seasonal naive is significant ({p}).", p=_p(behind))
    return _("Its margin over seasonal naive could be luck ({p}).", p=_p(behind))


def _over_next(rival: str, behind: Difference) -> str:
    fields = {"share": percent(1 - 1 / (1 + behind.change), ".1"), "rival": rival, "p": _p(behind)}
    if math.isnan(behind.p_value):
        return _("Its margin of {share} over the next, {rival}, cannot be told from luck.", **fields)
    if behind.p_value < SIGNIFICANT:
        return _("Its margin of {share} over the next, {rival}, is significant ({p}).", **fields)
    return _("Its margin of {share} over the next, {rival}, could be luck ({p}).", **fields)


def _main(view: View) -> str:
    behind = view.difference(view.main, view.ranked[0])
    if view.main in view.ranked[:2] or not behind.change > 0:
        return ""
    share = percent(behind.change, ".1")
    return _(
        "The main model, {model}, has an error {share} higher than the best.", model=view.main, share=share
    )


def _keywords(view: View) -> str:
    without = next((record.name for record in view.manifest.models if record.role == "no_keywords"), "")
    gain = view.difference(view.main, without)
    if math.isnan(gain.change):
        return ""
    if gain.change == 0:
        return _("The keywords make no difference to {model}.", model=view.main)
    fields = {"model": view.main, "change": higher_or_lower(gain.change), "p": _p(gain)}
    if math.isnan(gain.p_value):
        return _(
            "With keywords, {model}'s error is {change} than without, which cannot be told from luck.",
            **fields,
        )
    if gain.p_value < SIGNIFICANT:
        return _(
            "With keywords, {model}'s error is {change} than without, which is significant ({p}).", **fields
        )
    return _("With keywords, {model}'s error is {change} than without, which could be luck ({p}).", **fields)


def _gap(view: View) -> str:
    for leaky, twin in view.twins.items():
        change = view.difference(leaky, twin).change
        if change == 0:
            return _(
                "Look-ahead leaves {model} as it is. That result used the future, and is not ranked.",
                model=twin,
            )
        if not math.isnan(change):
            return _(
                "Look-ahead makes {model}'s error look {change}. That result used the future, and is not ranked.",
                model=twin,
                change=higher_or_lower(change),
            )
    return ""


def _failures(view: View) -> str:
    failures = view.manifest.failures
    if not failures:
        return ""
    if view.many:
        return ngettext(
            "{count:,} series failed, in whole or for some model.",
            "{count:,} series failed, in whole or for some model.",
            len({failure.series for failure in failures}),
        )
    return _("Failed: {models}.", models=", ".join(str(failure.model) for failure in failures))


def _prediction(view: View) -> list[str]:
    rows = view.table("forecasts")
    fields = {"model": view.main, "target": view.data.target, "span": view.span(rows["date"])}
    if view.many:
        sentences = [
            _("{model} has forecast {count:,} series, {span}.", count=rows["series"].nunique(), **fields)
        ]
    elif len(rows) == 1:
        sentences = [
            _("{target} is forecast at {value} for {span}.", value=_with_range(view, rows), **fields)
        ]
    else:
        fields |= {
            "value": amounts(view, pd.Series([rows["forecast"].mean()]))[0],
            "period": view.frequency.noun,
        }
        sentences = [
            _("{target} is forecast to average {value} per {period}, {span}.", **fields),
            _peak(view, rows.loc[[rows["forecast"].idxmax()]]),
        ]
    if not view.many and not (breaks := view.table("breaks")).empty:
        sentences.append(_break_total(view, breaks.loc[[breaks["forecast"].idxmax()]]))
    if view.ranked:
        miss = _miss(view, view.judged.iloc[0])
        sentences.append(
            _("In a backtest on the latest data, {model} missed by {miss} on average.", miss=miss, **fields)
        )
    return sentences


def _peak(view: View, row: pd.DataFrame) -> str:
    date = row["date"].iloc[0]
    fields = {"date": view.date_text(date), "value": _with_range(view, row)}
    if view.by_day:
        return _("The peak is {weekday} {date}, at {value}.", weekday=weekday_name(date), **fields)
    return _("The peak is {date}, at {value}.", **fields)


def _break_total(view: View, row: pd.DataFrame) -> str:
    first = row.iloc[0]
    fields = {
        "holiday": first["holiday"],
        "length": view.frequency.counted(first["periods"]),
        "start": view.date_text(first["start"]),
        "value": _with_range(view, row),
    }
    if first["whole"]:
        return _("{holiday} ({length} from {start}) totals {value}.", **fields)
    return _("{holiday} ({length} of it from {start}) totals {value}.", **fields)


def _with_range(view: View, row: pd.DataFrame) -> str:
    value, lower, upper = amounts(view, row.reindex(columns=["forecast", "lower_80", "upper_80"]).iloc[0])
    return (
        _("{value} (80% range: {lower} to {upper})", value=value, lower=lower, upper=upper)
        if lower
        else value
    )
