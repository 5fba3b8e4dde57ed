"""The user's own calendar: a table of holidays, workdays, closures, events and school vacations."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from forecast_cli.core.errors import InputError, refusal
from forecast_cli.core.periods import Frequency, typed_period
from forecast_cli.core.text import N_, _, listed
from forecast_cli.data.calendar.assumptions import read_assumption
from forecast_cli.data.calendar.days import WHOLE_DAY, OwnDay
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.places import CalendarFile
from forecast_cli.data.read.cells import folded, nearest_names
from forecast_cli.data.read.dates import required_dates
from forecast_cli.data.read.records import read_list
from forecast_cli.data.read.table import Table

# Each with what a file may write in its place.
_COLUMNS = {
    "date": ("start", "日期", "开始", "开始日期"),
    "end": ("结束", "结束日期"),
    "name": ("名称",),
    "kind": ("类型",),
    "series": ("序列", "对象"),
    "repeats": ("重复",),
    "announced": ("公布", "公布日期"),
    "change": ("变化", "增减"),
    "value": ("数值", "计划值", "人数"),
    "note": ("notes", "备注"),
}
_KINDS = {
    "holiday": ("节假日",),
    "workday": ("工作日", "补班"),
    "closed": ("关闭", "闭园", "闭馆", "停运"),
    "event": ("活动",),
    "school": ("学校假期", "寒假", "暑假", "春假", "秋假"),
}
_REPEATS = {
    "yearly": ("每年", "公历"),
    "weekday": ("按星期",),
    "last weekday": ("按最后一个星期", "last_weekday"),
    "lunar": ("农历",),
}
_TIME_ALONE = r"^(\d{1,2}):(\d\d)(?::00)?$"
_LUNAR_YEARS = range(1901, 2099)


def read_own_days(
    file: str | Path | CalendarFile,
    scenario: bool = False,
    series: Collection[str] | None = None,
    dataset: FileOptions | None = None,
) -> list[OwnDay]:
    """Return the rows of a calendar or scenario file. A row may name any of `series`, if those are given."""
    table = _read_file(file, dataset.encoding if dataset else None)
    typed = _by_meaning(table, scenario, dataset.label_names() if dataset else [])
    times = typed.end.map(folded).str.extract(_TIME_ALONE).dropna().astype(int)
    # Together, so that one column can settle whether the day or the month comes first in another.
    cells = pd.concat({"date": typed.date, "end": typed.end.drop(times.index), "announced": typed.announced})
    cells = cells[cells != ""]
    found = required_dates(cells.to_numpy(), lambda at: table.place(cells.index[at][1]), table.options)
    dates = dict(zip(cells.index, pd.DatetimeIndex(found).as_unit("us"), strict=True))

    days: list[OwnDay] = []
    working: dict[object, str] = {}
    for record, row in enumerate(typed.itertuples()):
        start, stop, announced = (dates.get((key, record)) for key in ("date", "end", "announced"))
        try:
            if start is None:
                raise ValueError(_("the date is empty."))
            if record in times.index:
                stop = start.normalize() + pd.Timedelta(hours=times[0][record], minutes=times[1][record])
            if (row.change or row.value) and not scenario:
                raise ValueError(
                    _(
                        "a change is an assumption, and belongs in a file for `predict --scenario`. "
                        "Under `holidays:`, an event's effect is learnt from its past dates."
                    )
                )
            assumed = read_assumption(row, Path(str(file)), int(table.lines[record]) + 1)
            day = _own_day(row, start, stop, announced, *assumed)
            _check_series(day, series)
            _check_working(day, working)
        except ValueError as error:
            raise refusal(
                "bad_calendar_row", "{place}: {cause}", place=table.place(record), cause=error
            ) from None
        days.append(day)
    return days


def _read_file(file: str | Path | CalendarFile, main_encoding: str | None) -> Table:
    """Return a calendar file's rows. One with no keys of its own that is in no usual encoding has the main file's."""
    options = file if isinstance(file, CalendarFile) else CalendarFile(path=Path(file))
    try:
        return read_list([options.path], options).matching(options.where)
    except InputError as error:
        if error.code != "unknown_encoding" or not main_encoding:
            raise
        return _read_file(options.model_copy(update={"encoding": main_encoding}), None)


def _meant(text: str, words: Mapping[str, tuple[str, ...]]) -> str | None:
    """Return the word for which the text is one of the spellings, or None."""
    return next((word for word, others in words.items() if folded(text) in (word, *others)), None)


def _by_meaning(table: Table, scenario: bool, series_headings: list[str]) -> pd.DataFrame:
    """Return the file's texts under the English name of each calendar column, with blanks for those that it lacks."""
    meant = {
        name: _meant(name, _COLUMNS | {"series": (*_COLUMNS["series"], *map(folded, series_headings))})
        for name in table.columns
    }
    needed = {"date"} if scenario and {"change", "value"} & set(meant.values()) else {"date", "kind"}
    if missing := needed - set(meant.values()):
        raise refusal(
            "calendar_lacks_column",
            "{path}: no column {names}. A calendar file has the columns date, name, kind.",
            path=table.where,
            names=_(" or ").join(sorted(missing)),
        )
    for name, column in meant.items():
        if column is None:
            near = get_close_matches(folded(name), chain(_COLUMNS, *_COLUMNS.values()), 1, 0.8)
            raise refusal(
                "unknown_calendar_column",
                N_("{path}: a calendar file has no column {name!r}. Did you mean {near!r}?")
                if near
                else N_(
                    "{path}: a calendar file has no column {name!r}. Call it `series` if it says which series a row "
                    "is for, or `note` to have it ignored. The columns are {names}."
                ),
                path=table.where,
                name=name,
                near="".join(near),
                names=listed(_COLUMNS, None),
            )
        if len(alike := [other for other in meant if meant[other] == column != "note"]) > 1:
            raise refusal(
                "repeated_calendar_column",
                "{path}: the columns {names} mean the same. Keep one.",
                path=table.where,
                names=listed(alike),
            )
    texts = {column: table[name].texts for name, column in meant.items()}
    return pd.DataFrame(dict.fromkeys(_COLUMNS, "") | texts, dtype=object)


