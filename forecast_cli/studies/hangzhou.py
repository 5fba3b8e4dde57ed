"""Hangzhou: keyword selection, then LSTM against BP and ARIMA."""

import pandas as pd

from forecast_cli.backtest.job import Job
from forecast_cli.core.text import N_, _
from forecast_cli.keywords.pairs import word_of
from forecast_cli.report.tables.formats import ABSENT
from forecast_cli.report.tables.table import Table
from forecast_cli.simulation.hangzhou_keywords import EXPANSIONS
from forecast_cli.studies import printed
from forecast_cli.studies.errors_table import PRINTED, PRINTED_NOTE, errors_table
from forecast_cli.studies.study import LEAK_FREE, PAPER, Claim, Exhibits, Study, Tree, Trial

LONG_ARIMA = "arima-long"


def _long_arima(job: Job, tree: Tree) -> Tree | None:
    """Return the config's changes for ARIMA as one forecast of the whole test, or None if it has no ARIMA."""
    arima = next((model for model in [tree["model"], *tree["compare"]] if model["type"] == "arima"), None)
    if arima is None:
        return None
    dataset, plan = job.plans[0]
    test = len(dataset) - 1 - plan.origins[0]
    return {"model": arima | {"name": LONG_ARIMA}, "split": {"test": test, "horizon": test}}


def _exhibits(trial: Trial) -> Exhibits:
    """Return the paper's tables of test errors, seed keywords, their expansions, and both stages' scores."""
    note = _(
        "arima is rolled forward like the networks, and is their fair rival. {long} is the same model's one "
        "forecast from the end of training, which is how we read the paper.",
        long=LONG_ARIMA,
    )
    caption, more = _("Test error: the paper's table 5"), [LONG_ARIMA] if trial.side else []
    rho, importance = (
        _("Spearman's rho with the target: the paper's table 3"),
        _("Random-forest importance: the paper's table 4"),
    )
    return {
        "table5_errors": errors_table(trial, caption, printed.HANGZHOU_TEST, [note], more=more),
        "table1_seeds": _seeds(trial),
        "table2_expansions": _expansions(trial),
        "table3_spearman": _scores(trial, "spearman", rho, printed.SPEARMAN),
        "table4_importance": _scores(trial, "random_forest", importance, printed.IMPORTANCE),
    }


def _seeds(trial: Trial) -> Table | None:
    """Return the table of the paper's seed keywords beside those in the data. A stand-in has none."""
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
    return Table(
        exact.assign(kind=exact["kind"].map(_)), _("Seed keywords: the paper's table 1"), exact=exact
    )


def _expansions(trial: Trial) -> Table | None:
    """Return the table of each seed's related words, as printed and as our demand graph stage kept them, if it ran."""
    if (rows := trial.of_main("keywords", stage="demand_graph").get(LEAK_FREE)) is None:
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
    return Table(frame, _("Seed keywords and their expansions: the paper's table 2"), notes, frame)


def _scores(trial: Trial, stage: str, caption: str, figures: dict[str, str]) -> Table | None:
    """Return the table of the keywords' scores at one stage, as printed and under each protocol, if that stage ran."""
    columns = {
        heading: rows.set_index("keyword")[column]
        for protocol, rows in trial.of_main("keywords", stage=stage).items()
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
    return Table(shown, caption, notes, exact)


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
