"""Support vector regression, from scikit-learn."""

from typing import Any, Literal

from pydantic import Field

from forecast_cli.models.learners.learner import Learner


class Svr(Learner):
    """Support vector regression on recent values, keywords and known columns."""

    type: Literal["svr"] = "svr"
    kernel: Literal["rbf", "linear", "poly"] = "rbf"
    """`rbf`, `linear` or `poly`."""
    c: float = Field(3.0, gt=0, le=1000)
    """The cost of an error outside the tube."""
    epsilon: float = Field(0.1, ge=0, le=2)
    """Half the width of the tube, in standard deviations."""
    gamma: float = Field(0.3, gt=0, le=100)
    """The sharpness of the kernel, times the number of inputs."""
    samples: int = Field(1500, ge=10, le=50_000)
    """The most pairs of an origin and a step to train on. Time grows with the square of this."""

    def estimator(self, rows: int, columns: int, seed: int) -> Any:
        """Return a new support vector regressor, with `gamma` divided by the number of inputs."""
        from sklearn.svm import SVR

        return SVR(kernel=self.kernel, C=self.c, epsilon=self.epsilon, gamma=self.gamma / columns)
