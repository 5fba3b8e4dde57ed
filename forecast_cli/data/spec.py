"""The `dataset:` section of a config."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from forecast_cli.data.calendar_spec import HolidaySource
from forecast_cli.options import ConfigPath, DateText, OneOrMany, Options
from forecast_cli.periods import Frequency


class FileOptions(Options):
    """What cannot always be inferred from a file."""

    path: ConfigPath | None = None
    """The file, relative to the config."""
    date: str | None = None
    """The date column. Needed only when several columns hold dates."""
    sheet: str | None = None
    encoding: str | None = None
    date_format: str | None = None
    where: dict[str, Annotated[list[str], OneOrMany]] = Field(default_factory=dict)
    """Keep the rows that have one of these values in each named column."""
    aggregate: Literal["sum", "mean", "max", "min", "first", "last"] | None = None
    """How rows that share a date combine."""


class SearchSpec(FileOptions):
    columns: Literal["all"] | list[str] | str = "all"
    terminals: Annotated[list[Literal["total", "pc", "mobile"]], OneOrMany] = ["total"]


class DatasetSpec(FileOptions):
    name: str | None = None
    """A catalogued public set, in place of `path`."""
    target: str | None = None
    series: str | list[str] | None = None
    search: Annotated[list[SearchSpec], OneOrMany] = []
    known: Annotated[list[str], OneOrMany] = []
    holidays: Annotated[list[HolidaySource], OneOrMany] = []
    """Countries (CN), regions (MY-KUL) and your own calendar files."""
    delay: int = Field(0, ge=0, le=1000)
    """Periods by which the target is published later than the search data."""
    frequency: Frequency | None = None
    start: DateText | None = None
    end: DateText | None = None
    exclude: list[tuple[DateText, DateText]] = []

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.path is None) == (self.name is None):
            raise ValueError("give either `path` (your file) or `name` (a public set)")
        return self
