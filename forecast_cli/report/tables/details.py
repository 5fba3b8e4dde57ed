"""Tables of what the models chose and learnt, at their last fit. One that does not apply is None."""

import pandas as pd

from forecast_cli.core.text import _, ngettext
from forecast_cli.report.counts import count
from forecast_cli.report.labels import shown_label
from forecast_cli.report.remarks import without_folders
from forecast_cli.report.run import Run
from forecast_cli.report.tables.columns import cells_of
from forecast_cli.report.tables.formats import yes_or_no
from forecast_cli.report.tables.table import Columns, Table, filled

_OF_A_STAGE = ["stage", "keyword", "kept", "score", "lead", "regime", "p_value", "reason"]


def of_one_model(run: Run, name: str) -> tuple[pd.DataFrame, str]:
    """Return the rows of the first leak-free model that has any, on its first series. Also whose they are."""
    rows = run.table(name)
    if rows.empty or (rows := rows[~rows["model"].isin(run.leaky)]).empty:
        return rows, ""
    model, series = rows[["model", "series"]].iloc[0]
    rows = run.table(name, series, model=model).drop(columns=["model", "series"])
    whose = _("{model} on {series}", model=model, series=run.label(series)) if series else model
    return rows.dropna(axis="columns", how="all"), whose


def _table(run: Run, name: str, rows: pd.DataFrame, caption: str, *notes: str) -> Table | None:
    """Return rows of one of the run's tables much as they were stored, if there are any."""
    if rows.empty:
        return None
    shares = {column: cells_of(run, rows, column) for column in ("change", "weight") if column in rows}
    labels = {column: rows[column].map(shown_label) for column in ("effect", "member") if column in rows}
    frame = rows.assign(**shares, **labels).drop(columns=[] if run.many else "series", errors="ignore")
    return Table(frame.rename(columns=shown_label), caption, notes, file=f"{name}.csv")


def has(rows: pd.DataFrame, column: str) -> bool:
    """Return whether any of the rows has a value in that column."""
    return column in rows and rows[column].notna().any()


def deciding(rows: pd.DataFrame) -> pd.DataFrame:
    """Return a stage's rows, the best first. Of several regimes, the latest that could be scored decides."""
    if len(scored := rows.dropna(subset=["score", "regime"])):
        rows = rows[rows["regime"] == scored["regime"].iloc[-1]]
    else:
        rows = rows.assign(regime=None)
    return rows.sort_values(["kept", "score"], ascending=False, kind="stable")


def best_leads(rows: pd.DataFrame) -> pd.DataFrame:
    """Return one stage's rows as one per keyword: the best of the regime that decides."""
    return deciding(rows).drop_duplicates("keyword")


def stages(run: Run) -> tuple[dict[str, pd.DataFrame], str]:
    """Return each selection stage's rows in order, and whose they are."""
    rows, whose = of_one_model(run, "keywords")
    return dict(list(rows.reindex(columns=_OF_A_STAGE).groupby("stage", sort=False))), whose


def selection(found: dict[str, pd.DataFrame]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return each keyword's row at the last stage that saw it, which settles its fate, and its row at every stage."""
    best = pd.concat(map(best_leads, reversed(found.values())))
    return best.drop_duplicates("keyword").set_index("keyword"), best[::-1]


def score_texts(scores: pd.Series) -> list[str]:
    """Return one stage's scores as cells. Large ones, such as counts of searches, need no decimals."""
    return [count(each, 3 if scores.max() < 100 else 0) for each in scores]


def keywords(run: Run) -> Table | None:
    """Return a row per keyword, with its score at each stage that it reached."""
    found, whose = stages(run)
    if not found:
        return None
    last, best = selection(found)
    last = last.sort_values("kept", ascending=False, kind="stable")
    scores = best.pivot_table("score", "keyword", "stage", sort=False).reindex(last.index)
    columns: Columns = {_("keyword"): list(last.index), _("kept"): list(map(yes_or_no, last["kept"]))}
    columns |= {stage: score_texts(values) for stage, values in scores.items()}
    columns[_("lead")] = list(map(count, best.groupby("keyword")["lead"].last()[last.index]))
    columns[_("why not")] = [shown_label(each) for each in last["reason"].to_numpy(object, na_value="")]
    caption = ngettext(
        "{model} kept {kept} of {count} keyword",
        "{model} kept {kept} of {count} keywords",
        len(last),
        model=whose,
        kept=last["kept"].sum(),
    )
    return Table(filled(columns), caption, file="keywords.csv")


def effect_rows(run: Run) -> tuple[pd.DataFrame, str]:
    """Return the effects, and whose they are. Of a model with several parts, they are the first one's."""
    rows, whose = of_one_model(run, "effects")
    first = rows.drop_duplicates("effect")
    return first, whose if len(first) == len(rows) else _("the first part of {model}", model=whose)


def effects(run: Run) -> Table | None:
    """Return what each weekday, holiday and the like was found to do."""
    rows, whose = effect_rows(run)
    caption = _("Effects found by {model}", model=whose)
    return _table(run, "effects", rows, caption, _("Each is the change from the usual level."))


def weights(run: Run) -> Table | None:
    """Return the members of a combination, the heaviest first."""
    rows, whose = of_one_model(run, "weights")
    rows = rows.sort_values("weight", ascending=False, kind="stable") if whose else rows
    note = _("The errors are from inside the training data.")
    return _table(run, "weights", rows, _("What {model} combines", model=whose), note)


def tuning(run: Run) -> Table | None:
    """Return each candidate with its validation error."""
    return _table(run, "tuning", of_first_series(run, "tuning"), _("Candidates under tune"))


def settings(run: Run) -> Table | None:
    """Return what each model was tuned to, or chose by itself."""
    if (rows := of_first_series(run, "settings")).empty:
        return None
    rows = rows.astype(object).fillna("")
    rows["settings"] = [
        _("{key} {value}", key=row.setting, value=without_folders(row.value)) for row in rows.itertuples()
    ]
    keys = list(rows.filter(["model", "series", "component"]))
    frame = rows.groupby(keys, sort=False, as_index=False)["settings"].agg(", ".join)
    return _table(run, "settings", frame, _("What each model settled on"))


def of_first_series(run: Run, name: str) -> pd.DataFrame:
    """Return a table's rows of the series that it begins with."""
    rows = run.table(name)
    return rows if rows.empty else run.table(name, rows["series"].iloc[0])
