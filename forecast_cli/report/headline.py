"""The answer in plain words. The first sentence is the headline."""

import math

from forecast_cli.core.names import BASELINE
from forecast_cli.core.text import _, ngettext
from forecast_cli.report.answers import prediction, review
from forecast_cli.report.answers.caveats import last_value_wins, unlike_the_rest
from forecast_cli.report.answers.misses import miss, weighed_miss
from forecast_cli.report.labels import from_to, shown_label
from forecast_cli.report.tables.formats import higher_or_lower, percent
from forecast_cli.report.tables.scores import p_text
from forecast_cli.report.view import Difference, View

SIGNIFICANT = 0.05


def answer(view: View) -> list[str]:
    if view.is_prediction:
        sentences = prediction.sentences(view)
    elif view.is_review:
        sentences = review.sentences(view)
    elif view.ranked:
        # A margin over the other models is no win while the last value does better.
        beaten = "" if view.ranked[0] == BASELINE else last_value_wins(view)
        sentences = [
            beaten or _winner(view),
            unlike_the_rest(view),
            *_size(view),
            "" if beaten else _luck(view),
        ]
        sentences += [_main(view), _keywords(view), _gap(view)]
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


def _size(view: View) -> list[str]:
    best, horizon = view.ranked[0], view.manifest.horizon
    furthest, rows = view.frequency.counted(horizon), view.table("forecasts", model=best)
    fields = {
        "horizon": from_to("1", furthest) if horizon > 1 else furthest,
        "span": view.span(rows["date"]),
        "model": best,
    }
    if view.many:
        share = weighed_miss(view, best, rows[rows["series"].isin(view.scored_series)])
        many = {"count": len(view.scored_series), "share": share, "mase": view.judged["mase"][best]}
        if not view.has_total:
            return [
                _(
                    "Forecasting {count:,} series {horizon} ahead over {span}, {model} missed by {share}, "
                    "weighing them by size (mean MASE {mase:.3f}).",
                    **fields | many,
                )
            ]
    fields |= {"target": view.name_of(view.lead), "miss": miss(view, best, view.lead)}
    holidays = view.table("holidays", model=best, days="holiday")
    if view.by_day and not view.many and len(holidays) and (share := percent(holidays["mape"].iloc[0], ".1")):
        return [
            _(
                "Forecasting {target} {horizon} ahead over {span}, {model} missed by {miss} on average, "
                "and by {share} on holidays.",
                share=share,
                **fields,
            )
        ]
    lines = [
        _("Forecasting {target} {horizon} ahead over {span}, {model} missed by {miss} on average.", **fields)
    ]
    if view.many:
        lines.append(
            _("Weighed by size, its {count:,} parts were missed by {share} (mean MASE {mase:.3f}).", **many)
        )
    return lines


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
    return _("Failed: {models}.", models=_(", ").join(str(failure.model) for failure in failures))
