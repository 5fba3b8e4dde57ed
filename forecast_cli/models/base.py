"""What a model in a config is: its options, and how it learns."""

from abc import abstractmethod
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import BeforeValidator, Field

from forecast_cli.decomposition import AnyDecomposition
from forecast_cli.forecaster import Fitted
from forecast_cli.keywords import AnyStage
from forecast_cli.options import Options, as_list
from forecast_cli.snapshot import Array, Forecast, Snapshot


def _or_none(value: Any) -> Any:
    return None if value == "none" else value


def _stages(value: Any) -> Any:
    return None if value in ("none", None) else [] if value == "all" else as_list(value)


Stages = Annotated[list[AnyStage] | None, BeforeValidator(_stages)]
"""Stages in order. An empty list keeps every keyword, and None keeps none."""
MaybeDecomposition = Annotated[AnyDecomposition | None, BeforeValidator(_or_none)]


class Model(Options):
    """A definition, which is never changed. `fit` returns what was learned."""

    is_random: ClassVar[bool] = False
    """Whether the seed matters. Other models run once, whatever `repeats` says."""
    takes_inputs: ClassVar[bool] = True
    """Whether keywords and known columns can reach it."""

    type: str
    name: str | None = Field(None, min_length=1, max_length=80)
    """Unique in a run. Default: the type, after the decomposition if there is one."""
    tune: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default_factory=dict)
    """Options and their candidate values, chosen on validation rows."""
    keywords: Stages = Field(default_factory=list)
    """This model's own stages, `all` or `none`. Default: those of the config."""
    decomposition: MaybeDecomposition = None
    """This model's own decomposition."""

    @property
    def uses_keywords(self) -> bool:
        return self.takes_inputs

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        if np.ptp(snapshot.target[snapshot.observed]) == 0:
            return LastValue()  # A constant has no scale to standardise by, and nothing to learn.
        return self.learn(snapshot, rng)

    @abstractmethod
    def learn(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Fit to a target that varies. All randomness comes from `rng`."""


class LastValue(Fitted):
    def predict(self, snapshot: Snapshot) -> Forecast:
        return np.full(snapshot.horizon, snapshot.target[-1])

    def in_sample(self, snapshot: Snapshot) -> Array:
        return np.concatenate([[np.nan], np.where(snapshot.usable, snapshot.target, np.nan)[:-1]])
