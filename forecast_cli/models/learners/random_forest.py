"""A random forest, from scikit-learn."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from forecast_cli.models.learners.learner import Learner

ROWS_PER_TREE = 1000


class RandomForest(Learner):
    """A random forest on recent values, keywords and known columns."""

    is_random = True

    quick_options: ClassVar = {"trees": 5}
    learning_options: ClassVar = {"trees": 30, "features": 1}

    type: Literal["random_forest"] = "random_forest"
    trees: int = Field(100, ge=1, le=10_000)
    """Trees in the forest."""
    leaf: int = Field(2, ge=1, le=10_000)
    """The fewest samples in a leaf."""
    features: float = Field(0.33, gt=0, le=1)
    """The share of the inputs that each split may choose from."""

    def estimator(self, rows: int, columns: int, seed: int) -> Any:
        """Return a new random forest, each of whose trees draws at most ROWS_PER_TREE samples."""
        from sklearn.ensemble import RandomForestRegressor

        return RandomForestRegressor(
            self.trees,
            min_samples_leaf=self.leaf,
            max_features=self.features,
            max_samples=min(rows, ROWS_PER_TREE),
            random_state=seed,
        )
