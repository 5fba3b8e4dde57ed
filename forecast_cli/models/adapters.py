"""Other libraries' learners as models: any scikit-learn regressor, and any torch module."""

import inspect
import json
from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, create_model

from forecast_cli.core.errors import InputError
from forecast_cli.core.forecaster import Details
from forecast_cli.core.text import _
from forecast_cli.models.lags import Samples, Sequences
from forecast_cli.models.neural.sequence import SequenceModel
from forecast_cli.models.window import Network, WindowModel

SIZES = ("lags", "features", "horizon")
"""What the `build` of a torch module may ask for."""


class Regressor(WindowModel):
    @abstractmethod
    def estimator(self) -> Any:
        """Return a new, unfitted scikit-learn regressor with this model's options."""

    def train(self, samples: Samples, rng: np.random.Generator) -> tuple[Network, Details]:
        """Return the fitted regressor as a function of input rows, with no details.

        A regressor that takes only one output is fitted once for each step.
        """
        from sklearn.multioutput import MultiOutputRegressor
        from sklearn.utils import get_tags

        estimator = self.estimator()
        estimator.set_params(**dict.fromkeys(_seeds(estimator), int(rng.integers(2**31))))
        steps = samples.lags.steps
        if steps > 1 and not get_tags(estimator).target_tags.multi_output:
            estimator = MultiOutputRegressor(estimator)
        estimator.fit(samples.inputs, samples.targets.squeeze())
        return lambda rows: estimator.predict(rows).reshape(len(rows), steps), {}


def _seeds(estimator: Any) -> list[str]:
    """Return the names of the estimator's `random_state` parameters, nested ones included."""
    return [key for key in estimator.get_params() if key.rpartition("__")[2] == "random_state"]


def _parsed(value: Any) -> Any:
    """Return an option's value parsed as JSON where it can be.

    A config holds text, and scikit-learn tells 1 from 1.0.
    """
    if isinstance(value, list):
        return list(map(_parsed, value))
    with suppress(TypeError, ValueError):
        return json.loads(value)
    return value


def from_sklearn(name: str, regressor: Any) -> type[Regressor]:
    """Return a model class of type `name` that wraps a scikit-learn regressor.

    The estimator's plain parameters become its options.
    """
    from sklearn.base import clone

    if isinstance(regressor, type) or not hasattr(regressor, "get_params"):
        raise InputError(
            _('from_sklearn takes a name and an estimator, as in from_sklearn("ridge", Ridge()).')
        )
    options = {
        key: value
        for key, value in regressor.get_params().items()
        if _is_plain(value) and key not in (*Regressor.model_fields, *_seeds(regressor))
    }

    class FromSklearn(Regressor):
        is_random = bool(_seeds(regressor))

        def estimator(self) -> Any:
            """Return an unfitted copy of the user's regressor, with this model's options."""
            return clone(regressor).set_params(**{key: getattr(self, key) for key in options})

    return _named(FromSklearn, name, type(regressor).__name__, " ".join(repr(regressor).split()), options)


def from_torch(name: str, build: Callable[..., Any]) -> type[SequenceModel]:
    """Return a model class of type `name`, from a function or class that makes a `torch.nn.Module`.

    The module maps (batch, lags, features) to (batch, horizon). `build` is given those of `lags`, `features` and
    `horizon` that it names, and its other parameters, which need defaults, become options.
    """
    if not (inspect.isroutine(build) or inspect.isclass(build)):
        raise InputError(_("from_torch takes a name, and a function or class that makes a new module."))
    parameters = inspect.signature(build).parameters
    options = {
        key: each.default
        for key, each in parameters.items()
        if key not in SIZES and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    }
    for key, default in options.items():
        if default is inspect.Parameter.empty:
            raise InputError(
                _("from_torch: give `{key}` a default, or call it `lags`, `features` or `horizon`.", key=key)
            )
        if hasattr(SequenceModel, key) or key in SequenceModel.model_fields:
            raise InputError(_("from_torch: every network has its own `{key}`. Rename yours.", key=key))
    options = {key: default for key, default in options.items() if _is_plain(default)}

    class FromTorch(SequenceModel):
        def network(self, layout: Sequences, features: int, known: int, rng: np.random.Generator) -> Any:
            """Return the untrained module that `build` makes for these sizes and this model's options."""
            from forecast_cli.models.neural.torch_network import TorchNetwork

            sizes = zip(SIZES, (layout.search, features, layout.steps), strict=True)
            given = {key: size for key, size in sizes if key in parameters}
            return TorchNetwork(build(**given, **{key: getattr(self, key) for key in options}), known)

    return _named(FromTorch, name, str(name).title(), build.__doc__ or "A torch network.", options)


def _is_plain(value: Any) -> bool:
    """Return whether a config can hold the value. NaN has no place in one."""
    return isinstance(value, int | float | str | tuple | None) and value == value


def _named(base: Any, name: str, title: str, description: str, options: dict[str, Any]) -> Any:
    """Return a subclass of `base` whose type is `name`, with a pydantic field for each option."""
    fields: dict[str, Any] = {
        key: (Annotated[Any, BeforeValidator(_parsed)], value) for key, value in options.items()
    }
    return create_model(
        f"{title}Model",
        __base__=base,
        __doc__=description,
        # The user's file, two calls up, is the source that the manifest records.
        __module__=inspect.stack(0)[2].frame.f_globals.get("__name__", __name__),
        type=(str, name),
        **fields,
    )
