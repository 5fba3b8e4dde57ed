"""A whole config."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from forecast_cli.config.split import MAX_HORIZON, Split
from forecast_cli.core.options import NoneAsEmpty, OneOrMany, Options
from forecast_cli.core.spans import By
from forecast_cli.core.text import Language, _
from forecast_cli.data.read.amounts import Amount
from forecast_cli.data.spec import DatasetSpec
from forecast_cli.models import MODELS
from forecast_cli.models.base import MaybeDecomposition, Model, Stages

if TYPE_CHECKING:
    AnyModel = Model
else:
    AnyModel = MODELS.annotation()

Switch = Literal["same_period_search", "whole_series_selection", "whole_series_decomposition", "tune_on_test"]


class StudyDataset(DatasetSpec):
    split: Split | None = None
    """Keys that take the place of the config's own, for this dataset."""


class Config(Options):
    name: str = Field("forecast", min_length=1, max_length=200)
    """Names the run folder. Default: the file's stem."""
    title: str | None = Field(None, max_length=200)
    """What reports call the run. Default: its name."""
    language: Language = "en"
    """Of all that a person reads. Keys and CSV headings stay in English."""
    dataset: DatasetSpec
    """The data to forecast."""
    datasets: dict[str, StudyDataset] = Field(default_factory=dict, exclude=True)
    """In place of `dataset`: a study, which runs the same models on each."""
    keywords: Stages = Field(default_factory=list)
    """Selection stages, in order. Default: keep every keyword."""
    decomposition: MaybeDecomposition = None
    """For the main model only."""
    model: AnyModel = Field("auto", validate_default=True)
    """The main model."""
    compare: Annotated[list[AnyModel], OneOrMany] = Field(default_factory=list, max_length=100)
    """Rivals, with the same keywords and no decomposition unless they set their own."""
    split: Split = Split()
    """What a backtest tests."""
    predict_horizon: int | None = Field(None, ge=1, le=MAX_HORIZON)
    """Periods that `predict` forecasts. Default: `split.horizon`, or `dataset.delay` if that is longer."""
    repeats: int = Field(1, ge=1, le=1000)
    """Runs of each random model. Scores are their mean, with its spread."""
    seed: int = Field(0, ge=0, lt=2**63)
    """The same seed gives the same forecasts."""
    intervals: bool = True
    """80% and 95% intervals. They cost a short backtest inside the training data."""
    above: Amount | dict[str, Amount] | None = None
    """A limit, or one for each series by name. Forecasts then give the chance of passing it."""
    by: Annotated[list[By], OneOrMany, NoneAsEmpty] = Field(default_factory=list)
    """`predict` also gives each such period's total: what has been counted, plus what is to come."""
    goals: dict[str, Amount | dict[str, Amount]] = Field(default_factory=dict, max_length=2000)
    """Totals to reach, by period or holiday, as in {2027: 1200万}. One series' goals go under its name."""
    brief: str | None = Field(None, min_length=1, max_length=200)
    """What `forecast brief` covers when it has no `--for`: week, month, year, holiday, or one such as 2027-02."""
    keyword_gain: bool = True
    """Also run the main model without its keywords, to show what they gain."""
    importance: bool = False
    """Write importance.csv: the rise in each model's test error when a keyword or known column is shuffled."""
    figures: Annotated[list[Literal["png", "svg", "pdf"]], OneOrMany] = Field(default_factory=list)
    """Also write each plot in these vector formats, one column wide and with no title. The PNG is always written."""
    report: bool = True
    """`false` writes the tables alone, with no page and no plots."""
    look_ahead: Annotated[list[Switch], OneOrMany] = Field(default_factory=list)
    """Deliberate leaks, for reproducing papers. Each leaky model is run beside its leak-free twin."""
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default_factory=dict)
    """Dotted keys and their values. Every combination is run."""

    @model_validator(mode="after")
    def _chances_have_ranges(self) -> Self:
        """Return the config, after checking that `above` and `goals` have the intervals that they need."""
        if self.above is not None and not self.intervals:
            raise ValueError(_("`above` needs the forecast's distribution. Remove `intervals: false`"))
        if self.goals and not self.intervals:
            raise ValueError(_("`goals` need the forecast's distribution. Remove `intervals: false`"))
        return self

    def with_dataset(self, **changes: Any) -> Self:
        """Return an unchecked copy with other values for these keys of `dataset`."""
        return self.model_copy(update={"dataset": self.dataset.model_copy(update=changes)})
