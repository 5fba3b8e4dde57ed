"""The models, one to a file. Listing a model here gives it a config entry and the contract tests."""

from forecast_cli.models.arima import Arima
from forecast_cli.models.auto import Auto
from forecast_cli.models.base import Model
from forecast_cli.models.bes_elm import BesElm
from forecast_cli.models.bp import Bp
from forecast_cli.models.calendar import CalendarModel
from forecast_cli.models.chronos import Chronos
from forecast_cli.models.elm import Elm
from forecast_cli.models.elman import Elman
from forecast_cli.models.ets import Ets
from forecast_cli.models.lstm import Lstm
from forecast_cli.models.naive import Naive, SeasonalNaive
from forecast_cli.models.nar import Nar

MODELS: tuple[type[Model], ...] = (
    Naive,
    SeasonalNaive,
    Arima,
    Ets,
    Bp,
    Lstm,
    Elman,
    Nar,
    Elm,
    BesElm,
    CalendarModel,
    Chronos,
    Auto,
)
