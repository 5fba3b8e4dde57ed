"""Several runs as one table: their scores, the settings that differ, and whether they can be ranked."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from forecast_cli.core.files import sha256
from forecast_cli.core.text import N_, _
from forecast_cli.report.remarks import without_folders
from forecast_cli.report.run import Run
from forecast_cli.report.run_tables import MEASURES

EVERY_RUN = "(all)"
SCORES = ["n", *MEASURES]
_CHOSEN = re.compile(r"\.(type|keywords|tune)\b")
"""Keys that are in a config only because its author put them there."""


@dataclass(frozen=True)
class Contrast:
    backtests: dict[str, Run]
    """By the runs' labels."""

    @property
    def scored(self) -> dict[str, Run]:
        """Return the runs that have any score, by their labels."""
        return {run: backtest for run, backtest in self.backtests.items() if not backtest.judged.empty}

    @property
    def measure(self) -> str:
        """Return the measure that ranks the runs: MASE if any has many series, and else MAE."""
        return "mase" if any(backtest.many for backtest in self.backtests.values()) else "mae"

    @cached_property
    def obstacle(self) -> str:
        """Return a sentence on why the runs cannot be ranked. It is empty if they can."""
        if not self.scored:
            return _("These runs are not ranked: no run has a score.")
        (first, ours), *others = self.scored.items()
        for run, theirs in others:
            names = {"first": first, "second": run}
            if ours.data.fingerprint != theirs.data.fingerprint:
                return _(
                    "These runs are not ranked: {first} and {second} were run on different data.", **names
                )
            if not _test_points(ours).equals(_test_points(theirs)):
                mine, other = _about_test(ours), _about_test(theirs)
                how = (
                    _("other origins or series")
                    if mine == other
                    else _("{ours}, against {theirs}", ours=mine, theirs=other)
                )
                return _(
                    "These runs are not ranked: {first} and {second} were tested on different points ({how}).",
                    how=how,
                    **names,
                )
        return ""

    @cached_property
    def rows(self) -> pd.DataFrame:
        """Return the scores, with a row per run and model. Look-ahead models are last, and never ranked.

        A model that scores the same in every run, as seasonal naive does, has one row.
        """
        if not (parts := [_scores(backtest, run) for run, backtest in self.scored.items()]):
            return pd.DataFrame()
        rows = pd.concat(parts, ignore_index=True)
        if not self.obstacle:
            copies = rows.groupby(["model", *SCORES], dropna=False)["run"].transform("size")
            rows.loc[(copies == len(parts)) & (copies > 1), "run"] = EVERY_RUN
            rows = rows.drop_duplicates(["run", "model"]).sort_values(self.measure, kind="stable")
        rows = rows.sort_values("look_ahead", kind="stable", ignore_index=True)
        errors = rows[self.measure].where(~rows["look_ahead"] & (not self.obstacle))
        return (
            rows.assign(rank=errors.rank(method="min").astype("Int64"))
            .set_index(["rank", "run", "model"])
            .reset_index()
        )

    @cached_property
    def settings(self) -> pd.DataFrame:
        """Return a row per run, and a column per config key that differs. A cell is empty where a run lacks the key."""
        table = pd.DataFrame(map(_settings, self.backtests.values()), list(self.backtests))
        differing = table.columns[table.nunique(dropna=False) > 1]
        # Where a part has another type, its options differ as a matter of course.
        parts = tuple(key.removesuffix("type") for key in differing if key.endswith(".type"))
        implied = [key for key in differing if key.startswith(parts) and not _CHOSEN.search(key)]
        keys = [key for key in differing if key not in implied or table[key].nunique() > 1]
        return table[sorted(keys)].fillna("")

    def run_of(self, run: str) -> Run:
        """Return the run with this label. For a row that all runs share, it is the first that has a score."""
        return next(iter(self.scored.values())) if run == EVERY_RUN else self.backtests[run]


def _settings(backtest: Run) -> dict[str, str]:
    """Return a run's config by dotted keys, with a hash of its data, since files of one name may differ."""
    hashes = "".join(sorted(backtest.data.hashes.values()))
    return dict(flat(without_folders(backtest.config) | {"name": ""})) | {
        "data files": f"#{sha256(hashes.encode())[:8]}"
    }


def _scores(backtest: Run, run: str) -> pd.DataFrame:
    """Return a row for each model of one run: its scores over all steps, and at the horizon alone."""
    judged = backtest.judged.filter(backtest.models, axis="index")
    rows = judged.filter([*SCORES, *(f"{measure}_sd" for measure in MEASURES)])
    last = backtest.table("steps", step=backtest.horizon).reindex(columns=["model", *MEASURES])
    rows = rows.join(last.set_index("model").add_prefix("last_step_"))
    yardstick = rows[backtest.measure].get(backtest.baseline) or float("nan")
    return rows.assign(
        run=run,
        steps_pooled=backtest.horizon,
        vs_seasonal_naive=rows[backtest.measure] / yardstick - 1,
        look_ahead=rows.index.isin(backtest.leaky),
        simulated=backtest.manifest.simulated,
    ).reset_index(names="model")


def _test_points(backtest: Run) -> pd.DataFrame:
    """Return the series, origin and date of each point in the overall scores, sorted so that runs can be compared."""
    rows = backtest.with_scales(judged=True).dropna(subset="actual")
    points = rows.filter(["series", "origin", "date"]).drop_duplicates().astype(str)
    return points.sort_values(list(points.columns), ignore_index=True)


def _about_test(backtest: Run) -> str:
    """Return a phrase with the test's dates, its horizon and any count of series."""
    return _(
        N_("{count:,} series, {span} at horizon {horizon}")
        if backtest.many
        else N_("{span} at horizon {horizon}"),
        count=len(backtest.scored_series),
        span=backtest.span(backtest.forecasts["date"]),
        horizon=backtest.horizon,
    )


def flat(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Yield each value of a config as text, after its dotted key as `--set` takes it."""
    is_nested = isinstance(value, list) and any(isinstance(each, dict) for each in value)
    if isinstance(value, dict) or is_nested:
        for part, each in enumerate(value) if is_nested else value.items():
            yield from flat(each, f"{key}.{part}" if key else str(part))
    elif value is None and key.endswith("decomposition"):
        yield f"{key}.type", "none"
    elif value != []:
        yield key, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
