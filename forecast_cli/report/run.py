"""A run as its reports word it: its names, dates and amounts, in the reader's language and at one precision."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from forecast_cli.core.names import TOTAL
from forecast_cli.core.periods import Frequency
from forecast_cli.core.spans import DAY
from forecast_cli.core.text import N_, _, current_language, ngettext, pgettext
from forecast_cli.report import counts
from forecast_cli.report.counts import percent
from forecast_cli.report.labels import date_cell, dates_in_words, weekday_name
from forecast_cli.report.marks import Mark, marks
from forecast_cli.report.run_tables import RunTables

EVERY_TOTAL = "every total"
"""The table of all a prediction's totals, as `run_as_shown` rounds and adds it."""
MOMENT = pd.Timedelta(seconds=1)
"""Less than any period. It turns the instant at which one stops into its last."""
_OF_PEOPLE = re.compile("[客人]")


@dataclass
class Run(RunTables):
    """Where a method takes a `series`, it is the leading one unless another is named."""

    is_briefing: bool = False
    """Whether it is worded for a director, and not for an analyst."""

    def totals(self, series: str = "", **where: object) -> pd.DataFrame:
        """Return those of a prediction's totals that meet the conditions. Rows of one period share a `span`."""
        return self.table(EVERY_TOTAL, series, **where)

    @cached_property
    def unit(self) -> str:
        """Return the config's unit, or else the one that goes without saying: % for a share, and 人次 for people."""
        if unit := self.setting("unit"):
            return unit
        if self.data.rates:
            return "%" * (self.points_per_unit == 1)
        is_people = not self.is_named or _OF_PEOPLE.search(self.data.target)
        is_bare = self.is_briefing and current_language() == "zh" and not re.search("[（(]", self.data.target)
        return "人次" if is_people and is_bare else ""

    @cached_property
    def points_per_unit(self) -> int:
        """Return 1 for a share in percent, 100 for one written as a fraction, and 0 for anything else."""
        top = self.table("data")["actual"].max() if self.data.is_rate else math.inf
        return 100 if top <= 1 else int(top <= 100)

    def in_unit(self, text: str, multiple: str = "") -> str:
        """Return a caption, or the name of an axis, with the unit. `multiple` is such as 万."""
        return _("{text} (in {unit})", text=text, unit=unit) if (unit := multiple + self.unit) else text

    def name_of(self, series: str = "") -> str:
        """Return what a sentence calls a series: its name, or the target's for a lone series or a network's total."""
        series = series or self.lead
        target = re.sub(rf"(\s*[（(]|\s){re.escape(self.unit)}[)）]?$", "", self.data.target)
        if not (self.has_total and series == TOTAL):
            return series or target
        if self.is_briefing:
            return target if self.is_named else _("the total")
        return _("{target} (all series)", target=target) if self.is_named else _("the sum of all series")

    def axis(self, series: str) -> str:
        """Return what a chart calls the values of a series."""
        return self.in_unit(self.name_of(series))

    def date_text(self, date: pd.Timestamp) -> str:
        """Return the cell of one of the data's periods."""
        return date_cell(date, self.frequency)

    def day_text(self, date: pd.Timestamp) -> str:
        """Return the cell of a day or a longer period, even where the data is hourly."""
        return date_cell(date, max(self.frequency, Frequency.DAILY))

    def date_in_words(self, date: pd.Timestamp) -> str:
        """Return a period's date for a sentence."""
        return self.span([date])

    def day_with_weekday(self, date: pd.Timestamp) -> str:
        """Return a date for a sentence, with its weekday if it has one."""
        if not self.frequency.by_day:
            return self.date_in_words(date)
        day = self.date_in_words(date) if date != date.normalize() else self.dates_between(date, date + DAY)
        return _("{weekday} {date}", weekday=weekday_name(date), date=day)

    def span(self, dates: pd.Series | list[pd.Timestamp]) -> str:
        """Return the first and the last of these periods, for a sentence."""
        return dates_in_words(np.min(dates), np.max(dates), self.frequency, self.is_briefing)

    def dates_between(self, start: pd.Timestamp, stop: pd.Timestamp) -> str:
        """Return the dates from one instant until just before another. Hours that make whole days are told as days."""
        are_days = start == start.normalize() and stop == stop.normalize() and self.frequency.unit != "month"
        frequency = Frequency.DAILY if are_days else self.frequency
        last = frequency.starts(pd.DatetimeIndex([stop - MOMENT]))[0]
        return dates_in_words(start, last, frequency, self.is_briefing)

    def subject(self, count: int) -> str:
        """Return the words for what is forecast: the target or, of many, that count of series."""
        return ngettext("{count:,} series", "{count:,} series", count) if self.many else self.data.target

    @cached_property
    def _scales(self) -> dict[str, tuple[int, bool]]:
        """Return each series' decimals, and whether it counts whole things. A large count needs no decimals."""
        rows = self.table("data").dropna(subset="actual")
        names = rows["series"]
        latest = rows["actual"].abs().groupby(names).tail(self.frequency.memory)
        whole = (rows["actual"] % 1 == 0).groupby(names).all()
        found = {}
        for name, size in latest.groupby(names).mean().items():
            decimals = max(0, 3 - math.floor(math.log10(size))) if size > 0 else 0
            if whole[name]:
                decimals = 0 if size >= 20 else min(decimals, 1 if size >= 1 else 2)
            found[name] = min(decimals, 15), bool(whole[name])
        return found

    def decimals(self, series: str = "") -> int:
        """Return how many decimals suit the size of the series' recent values."""
        return self._scales[series or self.lead][0]

    def cell_decimals(self, series: str = "") -> int:
        """Return the decimals of a series' cells. A network has one precision, or its parts could not add up."""
        return self.finest_decimals if self.has_total else self.decimals(series)

    @cached_property
    def finest_decimals(self) -> int:
        """Return the decimals of a table that has all the series in one column."""
        is_whole = self.has_total and self._scales[TOTAL] == (0, True)
        shown = [] if self.is_briefing and self.has_total else self.by_size
        return 0 if is_whole else max(map(self.decimals, [self.lead, *shown]))

    def _figure(self, value: float, series: str = "", signed: bool = False, like: float | None = None) -> str:
        """Return an amount without its unit. Chinese says it in 万 if it, or what it is `like`, is so large."""
        unit = counts.myriad(value if like is None else like, self.name_of(series) + self.unit)
        if not unit or math.isnan(value):
            return self.cell(value, series, signed)
        # A briefing's tables count in 万 with two decimals, and its sentences have the very same figures.
        return counts.in_myriads(value, *("万", 1e4) if self.is_briefing else unit, signed, self.is_briefing)

    def with_unit(self, figure: str) -> str:
        """Return a figure followed by the unit, unless it is empty or the unit would only repeat the target."""
        if not (figure and self.unit[:1].isalnum()):
            return figure and figure + self.unit
        # Rooms come to 180, and not to 180 room nights.
        if self.data.target.casefold().removesuffix("s") in self.unit.casefold() and self.unit.isascii():
            return figure
        return _("{value} {unit}", value=figure, unit=self.unit)

    def amount(self, value: float, series: str = "", signed: bool = False) -> str:
        """Return an amount with its unit, for a sentence. `cell` and `amounts` are for tables."""
        return self.with_unit(self._figure(value, series, signed))

    @property
    def _unit_again(self) -> str:
        """Return the unit where a sentence has named it once already: Chinese repeats it, and English only a sign."""
        return self.unit if current_language() == "zh" or not self.unit[:1].isalnum() else ""

    def amount_again(self, value: float) -> str:
        """Return a further amount of the leading series, for a sentence that has had one."""
        return self._figure(value) + self._unit_again

    def difference_of(self, gap: float, series: str = "") -> str:
        """Return a gap between two amounts: for a share, in percentage points."""
        if not self.points_per_unit:
            return self.amount(gap, series)
        return _("{points} percentage points", points=counts.count(gap * self.points_per_unit, 1))

    def change(self, now: float, then: float) -> str:
        """Return a change in words, such as "up 9.1%", or nothing if there is no earlier figure to go by."""
        if not then > 0:
            return ""
        gap = abs(now - then)
        size = self.difference_of(gap) if self.points_per_unit else percent(gap / then)
        if size.startswith("0.0"):
            return _("unchanged")
        if now < then:
            return _("down {size}", size=size)
        return (
            pgettext("of a share", "up {size}").format(size=size)
            if self.points_per_unit
            else _("up {size}", size=size)
        )

    def with_range(self, value: float, row: Any, prefix: str = "") -> str:
        """Return an amount of the leading series, with the row's 80% range if it has one."""
        ends = [getattr(row, f"{prefix}{end}_80", math.nan) for end in ("lower", "upper")]
        lower, upper = (self._figure(end, like=value) for end in ends)
        if not lower:
            return self.amount(value)
        words = N_("{value} (80% range: {lower} to {upper})")
        if self.is_briefing:
            words, upper = N_("{value} (likely {lower} to {upper})"), upper + self._unit_again
        return _(words, value=self.amount(value), lower=lower, upper=upper)

    def cell(self, value: float, series: str = "", signed: bool = False) -> str:
        """Return an amount for a table."""
        return counts.count(value, self.cell_decimals(series), signed)

    def amounts(self, values: Iterable[float], series: str = "", signed: bool = False) -> list[str]:
        """Return amounts of one series for a table."""
        return [self.cell(value, series, signed) for value in values]

    def error_text(self, value: float, series: str = "", signed: bool = False) -> str:
        """Return an error as a cell. It is smaller than the values, and may need one more decimal to show."""
        decimals = self.decimals(series)
        return counts.count(value, decimals + (0 < abs(value) * 10**decimals < 100), signed)

    @property
    def is_named(self) -> bool:
        """Return whether the target has a name. Series that are columns share no heading."""
        return not self.many or self.data.target != "value"

    def label(self, series: str) -> str:
        """Return a series' name for a table or a chart. Only that of a network's total is translated."""
        return _("total") if self.has_total and series == TOTAL else series

    @property
    def title(self) -> str:
        """Return the config's `title`, or else the run's name."""
        return self.config.get("title") or self.manifest.name


def credits_of(runs: Iterable[Run]) -> list[str]:
    """Return a line for each source that these runs rest on, once."""
    credits = dict.fromkeys(run.data.credit for run in runs)
    return [_("Data: {credit}", credit=credit) for credit in credits if credit]


def marks_of(runs: Collection[Run], look_ahead: bool = True) -> list[Mark]:
    """Return the marks of something that shows these runs, with or without their models that look ahead."""
    found = marks(any(run.manifest.simulated for run in runs), look_ahead and any(run.leaky for run in runs))
    return found + [mark for run in runs for mark in run.more_marks]
