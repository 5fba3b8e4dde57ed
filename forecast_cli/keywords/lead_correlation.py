"""Keywords that move before the target does, and by how many periods."""

from dataclasses import replace
from itertools import pairwise, product
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from forecast_cli.core.correlation import pearson
from forecast_cli.core.options import DateText, OneOrMany
from forecast_cli.core.periods import typed_period
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.keywords.base import Selection, Stage
from forecast_cli.keywords.pairs import complete_pairs, leading

Lead = Annotated[int, Field(ge=0, le=1000)]


class LeadCorrelation(Stage):
    """Keep the keywords that correlate with the target at a lead that is published in time."""

    type: Literal["lead_correlation"] = "lead_correlation"
    leads: Annotated[list[Lead], OneOrMany] = Field(default=list(range(8)), min_length=1)
    """Each lead to try, in periods."""
    threshold: float = Field(0.5, ge=0, le=1)
    """The Pearson correlation that a lead must exceed."""
    regimes: Annotated[list[DateText], OneOrMany] = Field(default_factory=list)
    """Dates on which a new regime starts. All are reported; the latest with enough pairs selects."""
    min_pairs: int = Field(18, ge=3)
    """The fewest pairs on which a correlation counts."""

    def select(self, snapshot: Snapshot, rng: np.random.Generator) -> Selection:
        """Return the keywords that pass at a lead which is published in time, each with its best lead for each step."""
        table = self._correlations(snapshot)
        deciding = max(table["regime"][table["pairs"] >= self.min_pairs], default=None)  # The latest date.
        is_deciding, passes = table["regime"] == deciding, table["score"] > self.threshold
        ahead = table["keyword"].map({keyword.name: keyword.ahead for keyword in snapshot.keywords})
        in_time = table["lead"] + ahead >= 1
        contenders = table[is_deciding & in_time].dropna(subset="score")
        best_first = table[is_deciding & passes].sort_values("score", ascending=False, kind="stable")
        ranked = best_first.groupby("keyword")["lead"].agg(list).to_dict()

        chosen = {
            keyword.name: _leads_by_step(ranked.get(keyword.name, []), keyword.ahead, snapshot.horizon)
            for keyword in snapshot.keywords
        }
        is_chosen = [row.lead in chosen[row.keyword] for row in table.itertuples()]
        # The first that holds of a row is its reason. The empty one keeps it.
        reasons = {
            f"fewer than {self.min_pairs} pairs": table.pop("pairs") < self.min_pairs,
            "no variation": table["score"].isna(),
            "an earlier regime": ~is_deciding,
            f"not above {self.threshold:g}": ~passes,
            "": is_chosen,
            "not published in time": ~in_time,
            "another lead is better": True,
        }
        reason = pd.DataFrame(reasons).idxmax(axis="columns")
        kept = tuple(
            replace(each, leads=chosen[each.name]) for each in snapshot.keywords if chosen[each.name]
        )
        return Selection(kept, table.assign(kept=reason == "", reason=reason), contenders)

    def _correlations(self, snapshot: Snapshot) -> pd.DataFrame:
        """Return a row for each keyword, regime and lead, with its correlation as `score` and its number of pairs."""
        regimes, rows = self._regimes(snapshot), []
        for (column, keyword), regime, lead in product(
            enumerate(snapshot.keywords), regimes, sorted(set(self.leads))
        ):
            search, target = complete_pairs(leading(snapshot, column, lead), regimes[regime])
            score = pearson(search, target) if len(target) >= self.min_pairs else np.nan
            rows.append((keyword.name, regime, lead, score, len(target)))
        return pd.DataFrame(rows, columns=["keyword", "regime", "lead", "score", "pairs"])

    def _regimes(self, snapshot: Snapshot) -> dict[str, Array]:
        """Return, by the first date of each regime that has begun, the target with NaN outside that regime."""
        dates = snapshot.frequency.starts(snapshot.dates[: len(snapshot)])
        starts = {int(dates.searchsorted(typed_period(text).start_time)) for text in self.regimes}
        edges = sorted({0, *starts, len(snapshot)})
        rows = np.arange(len(snapshot))
        return {
            snapshot.dates[first].strftime(snapshot.frequency.iso_format): np.where(
                (first <= rows) & (rows < end), snapshot.actual, np.nan
            )
            for first, end in pairwise(edges)
        }


def _leads_by_step(best_first: list[int], ahead: int, horizon: int) -> tuple[int, ...]:
    """Return the best lead that is published for each step, in the order of the steps, each once."""
    chosen = (
        next((int(lead) for lead in best_first if step - lead <= ahead), None)
        for step in range(1, horizon + 1)
    )
    return tuple(lead for lead in dict.fromkeys(chosen) if lead is not None)
