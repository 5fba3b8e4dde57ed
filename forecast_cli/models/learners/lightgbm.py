"""Gradient-boosted trees, from LightGBM."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from forecast_cli.models.boosting import library
from forecast_cli.models.learners.learner import Learner


class LightGbm(Learner):
    """Gradient-boosted trees on recent values, keywords and known columns."""

    is_random = True

    quick_options: ClassVar = {"trees": 5}
    learning_options: ClassVar = {"trees": 100}

    type: Literal["lightgbm"] = "lightgbm"
    trees: int = Field(200, ge=1, le=10_000)
    """Rounds of boosting."""
    learning_rate: float = Field(0.05, gt=0, le=1)
    """The share of each tree that is added."""
    leaves: int = Field(15, ge=2, le=1024)
    """The most leaves in a tree."""
    leaf: int | None = Field(None, ge=1, le=10_000)
    """The fewest samples in a leaf. Default: a fiftieth of the samples, from 2 to 10."""
    loss: Literal["l1", "l2", "huber"] = "l1"
    """`l1` (absolute), `l2` (squared) or `huber`."""

    def estimator(self, rows: int, columns: int, seed: int) -> Any:
        """Return a new LightGBM regressor, which is deterministic and uses one thread."""
        return library().LGBMRegressor(
            n_estimators=self.trees,
            learning_rate=self.learning_rate,
            num_leaves=self.leaves,
            min_child_samples=self.leaf or min(max(rows // 50, 2), 10),
            objective=self.loss,
            colsample_bytree=0.7,
            max_bin=63,
            min_data_in_bin=1,
            random_state=seed,
            deterministic=True,
            force_col_wise=True,
            n_jobs=1,
            verbose=-1,
        )
