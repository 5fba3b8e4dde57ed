"""The `dataset:` section of a config."""

import zoneinfo
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from forecast_cli.core.errors import nearest
from forecast_cli.core.options import ConfigPath, DateText, OneOrMany, Options, as_list
from forecast_cli.core.periods import Frequency, typed_period
from forecast_cli.core.text import _, listed
from forecast_cli.data.catalog import CATALOG
from forecast_cli.data.layout_spec import LayoutSpec
from forecast_cli.data.places import HolidaySource

Terminal = Literal["total", "pc", "mobile"]
COUNT = "count"
"""The name of the target that `aggregate: count` makes."""


class FileOptions(Options):
    """What cannot always be inferred from a file."""

    path: ConfigPath | Annotated[list[ConfigPath], Field(min_length=1)] | None = None
    """A CSV, TSV, Excel or JSON file, relative to the config; a folder, a pattern (baidu/*.xlsx) or a list."""
    date: str | None = None
    """The date column. Needed only when several columns hold dates."""
    sheet: str | Annotated[list[str], Field(min_length=1)] | None = None
    """The sheet of a workbook, if several hold a table. `all`, or a list, joins those that continue one another."""
    layout: Annotated[list[LayoutSpec], OneOrMany] = Field([])
    """Points at the numbers and their headings, in the form that `check` prints. A list gives several blocks."""
    encoding: str | None = None
    """Of a text file that is not UTF-8, UTF-16 or GBK, such as big5 or cp1252."""
    date_format: str | None = None
    """A strptime pattern such as "%d/%m/%Y". Needed only when the dates are ambiguous or unusual."""
    era: Literal["roc", "reiwa", "heisei"] | None = None
    """What years of one or two digits count from: with `roc` (民國), 97年 is 2008."""
    year_named_by: Literal["first_month", "last_month"] | None = None
    """For fiscal years: whether 2021 is the one that begins in 2021, or the one that ends in it."""
    timezone: str | None = None
    """Such as Asia/Shanghai. Times that are written in UTC become its local times."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. Needed only when no number in the file shows which it is."""
    week_dated_by: Literal["first_day", "last_day"] | None = None
    """For weekly data: the day that its dates stand for. The default is the first."""
    where: dict[str, Annotated[list[str], OneOrMany]] = Field(default_factory=dict)
    """Keep the rows that have one of these values in each named column."""
    aggregate: Literal["sum", "mean", "max", "min", "first", "last", "count"] | None = None
    """How rows that share a date combine."""

    def column_names(self) -> list[str]:
        """Every name that these options expect among the headings."""
        names = list(self.where)
        for key in ("target", "series", "known", "columns"):
            if (value := getattr(self, key, None)) not in (None, "all"):
                names += as_list(value)
        for entry in getattr(self, "search", []):
            names += entry.column_names() if entry.path is None else []
        return names

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name if name is not None else "utf-8")
        except (LookupError, ValueError):
            raise ValueError(
                _("{name!r} is not an encoding; try utf-8, gbk, big5 or cp1252", name=name)
            ) from None
        return name

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        if name is not None and name not in (zones := zoneinfo.available_timezones()):
            raise ValueError(
                _(
                    "{name!r} is not a time zone; nearest: {names}",
                    name=name,
                    names=listed(nearest(name, zones)),
                )
            )
        return name

    @field_validator("date_format")
    @classmethod
    def _reads_a_year(cls, pattern: str | None) -> str | None:
        if pattern is not None:
            try:
                fits = datetime.strptime(datetime(2024, 5, 1).strftime(pattern), pattern).year == 2024
            except Exception:  # strptime raises re.error for a repeated field
                fits = "%z" in pattern
            if not fits:
                raise ValueError(
                    _('{pattern!r} is not a pattern with a year; write it like "%d/%m/%Y"', pattern=pattern)
                )
        return pattern


class SearchSpec(FileOptions):
    """Search-index series, in the main file or in others."""

    columns: Literal["all"] | list[str] | str = "all"
    """`all`, a list of names, or a spreadsheet range such as "HF:IX"."""
    terminals: Annotated[list[Terminal], OneOrMany, Field(min_length=1)] = Field(["total"])
    """The devices to read. Their keywords are named 杭州旅游, 杭州旅游@pc and 杭州旅游@mobile."""

    @model_validator(mode="before")
    @classmethod
    def _path_alone(cls, value: object) -> object:
        return {"path": value} if isinstance(value, str) else value


