"""Any scikit-learn regressor as a model, on the window of lags, searches and known columns."""

import inspect
import json
from abc import abstractmethod
from contextlib import suppress
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator, create_model

from forecast_cli.core.errors import InputError
from forecast_cli.core.forecaster import Details
from forecast_cli.core.snapshot import Array
from forecast_cli.core.text import _
from forecast_cli.models.window import Network, WindowModel


class Regressor(WindowModel):
    @abstractmethod
    def estimator(self) -> Any:
        """A new one, with this model's options."""

    def train(self, inputs: Array, targets: Array, rng: np.random.Generator) -> tuple[Network, Details]:
        from sklearn.multioutput import MultiOutputRegressor
        from sklearn.utils import get_tags

        estimator = self.estimator()
        estimator.set_params(**dict.fromkeys(_seeds(estimator), int(rng.integers(2**31))))
        steps = targets.shape[1]
        if steps > 1 and not get_tags(estimator).target_tags.multi_output:
            estimator = MultiOutputRegressor(estimator)
        estimator.fit(inputs, targets if steps > 1 else targets[:, 0])
        return lambda rows: estimator.predict(rows).reshape(len(rows), steps), {}


def _seeds(estimator: Any) -> list[str]:
    return [key for key in estimator.get_params() if key.rpartition("__")[2] == "random_state"]


def _parsed(value: Any) -> Any:
    """A config holds text, and scikit-learn tells 1 from 1.0."""
    if isinstance(value, list):
        return list(map(_parsed, value))
    with suppress(TypeError, ValueError):
        return json.loads(value)
    return value


def from_sklearn(name: str, regressor: Any) -> type[Regressor]:
    """A model class of type `name`. The estimator's plain parameters become its options."""
    from sklearn.base import clone

    if isinstance(regressor, type) or not hasattr(regressor, "get_params"):
        raise InputError(
            _('from_sklearn takes a name and an estimator, as in from_sklearn("ridge", Ridge()).')
        )
    options = {
        key: value
        for key, value in regressor.get_params().items()
        if isinstance(value, int | float | str | tuple | None)
        and value == value  # NaN has no place in a config.
        and key not in (*Regressor.model_fields, *_seeds(regressor))
    }

    class FromSklearn(Regressor):
        is_random = bool(_seeds(regressor))

        def estimator(self) -> Any:
            return clone(regressor).set_params(**{key: getattr(self, key) for key in options})

    fields: dict[str, Any] = {
        key: (Annotated[Any, BeforeValidator(_parsed)], value) for key, value in options.items()
    }
    return create_model(
        type(regressor).__name__ + "Model",
        __base__=FromSklearn,
        __doc__=" ".join(repr(regressor).split()),
        # The caller's file is the source that the manifest records.
        __module__=inspect.stack(0)[1].frame.f_globals.get("__name__", __name__),
        type=(str, name),
        **fields,
    )
