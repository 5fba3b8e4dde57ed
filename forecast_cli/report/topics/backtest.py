"""A backtest in plain words: which model won, by how much, and whether that could be luck."""

import math

from forecast_cli.core.names import LAST_YEAR
from forecast_cli.core.text import N_, _
from forecast_cli.report.counts import percent
from forecast_cli.report.labels import from_to, shown_label
from forecast_cli.report.run import Run
from forecast_cli.report.run_tables import Difference
from forecast_cli.report.tables.details import has
from forecast_cli.report.tables.formats import higher_or_lower, p_text
from forecast_cli.report.topics import abnormal, network
from forecast_cli.report.topics.caveats import last_value_wins, unlike_the_rest
from forecast_cli.report.topics.misses import against_rule, miss, weighed_miss
from forecast_cli.scoring.significance import LEVEL


def sentences(run: Run) -> list[str]:
    """Return a backtest's answer, which leads with the verdict. A sentence that does not apply is empty."""
    if not run.ranked:
        return [_("No leak-free model could be scored.")]
    # A margin over the other models is no win while the last value does better.
    beaten = "" if run.best == run.baseline else last_value_wins(run)
    verdict = [beaten or _winner(run), unlike_the_rest(run), *_size(run), "" if beaten else _luck(run)]
    verdict.append("" if run.many and not run.has_total else against_rule(run, run.best, LAST_YEAR))
    return [*verdict, _main(run), *_inputs(run), _gap(run), network.sentence(run), abnormal.sentence(run)]


def _winner(run: Run) -> str:
    """Return the headline: which model won, and by how much against seasonal naive."""
    error, naive = run.errors[run.best], run.errors.get(run.baseline)
    if len(run.ranked) == 1:
        words = N_("Only {model} was scored, so there is nothing to compare it with.")
    elif math.isnan(error):
        words = N_("The models cannot be ranked: the series never vary in training, so MASE is undefined.")
    elif naive is None:
        words = N_("{model} is the most accurate of the {count} {kind}s.")
    elif naive <= error:
        words = N_("No {kind} beats seasonal naive, which repeats the value of {season} before.")
    else:
        words = N_(
            "{model} is the most accurate of the {count} {kind}s: its error is {share} lower than seasonal naive's."
        )
    kind, season = (
        _("leak-free model") if run.leaky else _("model"),
        run.frequency.counted(run.frequency.season),
    )
    return _(
        words,
        model=run.best,
        count=len(run.ranked),
        kind=kind,
        season=season,
        share=naive and percent(1 - error / naive),
    )


def _size(run: Run) -> list[str]:
    """Return the sentences on how far the best model missed: on the only series or the total, and on the parts."""
    best = run.best
    furthest, rows = run.frequency.counted(run.horizon), run.table("forecasts", model=best)
    fields = {"model": best, "target": run.name_of(), "miss": miss(run, best), "span": run.span(rows["date"])}
    fields["horizon"] = from_to("1", furthest) if run.horizon > 1 else furthest
    said = [N_("Forecasting {target} {horizon} ahead over {span}, {model} missed by {miss} on average.")]
    if run.many:
        fields["share"] = weighed_miss(run, rows[rows["series"].isin(run.scored_series)])
        if run.has_total:
            said.append(
                N_("Weighed by size, its {count:,} parts were missed by {share} (mean MASE {mase:.3f}).")
            )
        else:
            said[0] = N_(
                "Forecasting {count:,} series {horizon} ahead over {span}, {model} missed by {share}, "
                "weighing them by size (mean MASE {mase:.3f})."
            )
    elif run.frequency.by_day and has(holidays := run.table("holidays", model=best, days="holiday"), "mape"):
        fields["share"] = percent(holidays["mape"].item())
        said[0] = N_(
            "Forecasting {target} {horizon} ahead over {span}, {model} missed by {miss} on average, "
            "and by {share} on holidays."
        )
    return [_(words, count=len(run.scored_series), mase=run.errors[best], **fields) for words in said]


def _whether_luck(difference: Difference) -> str:
    """Return the clause that says whether a difference in error is more than luck."""
    if not (p := p_text(difference.p_value)):
        return _("cannot be told from luck")
    p = p.replace("<", "p < ") if "<" in p else f"p = {p}"
    return _("is significant ({p})", p=p) if difference.p_value < LEVEL else _("could be luck ({p})", p=p)


def _luck(run: Run) -> str:
    """Return the sentences on whether the best model's margins are more than luck."""
    rivals = [run.baseline, *run.ranked[1:2]]
    found = {rival: behind for rival in rivals if (behind := run.difference(rival, run.best)).change > 0}
    if found and all(behind.reason for behind in found.values()):
        reason = shown_label(next(iter(found.values())).reason)
        return _("Whether its margin is more than luck is not known: {reason}.", reason=reason)
    return " ".join(_margin(run, rival, behind) for rival, behind in found.items())


def _margin(run: Run, rival: str, behind: Difference) -> str:
    """Return the sentence on the best model's margin over seasonal naive, or over the next best."""
    over_next = N_("Its margin of {share} over the next, {rival}, {verdict}.")
    words = N_("Its margin over seasonal naive {verdict}.") if rival == run.baseline else over_next
    return _(words, share=percent(1 - 1 / (1 + behind.change)), rival=rival, verdict=_whether_luck(behind))


def _main(run: Run) -> str:
    """Return the sentence on how far the main model is behind the best, unless it is one of the first two."""
    behind = run.difference(run.main, run.best)
    if run.main in run.ranked[:2] or not behind.change > 0:
        return ""
    share = percent(behind.change)
    return _(
        "The main model, {model}, has an error {share} higher than the best.", model=run.main, share=share
    )


def _inputs(run: Run) -> list[str]:
    """Return a sentence on what each kind of input was worth to the main model."""
    inputs = {
        "no_keywords": _("keywords"),
        "no_bookings": _("bookings"),
        "no_forecasts": _("others' forecasts"),
    }
    return [_worth(run, each.name, inputs[each.role]) for each in run.records if each.role in inputs]


def _worth(run: Run, without: str, inputs: str) -> str:
    """Return the sentence on the main model's error with these inputs, against its error without them."""
    if math.isnan((gain := run.difference(run.main, without)).change):
        return ""
    words = N_("With {inputs}, {model}'s error is {change} than without, which {verdict}.")
    words = words if gain.change else N_("The {inputs} make no difference to {model}.")
    return _(
        words, inputs=inputs, model=run.main, change=higher_or_lower(gain.change), verdict=_whether_luck(gain)
    )


def _gap(run: Run) -> str:
    """Return the sentence on what look-ahead gains, for the first model that was run both ways."""
    for leaky, twin in run.twins.items():
        if not math.isnan(change := run.difference(leaky, twin).change):
            words = (
                N_(
                    "Look-ahead makes {model}'s error look {change}. That result used the future, and is not ranked."
                )
                if change
                else N_("Look-ahead leaves {model} as it is. That result used the future, and is not ranked.")
            )
            return _(words, model=twin, change=higher_or_lower(change))
    return ""
