"""Hangzhou: keyword selection, then LSTM against BP and ARIMA."""

from collections.abc import Iterator

import pandas as pd

from forecast_cli.backtest.job import Job
from forecast_cli.core.text import N_, _
from forecast_cli.keywords.pairs import word_of
from forecast_cli.report.tables.formats import ABSENT
from forecast_cli.simulation.hangzhou_keywords import EXPANSIONS
from forecast_cli.studies import printed
from forecast_cli.studies.errors_table import PRINTED, PRINTED_NOTE, errors_table
from forecast_cli.studies.study import LEAK_FREE, PAPER, Claim, Exhibit, Study, Tree, Trial

LONG_ARIMA = "arima-long"


def _long_arima(job: Job, tree: Tree) -> Tree | None:
    arima = next((model for model in [tree["model"], *tree["compare"]] if model["type"] == "arima"), None)
    if arima is None:
        return None
    dataset, plan = job.plans[0]
    test = len(dataset) - 1 - plan.origins[0]
    return {"model": arima | {"name": LONG_ARIMA}, "split": {"test": test, "horizon": test}}


def _exhibits(trial: Trial) -> Iterator[Exhibit | None]:
    note = _(
        "arima is rolled forward like the networks, and is their fair rival. {long} is the same model's one "
        "forecast from the end of training, which is how we read the paper.",
        long=LONG_ARIMA,
    )
    models = [*trial.models, LONG_ARIMA] if trial.side else trial.models
    yield errors_table(
        trial,
        "table5_errors",
        _("Test error: the paper's table 5"),
        ["mape"],
        printed.HANGZHOU_TEST,
        models=models,
        notes=[note],
    )
    yield _seeds(trial)
    yield _expansions(trial)
    yield _scores(
        trial,
        "spearman",
        "table3_spearman",
        _("Spearman's rho with the target: the paper's table 3"),
        printed.SPEARMAN,
    )
    yield _scores(
        trial,
        "random_forest",
        "table4_importance",
        _("Random-forest importance: the paper's table 4"),
        printed.IMPORTANCE,
    )


def _seeds(trial: Trial) -> Exhibit | None:
    if trial.is_stand_in or (searches := trial.results.tables.get("searches")) is None:
        return None
    words = set(map(word_of, searches["keyword"].unique()))
    exact = pd.DataFrame(
        {
            N_("kind"): kind,
            PRINTED: seeds,
            N_("in the data"): " ".join(seed for seed in seeds.split() if seed in words) or ABSENT,
        }
        for kind, seeds in printed.SEEDS.items()
    )
    shown = exact.assign(kind=exact["kind"].map(_))
    return Exhibit("table1_seeds", _("Seed keywords: the paper's table 1"), shown, exact)


def _expansions(trial: Trial) -> Exhibit | None:
    if (rows := trial.of_main("keywords", "demand_graph").get(LEAK_FREE)) is None:
        return None
    rows = rows[rows["kept"] & rows["reason"].str.startswith("related to ")]
    ours = rows.groupby(rows["reason"].str.removeprefix("related to "))["keyword"].agg(" ".join)
    frame = pd.DataFrame({"printed": EXPANSIONS}).join(ours.rename(LEAK_FREE), how="outer")
    frame = frame.fillna(ABSENT).reset_index(names=N_("seed"))
    notes = [
        _(
            "Ours lists each word once, under the seed for which it is hottest, and does not repeat the seeds."
        ),
        _(
            "The shipped demand graph is made from the printed table, so with that file the two agree by design."
        ),
    ]
    caption = _("Seed keywords and their expansions: the paper's table 2")
    return Exhibit("table2_expansions", caption, frame, frame, notes)


def _scores(trial: Trial, stage: str, file: str, caption: str, figures: dict[str, str]) -> Exhibit | None:
    columns = {
        heading: rows.set_index("keyword")[column]
        for protocol, rows in trial.of_main("keywords", stage).items()
        for heading, column in {protocol: "score", f"{protocol} kept": "kept"}.items()
    }
    if not columns:
        return None
    # A stand-in has other keywords, so the paper's would only be empty rows.
    exact = pd.DataFrame({"printed": pd.Series({} if trial.is_stand_in else figures, dtype=float)} | columns)
    exact = exact.reindex(columns=["printed", PAPER, LEAK_FREE, f"{PAPER} kept", f"{LEAK_FREE} kept"])
    exact = exact.sort_values([LEAK_FREE, PAPER, "printed"], ascending=False).reset_index(names="keyword")
    shown = exact[["keyword"]].assign(printed=exact["keyword"].map(figures).fillna(ABSENT))
    for protocol in (PAPER, LEAK_FREE):
        shown[protocol] = [
            ABSENT if pd.isna(score) else _("{score:z.3f} (kept)", score=score) if kept else f"{score:z.3f}"
            for score, kept in zip(exact[protocol], exact[f"{protocol} kept"], strict=True)
        ]
    notes = [
        _("The paper's protocol scores the whole series, and leak-free only the training rows."),
        _(PRINTED_NOTE),
    ]
    return Exhibit(file, caption, shown, exact, notes, trial.main_switches)


STUDY = Study(
    name="hangzhou",
    place=N_("Hangzhou"),
    title=N_("Hangzhou: keyword selection, BP and LSTM"),
    config="hangzhou_lstm",
    stand_in="siguniang_lstm",
    look_ahead=("same_period_search", "whole_series_selection"),
    claims=[Claim("LSTM < BP < ARIMA", [("lstm", "bp"), ("bp", "arima")], ["mape"], {"arima": LONG_ARIMA})],
    exhibits=_exhibits,
    figures=[
        "searches",
        "series",
        "correlations",
        "keywords",
        "training",
        "training_state",
        "scatter",
        "fit",
        "forecast",
    ],
    own_figure="arima",
    settings={"lstm": {"early_stopping": False}},
    side_run=_long_arima,
)
