"""China inbound: an Elman network against BP and ARIMA."""

from collections.abc import Iterator

import pandas as pd

from forecast_cli.backtest.job import Job
from forecast_cli.report.tables import formats
from forecast_cli.studies import printed
from forecast_cli.studies.errors_table import ABSENT, PRINTED_NOTE, errors_table, score_text
from forecast_cli.studies.study import PAPER, Claim, Exhibit, Study, Tree, Trial

MONTHS_IN_A_ROW = 3


def _each_size(job: Job, tree: Tree) -> Tree | None:
    """Every candidate as a model of its own, so that its test error is a mean over the repeats."""
    models = [
        tree["model"]
        | model.model_dump(mode="json", include=set(job.config.model.tune))
        | {"name": label, "tune": {}}
        for label, model in job.config.model.candidates().items()
    ]
    return {"model": models[0], "compare": models[1:]} if models else None


def _exhibits(trial: Trial) -> Iterator[Exhibit | None]:
    note = "APE is a month's absolute percentage error. The printed Elman network has 14 hidden units."
    measures = ["mape", "max_ape", "min_ape"]
    yield errors_table(
        trial, "table3_errors", "Table 3. Test error", measures, printed.INBOUND_TEST, notes=[note]
    )
    yield sizes_table(trial)
    yield _data(trial)


def sizes_table(trial: Trial) -> Exhibit | None:
    main = trial.models[0]
    tunings = {protocol: trial.rows("tuning", name) for protocol, name in trial.protocols(main).items()}
    if trial.side is None or any(rows.empty for rows in tunings.values()):
        return None
    sizes = list(tunings[PAPER]["setting"])
    scores = [trial.score(size, "mape") for size in sizes]
    exact = pd.DataFrame(scores, columns=["test MAPE", "test MAPE sd"])
    shown = pd.DataFrame({"size": sizes, "printed": ABSENT})
    exact.insert(0, "size", sizes)
    for protocol, rows in tunings.items():
        rows = rows.set_index("setting").reindex(sizes).reset_index()
        exact[protocol], exact[f"{protocol} chosen"] = rows["error"], rows["chosen"].eq(True)
        shown[protocol] = formats.numbers(rows["error"]) + exact[f"{protocol} chosen"].map(
            {True: " (chosen)", False: ""}
        )
    shown["test MAPE, all runs"] = [score_text(*score, "mape") for score in scores]
    note = (
        "The paper's protocol chooses by MAE on the test months, and leak-free by MAE on the last training months. "
        "Each run chooses for itself; those two columns are the first run's."
    )
    return Exhibit(
        "table2_hidden_sizes",
        "Table 2. Error by hidden size",
        shown,
        exact,
        [note, PRINTED_NOTE],
        trial.switches(main),
    )


def _data(trial: Trial) -> Exhibit:
    data = trial.results.tables["data"]
    row, place = divmod(data.index, MONTHS_IN_A_ROW)
    frame = (
        data.assign(row=row, place=place + 1)
        .pivot_table("actual", "row", "place", dropna=False)
        .add_prefix("month ")
    )
    frame.insert(0, "from", data["date"].dt.strftime("%Y-%m").to_numpy()[::MONTHS_IN_A_ROW])
    return Exhibit("table1_data", "Table 1. The data, three months to a row", frame, frame)


STUDY = Study(
    name="inbound",
    title="China inbound: Elman network",
    config="inbound_elman",
    stand_in="macau_elman",
    look_ahead=("tune_on_test",),
    claims=[Claim("Elman < BP < ARIMA", [("elman", "bp"), ("bp", "arima")], ["mape"])],
    exhibits=_exhibits,
    side_run=_each_size,
)
