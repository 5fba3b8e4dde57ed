"""What a model in a config is: its options, and how it learns."""

import itertools
import math
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator

from forecast_cli.core.errors import ForecastError
from forecast_cli.core.forecaster import Fitted
from forecast_cli.core.options import Options, as_list
from forecast_cli.core.panel import FittedPanel, PanelShape, PanelSnapshot
from forecast_cli.core.registry import one_of
from forecast_cli.core.snapshot import Array, Forecast, Snapshot, is_constant
from forecast_cli.core.text import _
from forecast_cli.decomposition import AnyDecomposition, Decomposition
from forecast_cli.keywords import AnyStage
from forecast_cli.models.optimisers import OPTIMISERS
from forecast_cli.models.tuning import Candidates, Range

MAX_CANDIDATES = 200
OF_DECOMPOSITION = "decomposition."
"""Starts a key of `tune` that is an option of the model's decomposition."""

if TYPE_CHECKING:
    AnyModel = Any
    AnyOptimiser = Any
else:
    AnyModel, AnyOptimiser = one_of("model"), OPTIMISERS.annotation()


def _or_none(value: Any) -> Any:
    """Return None for the word `none`, and any other value as it is."""
    return None if value == "none" else value


def _as_the_first(decomposition: Decomposition | None) -> Decomposition | None:
    """Return the decomposition, after checking that it is valid as a model's outermost one."""
    if decomposition:
        if decomposition.component is not None:
            raise ValueError(
                _("`component` belongs inside `again`. The number of components is `components`")
            )
        refuse_nested_decomposition(*decomposition.models.values())
    return decomposition


def refuse_nested_decomposition(*models: "Model") -> None:
    """Raise an error if any of these models, which forecast components, has a decomposition of its own."""
    if any(isinstance(part, Decomposition) for model in models for part in model.parts()):
        raise ValueError(_("a model under a decomposition cannot have one of its own. Use `again`"))


def label_of(choice: dict[str, Any]) -> str:
    """Return a tuning candidate's options as text, such as `hidden=8, lags=4`."""
    return ", ".join(f"{key}={value}" for key, value in choice.items())


def _stages(value: Any) -> Any:
    """Return a config's `keywords` as a list of stages: an empty one for `all`, and None for `none`."""
    return None if value in ("none", None) else [] if value == "all" else as_list(value)


