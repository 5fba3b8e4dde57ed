"""The grid of configs that `sweep:` stands for."""

import copy
import itertools
import math

from forecast_cli.config.document import Document
from forecast_cli.config.load import validated
from forecast_cli.config.spec import Config
from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _

MAX_RUNS = 200


def grid(document: Document) -> list[Config]:
    """Return a config for each combination, or the one config if there is no sweep. All are checked at once."""
    sweep = validated(document).sweep
    if (size := math.prod(map(len, sweep.values()))) > MAX_RUNS:
        raise InputError(
            _(
                "{place}: the sweep has {size:,} runs, and the limit is {limit}. "
                "Use fewer values, or `tune:` to choose a model's options.",
                place=document.place(("sweep",)),
                size=size,
                limit=MAX_RUNS,
            )
        )
    points = []
    for values in itertools.product(*sweep.values()):
        point = copy.deepcopy(document)
        for key, value in zip(sweep, values, strict=True):
            point.assign(key, value, document.place(("sweep", key)))
        point.tree.pop("sweep", None)
        points.append(validated(point))
    return points
