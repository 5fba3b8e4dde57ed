"""China inbound: an Elman network against BP and ARIMA."""

from collections.abc import Iterator

import pandas as pd

from forecast_cli.backtest.job import Job
from forecast_cli.core.text import N_, _
from forecast_cli.models.base import label_of
from forecast_cli.report.tables import formats
from forecast_cli.report.tables.formats import ABSENT
from forecast_cli.studies import printed
from forecast_cli.studies.errors_table import PRINTED, PRINTED_NOTE, errors_table, score_text
from forecast_cli.studies.study import PAPER, Claim, Exhibit, Study, Tree, Trial

MONTHS_IN_A_ROW = 3


def _each_size(job: Job, tree: Tree) -> Tree | None:
    """Every candidate as a model of its own, so that its test error is a mean over the repeats."""
    tuned = job.config.model
    models = [
        tree["model"]
        | tuned.with_options(choice).model_dump(mode="json", include=set(choice))
        | {"name": label_of(choice), "tune": {}, "optimiser": None}
        for choice in tuned.grid()
    ]
    return {"model": models[0], "compare": models[1:]} if models else None


def _exhibits(trial: Trial) -> Iterator[Exhibit | None]:
    notes = [_("APE is a month's absolute percentage error. The printed Elman network has 14 hidden units.")]
    if (model := trial.results.config["model"])["type"] == "elman":
        notes.append(
            _(
                "Elman's optimiser (gradient descent with momentum) and its {epochs:,} epochs are our choice.",
                **model,
            )
        )
    measures = ["mape", "max_ape", "min_ape"]
    yield errors_table(
        trial,
        "table3_errors",
        _("Test error: the paper's table 3"),
        measures,
        printed.INBOUND_TEST,
        notes=notes,
    )
    yield months_table(trial)
    yield sizes_table(trial)
    yield _data(trial)


def months_table(trial: Trial) -> Exhibit | None:
    sizes = trial.rows("tuning", trial.models[0]).get("setting", ())
    errors = {
        size: each.groupby("date").mean()
        for size in sizes
        if not (each := trial.percentage_errors(size)).empty
    }
    if not errors:
        return None
    every = pd.concat(errors, names=["size"])
    exact = pd.DataFrame(
        {"ape": every.mean(axis="columns"), "ape_sd": every.std(axis="columns")}
    ).reset_index()
    texts = [score_text(row.ape, row.ape_sd, "ape") for row in exact.itertuples()]
    months = exact["date"].dt.strftime("%Y-%m")
    shown = (
        exact.assign(text=texts, month=months)
        .pivot(index="size", columns="month", values="text")
        .loc[list(errors)]
    )
    note = _(
        "Each is the month's absolute percentage error, as the mean ± the standard deviation of the runs. No size is "
        "chosen here, so none looks ahead. We do not have the paper's figures."
    )
    caption = _("Error for each test month and hidden size: the paper's table 2")
    return Exhibit("table2_monthly_errors", caption, shown.reset_index(names="size"), exact, [note])


def sizes_table(trial: Trial) -> Exhibit | None:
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
    shown[N_("test MAPE, all runs")] = [score_text(*score, "mape") for score in scores]
    note = _(
        "The paper's protocol chooses by MAE on the test months, and leak-free by MAE on the last training months. "
        "Each run chooses for itself; those two columns are the first run's."
    )
    return Exhibit(
        "table2_hidden_sizes",
        _("The choice of hidden size"),
        shown,
        exact,
        [note, _(PRINTED_NOTE)],
        trial.main_switches,
    )


def _data(trial: Trial) -> Exhibit:
    data = trial.results.tables["data"]
    row, place = divmod(data.index, MONTHS_IN_A_ROW)
    frame = data.assign(row=row, place=place + 1).pivot_table("actual", "row", "place", dropna=False)
    frame.index = pd.Index(data["date"].dt.strftime("%Y-%m")[::MONTHS_IN_A_ROW], name=N_("from"))
    exact = frame.add_prefix("month ").reset_index()
    shown = frame.rename(columns=lambda place: _("month {number}", number=place)).reset_index()
    return Exhibit("table1_data", _("The data, three months to a row: the paper's table 1"), shown, exact)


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
