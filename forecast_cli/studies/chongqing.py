"""Chongqing: EEMD, then an ELM per component, tuned by Bald Eagle Search."""

from collections.abc import Iterator

import pandas as pd

from forecast_cli.studies.errors_table import ABSENT, errors_table
from forecast_cli.studies.study import Claim, Exhibit, Study, Trial

MEASURES = ("mae", "mape", "rmse")


def _exhibits(trial: Trial) -> Iterator[Exhibit | None]:
    yield errors_table(trial, "table2_test_errors", "Table 2. Test error", MEASURES, {})
    yield errors_table(trial, "table2_training_errors", "Table 2. Training error", MEASURES, {}, part="train")
    yield _leads(trial)


def _leads(trial: Trial) -> Exhibit | None:
    main, parts = trial.models[0], {}
    for protocol, name in trial.protocols(main).items():
        if not (rows := trial.stage(name, "lead_correlation")).empty:
            best = rows.sort_values(["kept", "score"], ascending=False).groupby(["regime", "keyword"]).head(1)
            parts[protocol] = best.set_index(["regime", "keyword"])[["score", "lead", "kept"]]
    if not parts:
        return None
    shown = pd.DataFrame(
        {protocol: part.apply(_lead_text, axis="columns") for protocol, part in parts.items()}
    ).sort_index()
    exact = pd.concat([part.add_prefix(f"{protocol} ") for protocol, part in parts.items()], axis="columns")
    note = (
        "For each regime, named by its first date: the correlation at the lead that is kept, or else at the "
        "strongest. Only the latest regime selects, and leak-free it cannot keep a lead that is not published in time."
    )
    return Exhibit(
        "leads",
        "Keywords, their leads and their correlation with the target",
        shown.reset_index(),
        exact.sort_index().reset_index(),
        [note],
        trial.switches(main),
    )


def _lead_text(row: pd.Series) -> str:
    if pd.isna(row["score"]):
        return ABSENT
    template = "{score:z.3f} (lead {lead:.0f}, kept)" if row["kept"] else "{score:z.3f} (lead {lead:.0f})"
    return template.format(score=row["score"], lead=row["lead"])


def _lowest(text: str, model: str, *rivals: str) -> Claim:
    return Claim(text, [(model, rival) for rival in rivals], MEASURES)


STUDY = Study(
    name="chongqing",
    title="Chongqing: EEMD-BES-ELM",
    config="chongqing_eemd_bes_elm",
    stand_in="japan_eemd_bes_elm",
    look_ahead=("whole_series_decomposition", "whole_series_selection", "same_period_search"),
    # Like for like first, so that what the decomposition gains is not credited to BES.
    claims=[
        _lowest("BES-ELM < ELM and BP, all with EEMD", "eemd-bes_elm", "eemd-elm", "eemd-bp"),
        _lowest("BES-ELM < ELM and BP, none with EEMD", "bes_elm", "elm", "bp"),
        _lowest("BES-ELM with EEMD < ELM and BP without", "eemd-bes_elm", "elm", "bp"),
    ],
    exhibits=_exhibits,
)
