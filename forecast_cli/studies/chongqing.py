"""Chongqing: EEMD, then an ELM per component, tuned by Bald Eagle Search."""

from collections.abc import Iterator

import pandas as pd

from forecast_cli.core.text import N_, _
from forecast_cli.keywords.pairs import word_of
from forecast_cli.report.tables.formats import ABSENT
from forecast_cli.studies.errors_table import errors_table
from forecast_cli.studies.study import Claim, Exhibit, Study, Trial

MEASURES = ("mae", "mape", "smape", "rmse")


def _exhibits(trial: Trial) -> Iterator[Exhibit | None]:
    notes = [_("The paper names both MAPE and sMAPE, so we give both, and a claim must hold on both.")]
    if (eemd := trial.results.config["decomposition"]) and eemd["type"] == "eemd":
        notes.append(
            _("EEMD's {trials} trials and noise of {noise} standard deviations are our choice.", **eemd)
        )
    caption = _("Test error: the paper's table 2")
    yield errors_table(trial, "table2_test_errors", caption, MEASURES, {}, notes=notes)
    caption = _("Training error: the paper's table 2")
    yield errors_table(trial, "table2_training_errors", caption, MEASURES, {}, part="train", notes=notes)
    yield _keywords(trial)
    yield _leads(trial)


def _keywords(trial: Trial) -> Exhibit | None:
    if len(stages := trial.of_main("keywords", "lead_correlation")) < 2:
        return None
    names = pd.Series(trial.results.tables["searches"]["keyword"].unique())
    exact = pd.DataFrame(
        {"keyword": names.map(word_of), N_("terminal"): names.str.extract("@([^@]*)$", expand=False)}
        | {protocol: names.isin(rows.loc[rows["kept"], "keyword"]) for protocol, rows in stages.items()}
    ).sort_values("keyword", kind="stable")
    note = _(
        "These are the keywords in the data, and whether each protocol keeps them. The paper starts from five seeds "
        "for sights, food, transport and lodging; we do not have its words."
    )
    shown = exact.dropna(axis="columns", how="all")
    return Exhibit(
        "table1_keywords", _("Keywords: the paper's table 1"), shown, exact, [note], trial.main_switches
    )


def _leads(trial: Trial) -> Exhibit | None:
    parts = {}
    for protocol, rows in trial.of_main("keywords", "lead_correlation").items():
        best = rows.sort_values(["kept", "score"], ascending=False).groupby(["regime", "keyword"]).head(1)
        parts[protocol] = best.set_index(["regime", "keyword"])[["score", "lead", "kept"]]
    if not parts:
        return None
    shown = pd.DataFrame(
        {protocol: part.apply(_lead_text, axis="columns") for protocol, part in parts.items()}
    ).sort_index()
    exact = pd.concat([part.add_prefix(f"{protocol} ") for protocol, part in parts.items()], axis="columns")
    note = _(
        "For each regime, named by its first date: the correlation at the lead that is kept, or else at the "
        "strongest. Only the latest regime selects, and leak-free it cannot keep a lead that is not published in time."
    )
    return Exhibit(
        "leads",
        _("Keywords, their leads and their correlation with the target"),
        shown.reset_index(names=[N_("regime"), "keyword"]),
        exact.sort_index().reset_index(),
        [note],
        trial.main_switches,
    )


def _lead_text(row: pd.Series) -> str:
    if pd.isna(row["score"]):
        return ABSENT
    template = (
        N_("{score:z.3f} (lead {lead:.0f}, kept)") if row["kept"] else N_("{score:z.3f} (lead {lead:.0f})")
    )
    return _(template, score=row["score"], lead=row["lead"])


def _lowest(text: str, model: str, *rivals: str) -> Claim:
    return Claim(text, [(model, rival) for rival in rivals], MEASURES)


STUDY = Study(
    name="chongqing",
    place=N_("Chongqing"),
    title=N_("Chongqing: EEMD-BES-ELM"),
    config="chongqing_eemd_bes_elm",
    stand_in="japan_eemd_bes_elm",
    look_ahead=("whole_series_decomposition", "whole_series_selection", "same_period_search"),
    # Like for like first, so that what the decomposition gains is not credited to BES.
    claims=[
        _lowest(N_("BES-ELM < ELM and BP, all with EEMD"), "eemd-bes_elm", "eemd-elm", "eemd-bp"),
        _lowest(N_("BES-ELM < ELM and BP, none with EEMD"), "bes_elm", "elm", "bp"),
        _lowest(N_("BES-ELM with EEMD < ELM and BP without"), "eemd-bes_elm", "elm", "bp"),
    ],
    exhibits=_exhibits,
    figures=["terminals", "components", "fit", "forecast"],
    own_figure="leads",
)
