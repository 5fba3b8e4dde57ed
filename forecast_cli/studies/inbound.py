"""China inbound: an Elman network against BP and ARIMA."""

import pandas as pd

from forecast_cli.backtest.job import Job
from forecast_cli.core.text import N_, _
from forecast_cli.models.base import label_of
from forecast_cli.report.tables import formats
from forecast_cli.report.tables.formats import ABSENT
from forecast_cli.report.tables.table import Table
from forecast_cli.studies import printed
from forecast_cli.studies.errors_table import PRINTED, PRINTED_NOTE, errors_table, score_text
from forecast_cli.studies.study import PAPER, Claim, Exhibits, Study, Tree, Trial

MONTHS_IN_A_ROW = 3


def _each_size(job: Job, tree: Tree) -> Tree | None:
    """Return the config's changes that make each tuning candidate a model of its own, or None if there are none.

    Each one's test error is then a mean over the repeats.
    """
    tuned = job.config.model
    models = [
        tree["model"]
        | tuned.with_options(choice).model_dump(mode="json", include=set(choice))
        | {"name": label_of(choice), "tune": {}, "optimiser": None}
        for choice in tuned.grid()
    ]
    return {"model": models[0], "compare": models[1:]} if models else None


def _exhibits(trial: Trial) -> Exhibits:
    """Return the paper's tables of test errors, monthly errors and data, and ours of the choice of hidden size."""
    notes = [_("APE is a month's absolute percentage error. The printed Elman network has 14 hidden units.")]
    if (model := trial.results.config["model"])["type"] == "elman":
        notes.append(
            _(
                "Elman's optimiser (gradient descent with momentum) and its {epochs:,} epochs are our choice.",
                **model,
            )
        )
    return {
        "table3_errors": errors_table(
            trial, _("Test error: the paper's table 3"), printed.INBOUND_TEST, notes
        ),
        "table2_monthly_errors": months_table(trial),
        "table2_hidden_sizes": sizes_table(trial),
        "table1_data": _data(trial),
    }


def months_table(trial: Trial) -> Table | None:
    """Return the table of each hidden size's absolute percentage error in each test month, if the sizes were run."""
    sizes = trial.rows("tuning", model=trial.models[0]).get("setting", ())
    errors = {
        size: each.groupby("date").mean()
        for size in sizes
        if not (each := trial.percentage_errors(size)).empty
    }
    if not errors:
        return None
    every = pd.concat(errors, names=["size"])
    exact = pd.DataFrame({"ape": every.mean(axis="columns"), "ape_sd": every.std(axis="columns")})
    shown = exact.apply(score_text, axis="columns", measure="ape").unstack(sort=False)
    shown.columns = shown.columns.strftime("%Y-%m")
    note = _(
        "Each is the month's absolute percentage error, as the mean ± the standard deviation of the runs. No size is "
        "chosen here, so none looks ahead. We do not have the paper's figures."
    )
    caption = _("Error for each test month and hidden size: the paper's table 2")
    return Table(shown.reset_index(), caption, [note], exact.reset_index())


def sizes_table(trial: Trial) -> Table | None:
    """Return the table of the MAE by which each protocol chooses a hidden size, beside that size's test MAPE.

    It is None unless both protocols tuned, and each size was also run by itself.
    """
    if trial.side is None or len(tunings := trial.of_main("tuning")) < 2:
        return None
    sizes = list(tunings[PAPER]["setting"])
    scores = [trial.score(size, "mape") for size in sizes]
    exact = pd.DataFrame(scores, sizes, ["test MAPE", "test MAPE sd"]).reset_index(names="size")
    shown = pd.DataFrame({N_("size"): sizes, PRINTED: ABSENT})
    for protocol, rows in tunings.items():
        rows = rows.set_index("setting").reindex(sizes).reset_index()
        exact[protocol], exact[f"{protocol} chosen"] = rows["error"], rows["chosen"].eq(True)
        shown[protocol] = [
            _("{error} (chosen)", error=error) if chosen else error
            for error, chosen in zip(formats.numbers(rows["error"]), exact[f"{protocol} chosen"], strict=True)
        ]
    shown[N_("test MAPE, all runs")] = [score_text(score, "mape") for score in scores]
    note = _(
        "The paper's protocol chooses by MAE on the test months, and leak-free by MAE on the last training months. "
        "Each run chooses for itself; those two columns are the first run's."
    )
    return Table(shown, _("The choice of hidden size"), [note, _(PRINTED_NOTE)], exact)


def _data(trial: Trial) -> Table:
    """Return the table of the target's values, with three months to a row as the paper has them."""
    data = trial.results.tables["data"]
    row, place = divmod(data.index, MONTHS_IN_A_ROW)
    frame = data.assign(row=row, place=place + 1).pivot_table("actual", "row", "place", dropna=False)
    frame.index = pd.Index(data["date"].dt.strftime("%Y-%m")[::MONTHS_IN_A_ROW], name=N_("from"))
    exact = frame.add_prefix("month ").reset_index()
    shown = frame.rename(columns=lambda place: _("month {number}", number=place)).reset_index()
    return Table(shown, _("The data, three months to a row: the paper's table 1"), exact=exact)


STUDY = Study(
    name="inbound",
    place=N_("Inbound"),
    title=N_("China inbound: Elman network"),
    config="inbound_elman",
    stand_in="macau_elman",
    look_ahead=("tune_on_test",),
    claims=[Claim("Elman < BP < ARIMA", [("elman", "bp"), ("bp", "arima")], ["mape"])],
    exhibits=_exhibits,
    figures=["error_by_size"],
    own_figure="forecast",
    side_run=_each_size,
)
