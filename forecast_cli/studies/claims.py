"""Whether each paper's claim holds, and what that rests on."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import pandas as pd

from forecast_cli.core.names import BASELINE
from forecast_cli.core.text import N_, _, ngettext
from forecast_cli.report.tables.table import Table
from forecast_cli.studies.study import LEAK_FREE, PAPER, Claim, Trial

HOLDS, FAILS, NOT_RUN = N_("holds"), N_("does not hold"), N_("not run")
BEATS_NAIVE = N_("beats naive")


def verdict(trial: Trial, claim: Claim, protocol: str) -> str:
    """Return `HOLDS` if each of the claim's pairs is in order on every measure under this protocol, or else `FAILS`.

    It is `NOT_RUN` if any of those scores is lacking.
    """
    renamed = claim.as_published if protocol == PAPER else {}

    def error(model: str, measure: str) -> float:
        """Return a model's mean test error under the protocol."""
        return trial.score(trial.protocols(renamed.get(model, model))[protocol], measure)[0]

    margins = [
        error(worse, measure) - error(better, measure)
        for better, worse in claim.pairs
        for measure in claim.measures
    ]
    if any(map(math.isnan, margins)):
        return NOT_RUN
    return HOLDS if min(margins) > 0 else FAILS


def verdicts(trial: Trial, claim: Claim) -> dict[str, str]:
    """Return the claim's verdict under each protocol."""
    return {protocol: verdict(trial, claim, protocol) for protocol in (PAPER, LEAK_FREE)}


def sentence(trial: Trial, claim: Claim) -> str:
    """Return the sentence that gives the claim's verdict under each protocol."""
    paper, leak_free = verdicts(trial, claim).values()
    return _(
        "{claim}: {paper} under the paper's protocol; {leak_free} leak-free.",
        claim=_(claim.text),
        paper=_(paper),
        leak_free=_(leak_free),
    )


def is_evidence(trial: Trial) -> bool:
    """Return whether the trial says anything about accuracy: it is a full run, on real data."""
    return not (trial.quick or trial.manifest.simulated)


def _weight(trial: Trial) -> str:
    """Return the words on what a verdict rests on: the kind of data, and its count of test points if it is evidence."""
    if is_evidence(trial):
        return ngettext(
            "{basis}: {count} test point",
            "{basis}: {count} test points",
            trial.test_points,
            basis=trial.basis,
        )
    return _("{basis}: no evidence of accuracy", basis=trial.basis)


def _row(trial: Trial, claim: Claim) -> dict[str, object]:
    """Return a claim's verdicts, with what they rest on."""
    against_naive = verdict(trial, replace(claim, pairs=[(claim.pairs[0][0], BASELINE)]), LEAK_FREE)
    about = {N_("study"): trial.study.name, N_("claim"): claim.text, N_("rests on"): _weight(trial)}
    switches = trial.switches([*chain(*claim.pairs)])
    return {
        **about,
        **verdicts(trial, claim),
        BEATS_NAIVE: {HOLDS: N_("yes"), FAILS: N_("no")}.get(against_naive, NOT_RUN),
        "simulated": trial.manifest.simulated,
        "quick": trial.quick,
        "look_ahead": " ".join(switches),
    }


def claims_table(trials: Sequence[Trial]) -> Table:
    """Return a row for each claim of each trial, with those on real data first."""
    exact = pd.DataFrame(_row(trial, claim) for trial in trials for claim in trial.study.claims)
    exact = exact.sort_values("simulated", kind="stable")
    shown = exact.loc[:, :BEATS_NAIVE].assign(
        **{name: exact[name].map(_) for name in ("claim", PAPER, LEAK_FREE, BEATS_NAIVE)}
    )
    notes = [
        _(
            "A claim holds if the test errors, averaged over the repeats, are in that order on every measure that the "
            "paper compares. That is no test of significance: on a few test points, an order can be luck."
        ),
        _("Beats naive: whether the paper's model, leak-free, has a lower error than seasonal naive."),
    ]
    return Table(shown, _("The papers' claims"), notes, exact)


def summary(trials: Sequence[Trial]) -> list[str]:
    """Return the sentences on how often the claims hold on real data. Each trial counts once, by its first claim."""
    real = [trial for trial in trials if is_evidence(trial)]
    if not real:
        if any(trial.quick for trial in trials):
            return [_("This is a quick run, so it says nothing about whether the papers' claims hold.")]
        return [_("No study ran on real data, so it says nothing about whether the papers' claims hold.")]
    held = (pd.DataFrame(verdicts(trial, trial.study.claims[0]) for trial in real) == HOLDS).sum()
    headline = _(
        "On real data, the paper's claim holds in {paper} of {count} cases under its own protocol, "
        "and in {leak_free} leak-free.",
        paper=held[PAPER],
        count=len(real),
        leak_free=held[LEAK_FREE],
    )
    return [headline] + [
        _("{study}, on {source}.", study=_(trial.study.place), source=trial.source)
        + f" {sentence(trial, trial.study.claims[0])}"
        for trial in real
    ]
