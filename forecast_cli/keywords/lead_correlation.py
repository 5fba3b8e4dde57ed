"""Keywords that move before the target does, and by how many periods."""

from dataclasses import replace
from itertools import pairwise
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
        regimes = self._regimes(snapshot)
        leads = sorted(set(self.leads))
        table = pd.DataFrame(
            [
                (keyword.name, regime, lead, *self._correlation(leading(snapshot, column, lead), target))
                for column, keyword in enumerate(snapshot.keywords)
                for regime, target in regimes.items()
                for lead in leads
            ],
            columns=["keyword", "regime", "lead", "score", "pairs"],
        )
        scorable = table.loc[table["pairs"] >= self.min_pairs, "regime"].tolist()
        deciding = next((regime for regime in reversed(regimes) if regime in scorable), None)
        ahead = table["keyword"].map({keyword.name: keyword.ahead for keyword in snapshot.keywords})
        in_time = table["lead"] + ahead >= 1
        contenders = table[(table["regime"] == deciding) & in_time].dropna(subset="score")
        passing = contenders[contenders["score"] > self.threshold]
        best_first = passing.sort_values("score", ascending=False, kind="stable")
        ranked = best_first.groupby("keyword")["lead"].agg(list).to_dict()

        keywords = {
            keyword.name: replace(
                keyword, leads=_leads_by_step(ranked.get(keyword.name, []), keyword.ahead, snapshot.horizon)
            )
            for keyword in snapshot.keywords
        }

        def reason_to_drop(name: str, regime: str, lead: int, score: float, pairs: int) -> str:
            if np.isnan(score):
                return f"fewer than {self.min_pairs} pairs" if pairs < self.min_pairs else "no variation"
            if regime != deciding:
                return "an earlier regime"
            if score <= self.threshold:
                return f"not above {self.threshold:g}"
            if lead in keywords[name].leads:
                return ""
            return "not published in time" if 1 - lead > keywords[name].ahead else "another lead is better"

        reasons = [reason_to_drop(*row) for row in table.itertuples(index=False)]
        table = table.drop(columns="pairs").assign(kept=[not reason for reason in reasons], reason=reasons)
        return Selection(tuple(keyword for keyword in keywords.values() if keyword.leads), table, contenders)

    def _regimes(self, snapshot: Snapshot) -> dict[str, Array]:
        """For each regime that has begun, named by its first date: the target, with NaN outside it."""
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

    def _correlation(self, search: Array, target: Array) -> tuple[float, int]:
        search, target = complete_pairs(search, target)
        return (pearson(search, target) if len(target) >= self.min_pairs else np.nan), len(target)


def _leads_by_step(best_first: list[int], ahead: int, horizon: int) -> tuple[int, ...]:
    """The best lead that is published for each step, in the order of the steps, each once."""
    chosen = (
        next((int(lead) for lead in best_first if step - lead <= ahead), None)
        for step in range(1, horizon + 1)
    )
    return tuple(lead for lead in dict.fromkeys(chosen) if lead is not None)
