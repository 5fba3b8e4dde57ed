"""The keys that say how any file is to be read."""

import re
import zoneinfo
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from forecast_cli.core.errors import nearest
from forecast_cli.core.options import ConfigPath, NoneAsEmpty, OneOrMany, Options
from forecast_cli.core.text import _, listed
from forecast_cli.data.layout_spec import LayoutSpec


def _known_encoding(name: str) -> str:
    """Return the name of the encoding, if Python knows it."""
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError(
            _("{name!r} is not an encoding; try utf-8, gbk, big5 or cp1252", name=name)
        ) from None
    return name


def _known_zone(name: str) -> str:
    """Return the name of the time zone, if there is such a zone."""
    if name not in (zones := zoneinfo.available_timezones()):
        raise ValueError(
            _("{name!r} is not a time zone; nearest: {names}", name=name, names=listed(nearest(name, zones)))
        )
    return name


def _with_a_year(pattern: str) -> str:
    """Return the date format, if it is valid and has a year."""
    with suppress(ValueError, re.error):  # The latter is for a repeated field.
        if datetime.strptime(datetime(2024, 5, 1, tzinfo=UTC).strftime(pattern), pattern).year == 2024:
            return pattern
    raise ValueError(_('{pattern!r} is not a pattern with a year; write it like "%d/%m/%Y"', pattern=pattern))


class FileOptions(Options):
    """What cannot always be inferred from a file."""

    path: ConfigPath | Annotated[list[ConfigPath], Field(min_length=1)] | None = None
    """A CSV, TSV, Excel, JSON or Parquet file, relative to the config; a folder, a pattern (baidu/*.xlsx) or a list."""
    date: str | None = None
    """The date column. Needed only when several columns hold dates."""
    sheet: str | Annotated[list[str], Field(min_length=1)] | None = None
    """The sheet of a workbook, if several hold a table. `all`, or a list, joins those that continue one another."""
    layout: Annotated[list[LayoutSpec], OneOrMany] = Field([])
    """Points at the numbers and their headings, in the form that `check` prints. A list gives several blocks."""
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    """Of a text file that is not UTF-8, UTF-16 or GBK, such as big5 or cp1252."""
    date_format: Annotated[str, AfterValidator(_with_a_year)] | None = None
    """A strptime pattern such as "%d/%m/%Y". Needed only when the dates are ambiguous or unusual."""
    era: Literal["roc", "reiwa", "heisei"] | None = None
    """What years of one or two digits count from: with `roc` (民國), 97年 is 2008."""
    year_named_by: Literal["first_month", "last_month"] | None = None
    """For fiscal years: whether 2021 is the one that begins in 2021, or the one that ends in it."""
    timezone: Annotated[str, AfterValidator(_known_zone)] | None = None
    """Such as Asia/Shanghai. Times that are written in UTC become its local times."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. Needed only when no number in the file shows which it is."""
    week_dated_by: Literal["first_day", "last_day"] | None = None
    """For weekly data: the day that its dates stand for. The default is the first."""
    where: dict[str, Annotated[list[str], OneOrMany]] = Field(default_factory=dict)
    """Keep the rows that have one of these values in each named column."""
    aggregate: Literal["sum", "mean", "max", "min", "first", "last", "count"] | None = None
    """How rows that share a date combine."""
    subtotals: Annotated[list[str], OneOrMany, NoneAsEmpty] | None = None
    """The labels that are sums of other labels, or `none`. By default, those that add up."""

    def label_names(self) -> list[str]:
        """Return the headings by which these options select or split the rows."""
        return list(self.where)

    def value_names(self) -> list[str]:
        """Return the names of the numbers that these options are mainly after, if they name any."""
        return []

    def column_names(self) -> list[str]:
        """Return every name that these options expect among the headings."""
        return [*self.label_names(), *self.value_names()]

    def counts_among(self, names: list[str]) -> list[str]:
        """Return those of a table's columns whose values add up over time."""
        return []
