"""The models, one to a file. Listing a model here gives it a config entry and the contract tests."""

from forecast_cli.models.base import Model
from forecast_cli.models.bes_elm import BesElm
from forecast_cli.models.elm import Elm
from forecast_cli.models.naive import Naive, SeasonalNaive

MODELS: tuple[type[Model], ...] = (
    Naive,
    SeasonalNaive,
    Elm,
    BesElm,
)
