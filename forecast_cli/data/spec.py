"""The `dataset:` section of a config."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from forecast_cli.core.errors import nearest
from forecast_cli.core.options import DateText, NoneAsEmpty, OneOrMany, as_list
from forecast_cli.core.periods import Frequency, typed_period
from forecast_cli.core.text import _, listed
from forecast_cli.data.catalog import CATALOG
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.issued_spec import BookingsSpec, ForecastsSpec
from forecast_cli.data.places import HolidaySource
from forecast_cli.data.query_spec import QueryOptions
from forecast_cli.data.read.amounts import Amount

Terminal = Literal["total", "pc", "mobile"]
Capacity = Annotated[Amount, Field(gt=0)]
COUNT = "count"
"""The name of the target that `aggregate: count` makes."""


class SearchSpec(FileOptions):
    """Search-index series, in the main file or in others."""

    columns: Literal["all"] | list[str] | str = "all"
    """`all`, a list of names, or a spreadsheet range such as "HF:IX"."""
    terminals: Annotated[list[Terminal], OneOrMany, Field(min_length=1)] = Field(["total"])
    """The devices to read. Their keywords are named 杭州旅游, 杭州旅游@pc and 杭州旅游@mobile."""
    split: int = Field(1, ge=1, le=31)
    """Columns that a keyword finer than the target gives, each the mean of one stretch of the period: k#1, k#2."""

    @model_validator(mode="before")
    @classmethod
    def _path_alone(cls, value: object) -> object:
        """Return the entry as a mapping, where it is a bare path."""
        return {"path": value} if isinstance(value, str) else value

    def column_names(self) -> list[str]:
        """Return every name that these options expect among the headings."""
        return [*self.where, *([] if self.columns == "all" else as_list(self.columns))]


def _catalogued(name: str) -> str:
    """Return the name, if it is that of a public set."""
    if name not in CATALOG:
        raise ValueError(
            _(
                "there is no public set {name!r}; nearest: {names}",
                name=name,
                names=listed(nearest(name, CATALOG)),
            )
        )
    return name


def _in_pairs(spans: object) -> object:
    """Return the excluded spans, if each is written as a pair."""
    if any(isinstance(span, str) for span in as_list(spans)):
        raise ValueError(_("write each span as a pair in a list, as in [[2020-01-24, 2020-03-31]]"))
    return spans or []


class DatasetSpec(QueryOptions):
    """The data to forecast."""

    name: Annotated[str, AfterValidator(_catalogued)] | None = None
    """A catalogued public set, in place of `path`. Other keys override its own."""
    target: str | None = None
    """The column to forecast. Needed only when several columns hold numbers."""
    unit: str | None = Field(None, max_length=40)
    """What reports call its numbers, such as visitors or 人次."""
    series: str | Annotated[list[str], Field(min_length=1)] | None = None
    """For many series: the column or columns that label them, a list of target columns, or `all` number columns."""
    total: bool = False
    """With `series`: adds the series `total`, and a subtotal for each label that groups several series."""
    rate: bool | None = None
    """Whether the target is a rate, which is averaged and never summed. By default its heading and values tell."""
    capacity: Capacity | dict[str, Capacity] | None = None
    """The most that a period can count, or one for each series by name. No forecast or range passes it."""
    search: Annotated[list[SearchSpec], OneOrMany] = Field([])
    """Search-index series. Only their past is ever visible."""
    known: Annotated[list[str], OneOrMany] = Field([])
    """Columns of the main file that are known in advance."""
    scheduled: Annotated[list[str], OneOrMany] = Field([])
    """Known columns that truly are fixed beforehand, though the target follows them closely."""
    bookings: BookingsSpec | None = None
    """What was on hand for each date, as of earlier dates; or a list of reservations."""
    forecasts: ForecastsSpec | None = None
    """Others' forecasts, such as the weather, as they were issued."""
    holidays: Annotated[list[HolidaySource], OneOrMany, NoneAsEmpty] = Field([])
    """Countries (CN), regions (MY-KUL) and your own calendar files; or `none`, to say that none is meant."""
    delay: int = Field(0, ge=0, le=1000)
    """Periods by which the target is published later than the search data."""
    frequency: Frequency | None = None
    """By default as found. A coarser one sums the target and averages the other columns."""
    start: DateText | None = None
    """The first date to use."""
    end: DateText | None = None
    """The last date to use. A year or a month means all of it."""
    ends_with_keywords: bool = False
    """Backtest only as far as every keyword goes. `predict` still starts from the target's last row."""
    exclude: Annotated[list[tuple[DateText, DateText]], BeforeValidator(_in_pairs)] = Field([])
    """Spans, each a first and a last date, in which the target is treated as missing."""
    cumulative: Literal["year", "always", "none"] | None = None
    """`year` for totals for the year to date, `always` for a meter's readings, and `none` if it only looks so."""
    missing: Annotated[list[float], OneOrMany, NoneAsEmpty] | None = None
    """Numbers that stand for a missing target, or `none`. By default, codes such as -1 and 9999 are found."""
    absent: Literal["gap", "zero"] = "gap"
    """`zero` counts a part or a period that has no row as 0, for an export that omits empty ones."""
    rename: dict[str, str] = Field(default_factory=dict)
    """Old names of series, each with its new one. The two become one series."""
    confirmed: Annotated[list[DateText], OneOrMany] = Field([])
    """Dates whose values are real and whole, though a check doubts them."""

    def label_names(self) -> list[str]:
        """Return the headings by which the config selects or splits the rows."""
        return [*self.where, *as_list(self.series)]

    def value_names(self) -> list[str]:
        """Return the name of the target, if the config has one."""
        return as_list(self.target)

    def column_names(self) -> list[str]:
        """Return every name that the config expects among the main file's headings."""
        searched = [name for entry in self.search if entry.path is None for name in entry.column_names()]
        return [*super().column_names(), *self.known, *searched]

    def counts_among(self, names: list[str]) -> list[str]:
        """Return those of a table's columns that may be the target."""
        return [self.target] if self.target in names else [name for name in names if name not in self.known]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        """Return the keys, if they name one source of data and no span ends before it starts."""
        own = self.path or self.query
        if (own and self.name) or not (own or self.name or self.bookings):
            raise ValueError(
                _("give either `path` (your file), `query` (a database) or `name` (a public set)")
            )
        for first, last in [(self.start, self.end), *self.exclude]:
            if first and last and typed_period(first).start_time > typed_period(last).end_time:
                raise ValueError(
                    _("the span from {first} to {last} ends before it starts", first=first, last=last)
                )
        return self


def with_defaults(spec: DatasetSpec) -> DatasetSpec:
    """Return the keys with a public set's own, or the name of a count, filled in where the user has set none."""
    if spec.aggregate == "count" and spec.target is None:
        spec = spec.model_copy(update={"target": COUNT})
    if spec.name is None or spec.path is not None:
        return spec
    entry = CATALOG[spec.name]
    update = {key: value for key, value in entry.options.items() if key not in spec.model_fields_set}
    if isinstance(spec.series, list) or spec.series == "all":
        update.pop("target", None)
    if spec.target:
        update.pop("series", None)
    if entry.search is not None:
        searches = spec.search if "search" in spec.model_fields_set else [SearchSpec()]
        update["search"] = [
            search.model_copy(
                update={
                    k: v for k, v in entry.search.items() if k == "path" or k not in search.model_fields_set
                }
            )
            if search.path is None
            else search
            for search in searches
        ]
    return spec.model_copy(update=update | {"path": Path(entry.file)})