class IssuedSpec(FileOptions):
    """Files of values for a date, as of a date. A column is named only where its heading does not say."""

    as_of: str | None = None
    """The column of dates of issue. Without one, the date in the name of each file or sheet."""
    lead: str | None = None
    """The column of days between the issue and the date, in place of either."""
    series: Annotated[list[str], OneOrMany] = Field([])
    """The column that says which series a row belongs to."""

    @model_validator(mode="before")
    @classmethod
    def _path_alone(cls, value: object) -> object:
        return {"path": value} if isinstance(value, str | Path | list) else value

    @model_validator(mode="after")
    def _has_a_path(self) -> Self:
        if self.path is None:
            raise ValueError(_("give the `path` of its file"))
        return self


class BookingsSpec(IssuedSpec):
    """Snapshots of the bookings on hand, or a list of reservations."""

    booked: str | None = None
    """Of snapshots: the column of what was on hand."""
    booked_on: str | None = None
    """Of reservations: the column of dates on which they were made."""
    arrival: str | None = None
    """The column of first nights, or of the days of visits."""
    nights: str | None = None
    """The column of lengths of stay. `none` counts arrivals only."""
    departure: str | None = None
    """The column of dates of departure, in place of `nights`."""
    guests: Annotated[list[str], OneOrMany] = Field([])
    """The columns of people or tickets, which are added up."""
    rooms: str | None = None
    """The column of rooms. Without one, a reservation is one room."""
    cancelled_on: str | None = None
    """The column of dates of cancellation. `none` says that nothing is ever cancelled."""
    id: str | None = None
    """The column that identifies a reservation, so that exports may overlap."""
    count: Literal["rooms", "guests"] | None = None
    """By default rooms if the target's name speaks of them, and else guests."""


class ForecastsSpec(IssuedSpec):
    """Others' forecasts, such as the weather."""

    columns: Annotated[list[str], OneOrMany] = Field([])
    """By default, every column of numbers."""


class DatasetSpec(FileOptions):
    """The data to forecast."""

    name: str | None = None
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
    """Whether the target is a rate, which is averaged and never summed. By default its heading tells."""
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
    holidays: Annotated[list[HolidaySource], OneOrMany] = Field([])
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
    exclude: list[tuple[DateText, DateText]] = Field([])
    """Spans, each a first and a last date, in which the target is treated as missing."""
    cumulative: Literal["year", "always", "none"] | None = None
    """`year` for totals for the year to date, `always` for a meter's readings, and `none` if it only looks so."""
    missing: Annotated[list[float], OneOrMany] | None = None
    """Numbers that stand for a missing target, or `none`. By default, codes such as -1 and 9999 are found."""
    rename: dict[str, str] = Field(default_factory=dict)
    """Old names of series, each with its new one. The two become one series."""
    confirmed: Annotated[list[DateText], OneOrMany] = Field([])
    """Dates whose values are real and whole, though a check doubts them."""

    @field_validator("name")
    @classmethod
    def _catalogued(cls, name: str | None) -> str | None:
        if name is not None and name not in CATALOG:
            raise ValueError(
                _(
                    "there is no public set {name!r}; nearest: {names}",
                    name=name,
                    names=listed(nearest(name, CATALOG)),
                )
            )
        return name

    @field_validator("holidays", "missing", mode="before")
    @classmethod
    def _none(cls, given: object) -> object:
        return [] if isinstance(given, str) and given.lower() == "none" else given

    @field_validator("exclude", mode="before")
    @classmethod
    def _spans(cls, spans: object) -> object:
        if isinstance(spans, list | tuple) and any(isinstance(span, str) for span in spans):
            raise ValueError(_("write each span as a pair in a list, as in [[2020-01-24, 2020-03-31]]"))
        return [] if spans is None else spans

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.path is None) == (self.name is None):
            raise ValueError(_("give either `path` (your file) or `name` (a public set)"))
        for first, last in [(self.start, self.end), *self.exclude]:
            if first and last and typed_period(first).start_time > typed_period(last).end_time:
                raise ValueError(
                    _("the span from {first} to {last} ends before it starts", first=first, last=last)
                )
        return self


def with_defaults(spec: DatasetSpec) -> DatasetSpec:
    """A public set's own keys, or the name of a count, wherever the user has set none."""
    if spec.aggregate == "count" and spec.target is None:
        spec = spec.model_copy(update={"target": COUNT})
    if spec.name is None or spec.path is not None:
        return spec
    entry = CATALOG[spec.name]
    update = {key: value for key, value in entry.options.items() if key not in spec.model_fields_set}
    if isinstance(spec.series, list) or spec.series == "all":
        update.pop("target", None)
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
