"""Hefei metro: EMD, then a NAR network per component."""

from collections.abc import Iterator

from forecast_cli.core.text import N_, _
from forecast_cli.studies import printed
from forecast_cli.studies.errors_table import errors_table
from forecast_cli.studies.study import Claim, Exhibit, Study, Trial

MEASURES = ("rmse", "mape")
_NOT_PRINTED = N_("We do not have the paper's figures for this table.")


def _exhibits(trial: Trial) -> Iterator[Exhibit | None]:
    note = _("The printed figure is from the paper's text: an accuracy of about 93%.")
    yield errors_table(
        trial,
        "table3_errors",
        _("Test error: the paper's table 3"),
        MEASURES,
        printed.HEFEI_TEST,
        notes=[note],
    )
    note = _(
        "The printed figure is the text's fit error, which we read as EMD-NAR's MAPE on the training days. "
        "That flatters EMD-NAR: inside the training days, each component is shaped by the days that follow."
    )
    yield errors_table(
        trial,
        "training_errors",
        _("Training error"),
        MEASURES,
        printed.HEFEI_TRAIN,
        part="train",
        notes=[note],
    )

    main = trial.models[0]
    if not (groups := trial.rows("regrouping", main)).empty:
        groups = groups[["component", N_("correlation"), N_("group")]]
        caption = _("Each component's correlation with the series, and its group: the paper's table 1")
        yield Exhibit("table1_regrouping", caption, groups, groups, [_(_NOT_PRINTED)])
    if "component" in (settings := trial.rows("settings", main)):
        sizes = settings.loc[settings["setting"] == "hidden", ["component", "value"]]
        sizes = sizes.rename(columns={"value": N_("hidden units")})
        notes = [
            _("Chosen on the last training days. Each run chooses for itself; this is the first."),
            _(_NOT_PRINTED),
        ]
        caption = _("Hidden size for each input: the paper's table 2")
        yield Exhibit("table2_hidden_sizes", caption, sizes, sizes, notes)


STUDY = Study(
    name="hefei",
    place=N_("Hefei"),
    title=N_("Hefei metro: EMD-NAR"),
    config="hefei_emd_nar",
    stand_in="shanghai_emd_nar",
    look_ahead=(),
    claims=[Claim("EMD-NAR < NAR", [("emd-nar", "nar")], MEASURES)],
    exhibits=_exhibits,
    figures=["modes", "fit", "forecast"],
    own_figure="components",
)
