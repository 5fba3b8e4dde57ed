"""The score tables of a run."""

from collections.abc import Collection, Sequence

import pandas as pd

from forecast_cli.config.lineup import Entry
from forecast_cli.core.names import ALL_SERIES, BASELINE
from forecast_cli.runs.results import ModelRecord
from forecast_cli.scoring.metrics import over_series, scores
from forecast_cli.scoring.significance import Losses


def score_tables(
    parts: dict[str, pd.DataFrame],
    entries: Sequence[Entry | ModelRecord],
    overlap: int,
    sums: Collection[str],
) -> dict[str, pd.DataFrame]:
    """Return `metrics`, and any `steps`, `holidays` and `significance`.

    `parts` holds forecast rows by part, with `scale` and `holiday`. The last part is the one that is judged.
    """
    *_earlier, judged = parts.values()
    many = "series" in judged
    by = ["series", "model", "part"] if many else ["model", "part"]
    scored = [scores(table.assign(part=part), by) for part, table in parts.items()]
    metrics = pd.concat(scored, ignore_index=True)
    metrics = metrics[list(dict.fromkeys([*scored[-1], *metrics]))]
    if many:
        # Overall scores cover the series that every model finished, or they could not be ranked.
        common = finished_by_all(judged, sums)
        judged = judged[judged["series"].isin(common)]
        overall = over_series(metrics[metrics["series"].isin(common)], ["model", "part"])
        metrics = pd.concat([overall.assign(series=ALL_SERIES), metrics], ignore_index=True)
    order = {entry.name: position for position, entry in enumerate(entries)}
    tables = {"metrics": metrics.sort_values("model", key=lambda names: names.map(order), kind="stable")}

    if judged["actual"].notna().any():
        spans = judged.groupby("step")["date"].agg(first_date="min", last_date="max")
        tables["steps"] = scores(judged, ["model", "step"]).join(spans, on="step")
        if (judged["holiday"] != "").any():
            days = judged["holiday"].eq("").map({True: "ordinary", False: "holiday"})
            tables["holidays"] = scores(judged.assign(days=days), ["model", "days"])
        pooled = (overall if many else metrics).drop_duplicates("model", keep="last").set_index("model")
        if len(tests := _tests(judged, pooled["mase" if many else "mae"], entries, overlap)):
            tables["significance"] = tests
    return tables


def finished_by_all(rows: pd.DataFrame, sums: Collection[str] = ()) -> list[str]:
    """Return the series for which every model has rows, in the order of the rows.

    A network's `sums` would count their parts twice, so they are left out unless there is nothing else.
    """
    models = rows.groupby("series", sort=False)["model"].nunique()
    names = list(models.index[models == rows["model"].nunique()])
    return [name for name in names if name not in sums] or names


def _tests(
    rows: pd.DataFrame, errors: pd.Series, entries: Sequence[Entry | ModelRecord], overlap: int
) -> pd.DataFrame:
    """Return the tests of each leak-free model against the baseline and the best, and of each twin."""
    losses = Losses.of(rows, overlap, [entry.name for entry in entries if entry.is_random])
    honest = [entry.name for entry in entries if not entry.look_ahead and entry.name in losses.of_model]
    pairs = [(name, BASELINE) for name in honest]
    pairs += [(name, min(honest, key=errors.get)) for name in honest]
    pairs += [(entry.name, entry.twin) for entry in entries if entry.twin and entry.look_ahead]
    pairs += [(entry.twin, entry.name) for entry in entries if entry.twin and not entry.look_ahead]
    return losses.tests(pairs)
