"""Chongqing: EEMD, then an ELM per component, tuned by Bald Eagle Search."""

import pandas as pd

from forecast_cli.core.text import N_, _
from forecast_cli.keywords.pairs import word_of
from forecast_cli.report.tables.formats import ABSENT
from forecast_cli.report.tables.table import Table
from forecast_cli.studies.errors_table import errors_table
from forecast_cli.studies.printed import Errors
from forecast_cli.studies.study import Claim, Exhibits, Study, Trial

MEASURES = ("mae", "mape", "smape", "rmse")


def _exhibits(trial: Trial) -> Exhibits:
    """Return the paper's tables of test errors, training errors and keywords, and ours of the leads."""
    notes = [_("The paper names both MAPE and sMAPE, so we give both, and a claim must hold on both.")]
    if (eemd := trial.results.config["decomposition"]) and eemd["type"] == "eemd":
        notes.append(
            _("EEMD's {trials} trials and noise of {noise} standard deviations are our choice.", **eemd)
        )
    unknown: Errors = {measure: {} for measure in MEASURES}
    training = errors_table(trial, _("Training error: the paper's table 2"), unknown, notes, "train")
    return {
        "table2_test_errors": errors_table(trial, _("Test error: the paper's table 2"), unknown, notes),
        "table2_training_errors": training,
        "table1_keywords": _keywords(trial),
        "leads": _leads(trial),
    }


def _keywords(trial: Trial) -> Table | None:
    """Return the table of the keywords and whether each protocol keeps them, if both protocols selected by lead."""
    if len(stages := trial.of_main("keywords", stage="lead_correlation")) < 2:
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
    return Table(exact.dropna(axis="columns", how="all"), _("Keywords: the paper's table 1"), [note], exact)


def _leads(trial: Trial) -> Table | None:
    """Return the table of each keyword's best lead and its correlation, by regime and protocol, if there are any."""
    parts = {}
    for protocol, rows in trial.of_main("keywords", stage="lead_correlation").items():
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
    caption = _("Keywords, their leads and their correlation with the target")
    return Table(
        shown.reset_index(names=[N_("regime"), "keyword"]), caption, [note], exact.sort_index().reset_index()
    )


def _lead_text(row: pd.Series) -> str:
    """Return the cell of a correlation, with its lead and whether it was kept."""
    if pd.isna(row["score"]):
        return ABSENT
    template = (
        N_("{score:z.3f} (lead {lead:.0f}, kept)") if row["kept"] else N_("{score:z.3f} (lead {lead:.0f})")
    )
    return _(template, score=row["score"], lead=row["lead"])


def _lowest(text: str, model: str, *rivals: str) -> Claim:
    """Return the claim that a model has a lower error than each rival, on all of the paper's measures."""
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
