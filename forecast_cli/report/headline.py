"""The answer in plain words. The first sentence is the headline."""

import math

import pandas as pd

from forecast_cli.core.names import BASELINE
from forecast_cli.report.tables.formats import number, percent
from forecast_cli.report.tables.outlook import amounts
from forecast_cli.report.tables.scores import p_text
from forecast_cli.report.view import Difference, View

SIGNIFICANT = 0.05


def lead(view: View) -> list[str]:
    if view.is_prediction:
        sentences = _prediction(view) if view.models else ["There is no forecast."]
    elif view.ranked:
        sentences = [_winner(view), _size(view), _luck(view), _main(view), _keywords(view), _gap(view)]
    else:
        sentences = ["No leak-free model could be scored."]
    return [sentence for sentence in [*sentences, _failures(view)] if sentence]


def higher_or_lower(change: float) -> str:
    return f"{percent(abs(change), '.1')} {'lower' if change < 0 else 'higher'}"


def _verdict(difference: Difference) -> str:
    if math.isnan(difference.p_value):
        return "cannot be told from luck"
    p = p_text(difference.p_value)
    odds = f"p < {p[1:]}" if p.startswith("<") else f"p = {p}"
    return f"is significant ({odds})" if difference.p_value < SIGNIFICANT else f"could be luck ({odds})"


def _winner(view: View) -> str:
    best, errors = view.ranked[0], view.judged[view.measure]
    model = "leak-free model" if view.leaky else "model"
    among = f"of the {len(view.ranked)} {model}s"
    if len(view.ranked) == 1:
        return f"Only {best} was scored, so there is nothing to compare it with."
    if math.isnan(errors[best]):
        return "The models cannot be ranked: the series never vary in training, so MASE is undefined."
    if BASELINE not in view.ranked:
        return f"{best} is the most accurate {among}."
    if errors[BASELINE] <= errors[best]:
        season = view.periods(view.data.frequency.season)
        return f"No {model} beats seasonal naive, which repeats the value of {season} before."
    change = higher_or_lower(errors[best] / errors[BASELINE] - 1)
    return f"{best} is the most accurate {among}: its error is {change} than seasonal naive's."


def _miss(view: View, scores: pd.Series) -> str:
    share = percent(scores["mape"], ".1")
    if view.many:
        return f"{share} on average (MASE {scores['mase']:.3f})"
    return f"{number(scores['mae'])}{f' ({share})' * bool(share)} on average"


def _size(view: View) -> str:
    best, horizon = view.ranked[0], view.manifest.horizon
    what = f"{len(view.scored_series):,} series" if view.many else view.data.target
    ahead = f"{'1 to ' * (horizon > 1)}{view.periods(horizon)} ahead"
    span = view.span(view.table("forecasts")["date"])
    sentence = (
        f"Forecasting {what} {ahead} over {span}, {best} missed by {_miss(view, view.judged.loc[best])}"
    )
    holidays = view.table("holidays", model=best, days="holiday")
    if view.by_day and not holidays.empty and (share := percent(holidays["mape"].iloc[0], ".1")):
        sentence += f", and by {share} on holidays"
    return f"{sentence}."


def _luck(view: View) -> str:
    best, sentences = view.ranked[0], []
    found = {rival: view.difference(rival, best) for rival in [BASELINE, *view.ranked[1:2]] if rival != best}
    found = {rival: each for rival, each in found.items() if each.change > 0}
    if found and all(each.reason for each in found.values()):
        return f"Whether its lead is more than luck is not known: {next(iter(found.values())).reason}."
    for rival, each in found.items():
        margin = percent(1 - 1 / (1 + each.change), ".1")
        over = (
            "lead over seasonal naive" if rival == BASELINE else f"lead of {margin} over the next, {rival},"
        )
        sentences.append(f"Its {over} {_verdict(each)}.")
    return " ".join(sentences)


def _main(view: View) -> str:
    behind = view.difference(view.main, view.ranked[0])
    if view.main in view.ranked[:2] or not behind.change > 0:
        return ""
    return f"The main model, {view.main}, has an error {higher_or_lower(behind.change)} than the best."


def _keywords(view: View) -> str:
    without = next((record.name for record in view.manifest.models if record.role == "no_keywords"), "")
    gain = view.difference(view.main, without)
    if math.isnan(gain.change):
        return ""
    if gain.change == 0:
        return f"The keywords make no difference to {view.main}."
    return f"With keywords, {view.main}'s error is {higher_or_lower(gain.change)} than without, which {_verdict(gain)}."


def _gap(view: View) -> str:
    for leaky, twin in view.twins.items():
        if not math.isnan(change := view.difference(leaky, twin).change):
            effect = (
                f"makes {twin}'s error look {higher_or_lower(change)}"
                if change
                else f"leaves {twin} as it is"
            )
            return f"Look-ahead {effect}. That result used the future, and is not ranked."
    return ""


def _failures(view: View) -> str:
    failures = view.manifest.failures
    if not failures:
        return ""
    if view.many:
        return f"{len({failure.series for failure in failures}):,} series failed, in whole or for some model."
    return f"Failed: {', '.join(str(failure.model) for failure in failures)}."


def _prediction(view: View) -> list[str]:
    rows = view.table("forecasts")
    span = view.span(rows["date"])
    if view.many:
        sentences = [f"{view.main} has forecast {rows['series'].nunique():,} series, {span}."]
    elif len(rows) == 1:
        sentences = [f"{view.data.target} is forecast at {_with_range(view, rows)} for {span}."]
    else:
        peak = rows.loc[[rows["forecast"].idxmax()]]
        date = peak["date"].iloc[0]
        sentences = [
            f"{view.data.target} is forecast to average {amounts(view, pd.Series([rows['forecast'].mean()]))[0]} "
            f"per {view.data.frequency.noun}, {span}.",
            f"The peak is {f'{date.day_name()} ' * view.by_day}{view.date_text(date)}, at {_with_range(view, peak)}.",
        ]
    if not view.many and not (breaks := view.table("breaks")).empty:
        largest = breaks.loc[[breaks["forecast"].idxmax()]]
        first = largest.iloc[0]
        part = f"{view.periods(first['periods'])}{'' if first['whole'] else ' of it'}"
        sentences.append(
            f"{first['holiday']} ({part} from {view.date_text(first['start'])}) totals {_with_range(view, largest)}."
        )
    if view.ranked:
        sentences.append(
            f"In a backtest on the latest data, {view.main} missed by {_miss(view, view.judged.iloc[0])}."
        )
    return sentences


def _with_range(view: View, row: pd.DataFrame) -> str:
    value, lower, upper = amounts(view, row.reindex(columns=["forecast", "lower_80", "upper_80"]).iloc[0])
    return f"{value} (80% range: {lower} to {upper})" if lower else value
