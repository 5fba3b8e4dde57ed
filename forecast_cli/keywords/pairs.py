"""What the stages share: keywords lined up with the target, and the table of scores."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import pandas as pd
from pydantic import Field

from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.keywords.base import Selection, Stage

LEAST_PAIRS = 5


def leading(snapshot: Snapshot, column: int, lead: int) -> Array:
    """Return, for each row of the target, the keyword `lead` periods earlier."""
    return np.concatenate([np.full(lead, np.nan), snapshot.search[:, column]])[: len(snapshot)]


def complete_pairs(first: Array, second: Array) -> tuple[Array, Array]:
    """Return both arrays on the rows where neither is NaN."""
    both = ~np.isnan(first) & ~np.isnan(second)
    return first[both], second[both]


def word_of(name: str) -> str:
    """Return the name without its terminal: `杭州旅游@pc` is a series of the word `杭州旅游`."""
    return name.rpartition("@")[0] or name


def selection(
    snapshot: Snapshot, scores: Sequence[float] | Array | float, reasons: Sequence[str]
) -> Selection:
    """Return the selection that keeps each keyword with no reason to drop it. Leads stay as they were."""
    names, kept = [keyword.name for keyword in snapshot.keywords], np.array(reasons, object) == ""
    table = pd.DataFrame({"keyword": names, "score": scores, "kept": kept, "reason": reasons})
    return Selection(tuple(compress(snapshot.keywords, kept)), table)


def tested(
    snapshot: Snapshot, scores: Array, passes: np.ndarray, failure: str, **columns: object
) -> Selection:
    """Return the selection of the keywords that pass a threshold. A score is NaN where there could be no test."""
    reasons = np.select([np.isnan(scores), passes], ["too few pairs, or no variation", ""], failure)
    chosen = selection(snapshot, scores, reasons.tolist())
    table = chosen.scores.assign(**columns)
    return Selection(chosen.kept, table, table.dropna(subset="score"))


class AlignedStage(Stage):
    """A stage that looks at each keyword at one lead."""

    lead: int = Field(0, ge=0, le=1000)
    """Periods by which searches precede the target. A lead that an earlier stage chose comes first."""

    def aligned(self, snapshot: Snapshot) -> tuple[Array, Array]:
        """Return the keywords, a column each, and the target, on the rows where the target was observed."""
        columns = [
            leading(snapshot, column, keyword.leads[0] if keyword.leads else self.lead)
            for column, keyword in enumerate(snapshot.keywords)
        ]
        return np.column_stack(columns)[snapshot.observed], snapshot.target[snapshot.observed]