def _last_day(text: str, start: pd.Timestamp) -> pd.Timestamp:
    """Return the last day of the period that a cell names and that begins at `start`: 31 July for 2024-07."""
    with suppress(ValueError):
        if (period := typed_period(text)).start_time == start:
            return period.end_time.normalize()
    return start.normalize()


def _own_day(
    row: Any,
    start: pd.Timestamp,
    stop: pd.Timestamp | None,
    announced: pd.Timestamp | None,
    change: float | None,
    value: float | None,
) -> OwnDay:
    """Return the day that a row's texts and dates describe, or raise ValueError with what is wrong in them."""
    date, end = start.normalize(), _last_day(row.end or row.date, stop or start)
    if end < date:
        raise ValueError(
            _("it ends on {end:%Y-%m-%d}, before it starts on {date:%Y-%m-%d}.", end=end, date=date)
        )
    is_assumed = row.change or row.value
    kind = "event" if is_assumed and not row.kind else _chosen_word("kind", row.kind, _KINDS)
    if kind == "closed" and is_assumed:
        raise ValueError(_("a closed day cannot have a change. Empty the change, or make it an event."))
    repeats = _chosen_word("repeats", row.repeats, _REPEATS) if row.repeats else None
    if repeats == "lunar" and date.year not in _LUNAR_YEARS:
        raise ValueError(_("lunar dates are known from 1901 to 2098."))

    since, until, hours = start - date, WHOLE_DAY[1], None
    if stop and (stop > stop.normalize() or (since and ":" in folded(row.end))):
        stop = stop.ceil("h") if stop.minute == 59 else stop
        if stop <= start:
            raise ValueError(_("it ends at {end:%H:%M}, and not after it starts.", end=stop))
        end = (stop - pd.Timedelta(seconds=1)).normalize()
        until = stop - end
    # An event's effect is learnt for its whole days.
    if (since, until) != WHOLE_DAY and (is_assumed or kind != "event"):
        if kind not in ("closed", "event"):
            raise ValueError(_("only a closure or a change can take part of a day. Remove the times."))
        if not stop:
            raise ValueError(
                _("it starts at {date:%H:%M}, so give the time at which it stops under `end`.", date=start)
            )
        hours = since, until
    # 寒假 and 暑假 are names as well as kinds.
    name = row.name or (row.kind if kind == "school" else kind)
    announced = announced and _last_day(row.announced, announced)
    return OwnDay(date, name, kind, end, repeats, row.series or None, announced, change, value, hours)


def require_whole_periods(rows: Iterable[OwnDay], frequency: Frequency) -> None:
    """Raise an error for a row whose hours cut a period of the data in two, since its flow cannot be divided."""
    for row in rows:
        times = pd.DatetimeIndex([row.date + time for time in row.hours or ()])
        if row.hours and not (frequency.within_day and times.equals(times.floor(frequency.offset(row.date)))):
            raise refusal(
                "hours_do_not_fit",
                "{name} on {date:%Y-%m-%d} runs from {start:%H:%M} to {end:%H:%M}, but the data is {frequency}. "
                "Give times at which its periods start, or dates alone for whole days.",
                name=row.name,
                date=row.date,
                start=times[0],
                end=times[1],
                frequency=frequency.adjective,
            )


def _chosen_word(column: str, text: str, words: Mapping[str, tuple[str, ...]]) -> str:
    """Return which of the words a column's text spells, or raise ValueError that lists them."""
    if word := _meant(text, words):
        return word
    offered = words if text.isascii() else [f"{word} ({others[0]})" for word, others in words.items()]
    raise ValueError(
        _("{column} is {text!r}; write one of {names}.", column=column, text=text, names=listed(offered))
    )


def _check_series(day: OwnDay, series: Collection[str] | None) -> None:
    """Raise ValueError if the row is for a series that the config lacks."""
    if day.series and series is not None and day.series not in series:
        raise ValueError(
            _(
                "this config has no series {name!r}. The nearest: {nearest}. "
                "Leave the cell empty for every series.",
                name=day.series,
                nearest=nearest_names(day.series, series),
            )
        )


def _check_working(day: OwnDay, working: dict[object, str]) -> None:
    """Raise ValueError if the row and an earlier one of its rank make a day both a holiday and a workday."""
    if day.kind in ("holiday", "workday"):
        for date in pd.date_range(day.date, day.end):
            if working.setdefault((date, day.series, day.precedence), day.kind) != day.kind:
                raise ValueError(_("{date:%Y-%m-%d} is both a holiday and a workday. Keep one.", date=date))
