"""What a model in a config is: its options, and how it learns."""

import itertools
import math
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field, ValidationError, model_validator

from forecast_cli.core.errors import ForecastError
from forecast_cli.core.forecaster import Fitted
from forecast_cli.core.options import Options, as_list
from forecast_cli.core.snapshot import Array, Forecast, Snapshot
from forecast_cli.core.text import _
from forecast_cli.decomposition import AnyDecomposition
from forecast_cli.keywords import AnyStage

MAX_CANDIDATES = 200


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
    gives_ranges: ClassVar[bool] = False
    """Whether its fits' `distributions` have quantiles, so that no earlier backtest is needed for them."""
    reads_panel: ClassVar[bool] = False
    """Whether its snapshots come with the run's other series."""
    quick_options: ClassVar[dict[str, Any]] = {}
    """For the contract suite: options under which a fit takes a moment..."""
    learning_options: ClassVar[dict[str, Any]] = {}
    """...and the changes to them under which it learns a weekly pattern."""

    type: str
    name: str | None = Field(None, min_length=1, max_length=80)
    """Unique in a run. Default: the type, after the decomposition if there is one."""
    tune: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default_factory=dict)
    """Options and their candidate values, chosen on validation rows."""
    keywords: Stages = Field(default_factory=list)
    """This model's own stages, `all` or `none`. Default: those of the config."""
    decomposition: MaybeDecomposition = None
    """This model's own decomposition."""
    calendar: bool = True
    """False hides the calendar of `dataset.holidays` from this model, for an ablation."""

    @model_validator(mode="after")
    def _tunes_real_options(self) -> Self:
        own = [key for key in type(self).model_fields if key not in Model.model_fields]
        for key in self.tune:
            if key not in own:
                raise ValueError(
                    _(
                        "tune: {model} has no option `{key}`; it has {own}",
                        model=self.type,
                        key=key,
                        own=", ".join(own) or _("none"),
                    )
                )
        if (size := math.prod(map(len, self.tune.values()))) > MAX_CANDIDATES:
            raise ValueError(
                _("tune: {size} combinations, and the limit is {limit}", size=size, limit=MAX_CANDIDATES)
            )
        try:
            self.candidates()
        except ValidationError as error:
            problem = error.errors()[0]
            raise ValueError(
                _("tune: {value!r} will not do: {cause}", value=problem["input"], cause=problem["msg"])
            ) from None
        return self

    def candidates(self) -> dict[str, Self]:
        """This model with each combination under `tune`, by a label such as `hidden=7`."""
        if not self.tune:
            return {}
        fixed = {key: getattr(self, key) for key in self.model_fields_set - set(Model.model_fields)}
        choices = [
            dict(zip(self.tune, values, strict=True)) for values in itertools.product(*self.tune.values())
        ]
        return {
            ", ".join(f"{key}={value}" for key, value in choice.items()): self.model_validate(fixed | choice)
            for choice in choices
        }

    @property
    def uses_keywords(self) -> bool:
        return self.takes_inputs

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        # A constant has no scale to standardise by, and nothing to learn.
        if is_constant(snapshot):
            return Constant(snapshot.dates[snapshot.origin])
        if not isinstance(fitted := self.learn(snapshot, rng), Fitted):
            raise ForecastError(
                _("`learn` must return an fc.Fitted, not a {kind}", kind=type(fitted).__name__)
            )
        return fitted

    def learn(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Fit to a target that varies. All randomness comes from `rng`."""
        raise NotImplementedError(f"{type(self).__name__} needs a method `learn(snapshot, rng)`")


def is_constant(snapshot: Snapshot) -> bool:
    return bool(np.ptp(snapshot.target[snapshot.observed]) == 0)


class LastValue(Fitted):
    def predict(self, snapshot: Snapshot) -> Forecast:
        return np.full(snapshot.horizon, snapshot.target[-1])

    def in_sample(self, snapshot: Snapshot) -> Array:
        return np.concatenate([[np.nan], np.where(snapshot.usable, snapshot.target, np.nan)[:-1]])


@dataclass(frozen=True)
class Constant(LastValue):
    """Right only while the series stays constant. After that it would be `naive` under another name."""

    trained_to: pd.Timestamp

    def predict(self, snapshot: Snapshot) -> Forecast:
        if is_constant(snapshot):
            return super().predict(snapshot)
        raise ForecastError(
            _(
                "every value up to {date} is {value:g}, so it had nothing to learn from. "
                "Start the test later, or set `split.refit: 1`.",
                date=self.trained_to.strftime(snapshot.frequency.iso_format),
                value=snapshot.target[snapshot.observed][0],
            )
        )
