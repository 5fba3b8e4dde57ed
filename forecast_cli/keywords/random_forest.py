"""Keywords that a random forest relies on."""

from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from forecast_cli.core.errors import TooFewRows
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.core.text import _
from forecast_cli.keywords.base import Selection
from forecast_cli.keywords.pairs import LEAST_PAIRS, AlignedStage, selection

ROWS_PER_TREE = 1500


class RandomForest(AlignedStage):
    """Keep the keywords with the highest permutation importance, on rows that the trees did not see."""

    is_random = True

    type: Literal["random_forest"] = "random_forest"
    top: int = Field(8, ge=1)
    """How many keywords to keep."""
    trees: int = Field(100, ge=1, le=10_000)
    """Trees in the forest."""

    def select(self, snapshot: Snapshot, rng: np.random.Generator) -> Selection:
        """Return the `top` keywords by out-of-bag permutation importance."""
        searches, target = self.aligned(snapshot)
        if len(target) < LEAST_PAIRS:
            raise TooFewRows(LEAST_PAIRS, len(target), _("`random_forest` scores on rows that it leaves out"))
        # Trees work in single precision, where ranks lose nothing and have no units.
        ranks = np.ascontiguousarray(pd.DataFrame(searches).rank(), dtype=np.float32)
        standard = (target - target.mean()) / (target.std() or 1.0)
        scores = np.mean([_importance(ranks, standard, rng) for tree in range(self.trees)], axis=0)
        places = np.argsort(-scores, kind="stable").argsort()
        return selection(
            snapshot, scores, ["" if place < self.top else f"not in the top {self.top}" for place in places]
        )


def _importance(inputs: np.ndarray, target: Array, rng: np.random.Generator) -> Array:
    """Return how much shuffling each column raises the out-of-bag error of one new tree."""
    from sklearn.tree import DecisionTreeRegressor

    if len(inputs) > ROWS_PER_TREE:
        own = rng.choice(len(inputs), ROWS_PER_TREE, replace=False)
        inputs, target = inputs[own], target[own]
    rows, columns = inputs.shape
    drawn = np.bincount(rng.integers(rows, size=rows), minlength=rows)
    rise = np.zeros(columns)
    if drawn.all():
        return rise
    # A third of the columns per split and five rows per leaf are the usual choices for regression.
    tree = DecisionTreeRegressor(
        max_features=1 / 3, min_samples_leaf=min(5, 1 + rows // 20), random_state=int(rng.integers(2**31))
    )
    # Its check is also what makes it allow for missing values.
    tree.fit(inputs, target, sample_weight=drawn, check_input=bool(np.isnan(inputs).any()))
    unseen, wanted = inputs[drawn == 0], target[drawn == 0]

    def error() -> float:
        """Return the tree's mean squared error on the out-of-bag rows, as they now stand."""
        misses = tree.tree_.predict(unseen)[:, 0] - wanted
        return float(misses @ misses) / len(misses)

    intact = error()
    for column in np.unique(tree.tree_.feature[tree.tree_.feature >= 0]):
        original = unseen[:, column].copy()
        unseen[:, column] = rng.permutation(original)
        rise[column] = error() - intact
        unseen[:, column] = original
    return rise
