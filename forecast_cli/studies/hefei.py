"""Hefei metro: EMD, then a NAR network per component."""

from forecast_cli.core.text import N_, _
from forecast_cli.report.tables.table import Table
from forecast_cli.studies import printed
from forecast_cli.studies.errors_table import errors_table
from forecast_cli.studies.study import Claim, Exhibits, Study, Trial


def _exhibits(trial: Trial) -> Exhibits:
    """Return the paper's tables of errors and, where the run has them, of the regrouping and the hidden sizes."""
    of_test = _("The printed figure is from the paper's text: an accuracy of about 93%.")
    of_training = _(
        "The printed figure is the text's fit error, which we read as EMD-NAR's MAPE on the training days. "
        "That flatters EMD-NAR: inside the training days, each component is shaped by the days that follow."
    )
    found: Exhibits = {
        "table3_errors": errors_table(
            trial, _("Test error: the paper's table 3"), printed.HEFEI_TEST, [of_test]
        ),
        "training_errors": errors_table(
            trial, _("Training error"), printed.HEFEI_TRAIN, [of_training], "train"
        ),
    }
    main, not_printed = trial.models[0], _("We do not have the paper's figures for this table.")
    if len(groups := trial.rows("regrouping", model=main)):
        groups = groups[["component", N_("correlation"), N_("group")]]
        caption = _("Each component's correlation with the series, and its group: the paper's table 1")
        found["table1_regrouping"] = Table(groups, caption, [not_printed], groups)
    if "component" in (sizes := trial.rows("settings", model=main, setting="hidden")):
        sizes = sizes[["component", "value"]].rename(columns={"value": N_("hidden units")})
        notes = [
            _("Chosen on the last training days. Each run chooses for itself; this is the first."),
            not_printed,
        ]
        found["table2_hidden_sizes"] = Table(
            sizes, _("Hidden size for each input: the paper's table 2"), notes, sizes
        )
    return found


STUDY = Study(
    name="hefei",
    place=N_("Hefei"),
    title=N_("Hefei metro: EMD-NAR"),
    config="hefei_emd_nar",
    stand_in="shanghai_emd_nar",
    look_ahead=(),
    claims=[Claim("EMD-NAR < NAR", [("emd-nar", "nar")], ["rmse", "mape"])],
    exhibits=_exhibits,
    figures=["modes", "fit", "forecast"],
    own_figure="components",
)
