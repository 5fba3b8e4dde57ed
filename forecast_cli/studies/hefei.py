"""Hefei metro: EMD, then a NAR network per component."""

from collections.abc import Iterator

from forecast_cli.studies import printed
from forecast_cli.studies.errors_table import errors_table
from forecast_cli.studies.study import Claim, Exhibit, Study, Trial

MEASURES = ("rmse", "mape")
_NOT_PRINTED = "We do not have the paper's figures for this table."


def _exhibits(trial: Trial) -> Iterator[Exhibit | None]:
    note = "The printed figure is from the paper's text: an accuracy of about 93%."
    yield errors_table(
        trial, "table3_errors", "Table 3. Test error", MEASURES, printed.HEFEI_TEST, notes=[note]
    )
    note = (
        "The printed figure is the text's fit error, which we read as EMD-NAR's MAPE on the training days. "
        "That flatters EMD-NAR: inside the training days, each component is shaped by the days that follow."
    )
    yield errors_table(
        trial, "training_errors", "Training error", MEASURES, printed.HEFEI_TRAIN, part="train", notes=[note]
    )

    main = trial.models[0]
    if not (groups := trial.rows("regrouping", main)).empty:
        groups = groups[["component", "correlation", "group"]]
        caption = "Table 1. Each component's correlation with the series, and its group"
        yield Exhibit("table1_regrouping", caption, groups, groups, [_NOT_PRINTED])
    if "component" in (settings := trial.rows("settings", main)):
        sizes = settings.loc[settings["setting"] == "hidden", ["component", "value"]]
        sizes = sizes.rename(columns={"value": "hidden units"})
        notes = [
            "Chosen on the last training days. Each run chooses for itself; this is the first.",
            _NOT_PRINTED,
        ]
        yield Exhibit("table2_hidden_sizes", "Table 2. Hidden size for each input", sizes, sizes, notes)


STUDY = Study(
    name="hefei",
    title="Hefei metro: EMD-NAR",
    config="hefei_emd_nar",
    stand_in="shanghai_emd_nar",
    look_ahead=(),
    claims=[Claim("EMD-NAR < NAR", [("emd-nar", "nar")], MEASURES)],
    exhibits=_exhibits,
)
