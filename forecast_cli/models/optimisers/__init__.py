"""The searches that `tune` can use."""

from forecast_cli.core.registry import Registry
from forecast_cli.models.optimisers.base import Optimiser, RandomSearch
from forecast_cli.models.optimisers.bes import Bes
from forecast_cli.models.optimisers.pso import Pso

OPTIMISERS = Registry[Optimiser]("optimiser", Optimiser)
OPTIMISERS.add(RandomSearch, Bes, Pso)