Stages = Annotated[list[AnyStage] | None, BeforeValidator(_stages)]
"""Stages in order. An empty list keeps every keyword, and None keeps none."""
MaybeDecomposition = Annotated[
    AnyDecomposition | None, BeforeValidator(_or_none), AfterValidator(_as_the_first)
]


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
    is_one_pass: ClassVar[bool] = False
    """Whether its fits forecast from any number of origins without a snapshot for each."""
    quick_options: ClassVar[dict[str, Any]] = {}
    """For the contract suite: options under which a fit takes a moment..."""
    learning_options: ClassVar[dict[str, Any]] = {}
    """...and the changes to them under which it learns a weekly pattern."""

    type: str
    name: str | None = Field(None, min_length=1, max_length=80)
    """Unique in a run. Default: the type, after the decomposition if there is one."""
    label: str | None = Field(None, min_length=1, max_length=80, repr=False)
    """What reports, plots and a paper's tables call it. It changes no number, as `name` does by seeding it."""
    tune: dict[str, Candidates] = Field(default_factory=dict)
    """Options such as `hidden` or `decomposition.alpha`, each with a list of candidates or a range such as
    `{from: 8, to: 64}`. Validation rows choose."""
    optimiser: AnyOptimiser | None = None
    """What searches `tune`. Default: every combination of lists, or `random` if there is a range."""
    keywords: Stages = Field(default_factory=list)
    """This model's own stages, `all` or `none`. Default: those of the config."""
    decomposition: MaybeDecomposition = None
    """This model's own decomposition."""
    calendar: bool = True
    """False hides the calendar of `dataset.holidays` from this model, for an ablation."""

    @model_validator(mode="after")
    def _tunes_real_options(self) -> Self:
        """Return the model, after checking that `tune` names its own options, with valid and not too many values."""
        own = [key for key in type(self).model_fields if key not in Model.model_fields]
        for key in self.tune:
            if key not in own and not key.startswith(OF_DECOMPOSITION):
                raise ValueError(
                    _(
                        "tune: {model} has no option `{key}`; it has {own}",
                        model=self.type,
                        key=key,
                        own=", ".join(own) or _("none"),
                    )
                )
        if self.optimiser and not self.tune:
            raise ValueError(_("`optimiser` searches the options under `tune`, and there are none"))
        if not self.is_searched and (size := math.prod(map(len, self._values().values()))) > MAX_CANDIDATES:
            raise ValueError(
                _("tune: {size} combinations, and the limit is {limit}", size=size, limit=MAX_CANDIDATES)
            )
        try:
            self.variants()
            self.choice_at(np.zeros(len(self._values())))  # Refuses a range for an option that is no number.
        except ValidationError as error:
            problem = error.errors()[0]
            value = problem.get("ctx", {}).get("key", problem["input"])
            raise ValueError(
                _("tune: {value!r} will not do: {cause}", value=value, cause=problem["msg"])
            ) from None
        if self.decomposition:
            refuse_nested_decomposition(*self.inner_models())
        return self

    def _values(self) -> dict[str, list[Any]]:
        """Return the candidate values of each option under `tune`. A range is given by its ends.

        Those of a decomposition wait until it has one, as the main model takes the config's only in the lineup.
        """
        return {
            key: own.ends if isinstance(own, Range) else own
            for key, own in self.tune.items()
            if self.decomposition or not key.startswith(OF_DECOMPOSITION)
        }

    def _is_whole(self, key: str) -> bool:
        """Return whether an option with a range takes whole numbers alone."""
        ends = [attrgetter(key)(self.with_options({key: end})) for end in self._values()[key]]
        if any(type(end) not in (int, float) for end in ends):
            raise ValueError(_("tune: `{key}` is not a number, so give it a list", key=key))
        # An option from another library has no type but that of its default.
        default = getattr(type(self).model_fields.get(key), "default", None)
        return not any(isinstance(value, float) for value in (*ends, default))

    @property
    def tunes_decomposition(self) -> bool:
        """Return whether `tune` names an option of the decomposition, so that the whole hybrid is a candidate."""
        return any(key.startswith(OF_DECOMPOSITION) for key in self.tune)

    @property
    def is_searched(self) -> bool:
        """Return whether an optimiser picks the candidates. Otherwise every combination is tried."""
        return self.optimiser is not None or any(isinstance(own, Range) for own in self.tune.values())

    def grid(self) -> list[dict[str, Any]]:
        """Return every combination of the values under `tune`, for a grid search."""
        values = self._values()
        return [
            dict(zip(values, each, strict=True)) for each in itertools.product(*values.values()) if self.tune
        ]

    def choice_at(self, position: Array) -> dict[str, Any]:
        """Return the options that a point of an optimiser's box [-1, 1] stands for."""
        choice = {}
        for (key, values), share in zip(self._values().items(), (position + 1) / 2, strict=True):
            if isinstance(own := self.tune[key], Range):
                choice[key] = own.at(float(share), self._is_whole(key))
            else:
                choice[key] = values[min(int(share * len(values)), len(values) - 1)]
        return choice

    def with_options(self, choice: dict[str, Any]) -> Self:
        """Return the untuned model with these options, and the first value of any other under `tune`."""
        first = {key: values[0] for key, values in self._values().items()}
        return self.changed(first | choice | {"tune": {}, "optimiser": None})

    def variants(self) -> list[Self]:
        """Return copies of the model that between them take every value, and each range's ends, under `tune`."""
        alone = [{key: value} for key, values in self._values().items() for value in values]
        return list(map(self.with_options, alone if self.is_searched else self.grid())) or [self]

    def inner_models(self) -> list["Model"]:
        """Return the models that this one holds as options, such as the members of `combine`."""
        own = [variant.model_copy(update={"decomposition": None}) for variant in self.variants()]
        return [part for each in own for part in each.parts() if isinstance(part, Model) and part is not each]

    def name_with(self, decomposition: Decomposition | None) -> str:
        """Return the model's own name, or else its default name under this decomposition."""
        return self.name or default_name(
            self.type, decomposition.type if decomposition else None, self.calendar
        )

    @property
    def wants_keywords(self) -> bool:
        """Return whether the model, any of its tuning candidates or a model of a component uses keywords."""
        components = self.decomposition.models.values() if self.decomposition else ()
        return any(each.uses_keywords for each in self.variants()) or any(
            each.wants_keywords for each in components
        )

    @property
    def uses_keywords(self) -> bool:
        """Return whether the model itself reads keywords, with its options as they are."""
        return self.takes_inputs

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return the fit that `learn` makes or, if the target is constant, one that repeats its value."""
        # A constant has no scale to standardise by, and nothing to learn.
        if is_constant(snapshot):
            return Constant(snapshot.dates[snapshot.origin])
        if not isinstance(fitted := self.learn(snapshot, rng), Fitted):
            raise ForecastError(
                _("`learn` must return an fc.Fitted, not a {kind}", kind=type(fitted).__name__)
            )
        return fitted

    def needs_panel(self, shape: PanelShape) -> bool:
        """Return whether this series' snapshots are to come with the run's other series."""
        return self.reads_panel

    def panel_steps(self, shape: PanelShape) -> int:
        """Return how many of the first steps `fit_panel` forecasts for this series and the others like it."""
        return 0

    def fit_panel(self, panel: PanelSnapshot, rng: np.random.Generator) -> FittedPanel:
        """Return one fit to all the series of a panel. A model whose `panel_steps` is above zero must define it."""
        raise NotImplementedError(f"{type(self).__name__} needs a method `fit_panel(panel, rng)`")

    def learn(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return the fit to a target that is not constant. All randomness comes from `rng`."""
        raise NotImplementedError(f"{type(self).__name__} needs a method `learn(snapshot, rng)`")


def default_name(model: str, decomposition: str | None, calendar: bool) -> str:
    """Return the name of a model that was given none, such as `emd-bp` or `auto-no-calendar`."""
    name = f"{decomposition}-{model}" if decomposition else model
    return name if calendar else f"{name}-no-calendar"


class FittedInBatches(Fitted):
    """A fit that is faster on many snapshots at once. One forecast is a batch of one."""

    def predict(self, snapshot: Snapshot) -> Forecast:
        """Return the forecast of each step, as a batch of this one snapshot."""
        return self.predict_many([snapshot])[0]


class LastValue(Fitted):
    def predict(self, snapshot: Snapshot) -> Forecast:
        """Return the last value, repeated through the horizon."""
        return np.full(snapshot.horizon, snapshot.target[-1])

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return each row's one-step fit, which is the value before it."""
        return earlier_values(snapshot, 1)


def earlier_values(snapshot: Snapshot, periods: int) -> Array:
    """Return the value so many periods before each row, or NaN where that is before the start or in a long gap."""
    return pd.Series(snapshot.target).where(snapshot.usable).shift(periods).to_numpy()


@dataclass(frozen=True)
class Constant(LastValue):
    """Right only while the series stays constant. After that it would be `naive` under another name."""

    trained_to: pd.Timestamp

    def predict(self, snapshot: Snapshot) -> Forecast:
        """Return the constant for each step, or raise an error if the series has varied since the fit."""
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
