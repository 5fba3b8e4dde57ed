"""Keywords whose rank correlation with the target is high."""

from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from forecast_cli.core.snapshot import Snapshot
from forecast_cli.keywords.base import Selection
from forecast_cli.keywords.pairs import LEAST_PAIRS, AlignedStage, tested


class Spearman(AlignedStage):
    """Keep the keywords whose Spearman correlation with the target is above a threshold."""

    type: Literal["spearman"] = "spearman"
    threshold: float = Field(0.77, ge=-1, le=1)
    """The correlation that a keyword must exceed."""

    def select(self, snapshot: Snapshot, rng: np.random.Generator) -> Selection:
        """Return the keywords whose rank correlation is above the threshold, scored by it."""
        searches, target = self.aligned(snapshot)
        pairs = (pd.DataFrame({"search": column, "target": target}).dropna() for column in searches.T)
        scores = np.array([pair.corr("spearman", LEAST_PAIRS).at["search", "target"] for pair in pairs])
        return tested(snapshot, scores, scores > self.threshold, f"not above {self.threshold:g}")
