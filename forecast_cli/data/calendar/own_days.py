"""The user's own calendar: a table of holidays, workdays, closures, events and school vacations."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from itertools import chain
from pathlib import Path

import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.periods import Frequency, typed_period
from forecast_cli.core.text import _, listed
from forecast_cli.data.calendar.assumptions import read_assumption
from forecast_cli.data.calendar.days import WHOLE_DAY, OwnDay
from forecast_cli.data.read.cells import folded, nearest_names
from forecast_cli.data.read.records import parse_dates, read_records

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
_DATES = ("date", "end", "announced")
_TIME_ALONE = r"^(\d{1,2}):(\d\d)(?::00)?$"
_LUNAR_YEARS = range(1901, 2099)


def read_own_days(
    path: Path, scenario: bool = False, series: Collection[str] | None = None, labelled_by: str | None = None
) -> list[OwnDay]:
    """A row may name any of `series`, if those are given, also under the data's own heading `labelled_by`."""
    table = _table(path, scenario, labelled_by)
    times = table["end"].map(folded).str.extract(_TIME_ALONE).dropna().astype(int)
    # Together, so that one column can settle whether the day or the month comes first in another.
    cells = table[list(_DATES)].unstack()
    cells = cells[(cells != "") & ~cells.index.isin([("end", row) for row in times.index])]
    dates = dict(zip(cells.index, parse_dates(cells.droplevel(0), str(path)), strict=True))

    days: list[OwnDay] = []
    working: dict[object, str] = {}
    for row, typed in table.to_dict("index").items():
        exact = {key: dates.get((key, row)) for key in _DATES}
        if row in times.index and exact["date"]:
            hours, minutes = times.loc[row]
            exact["end"] = exact["date"].normalize() + pd.Timedelta(hours=hours, minutes=minutes)
        read = {key: instant and instant.normalize() for key, instant in exact.items()}
        for key, source in (("end", "end" if typed["end"] else "date"), ("announced", "announced")):
            read[key] = read[source] and _last_day(typed[source], read[source])
        try:
            day = _day(typed | read, path, row, scenario)
            day = _with_hours(day, exact["date"], exact["end"], ":" in folded(typed["end"]))
            _check_series(day, series)
            _check_working(day, working)
        except ValueError as error:
            raise InputError(_("{path}, row {row}: {cause}", path=path, row=row, cause=error)) from None
        days.append(day)
    return days


def _meant(text: str, words: Mapping[str, tuple[str, ...]]) -> str | None:
    return next((word for word, others in words.items() if folded(text) in (word, *others)), None)


def _table(path: Path, scenario: bool, labelled_by: str | None) -> pd.DataFrame:
    typed = read_records(path).fillna("")
    meant = {name: _meant(name, _COLUMNS) or ("series" if name == labelled_by else None) for name in typed}
    needed = {"date"} if scenario and {"change", "value"} & set(meant.values()) else {"date", "kind"}
    if missing := needed - set(meant.values()):
        raise InputError(
            _(
                "{path}: no column {names}. A calendar file has the columns date, name, kind.",
                path=path,
                names=_(" or ").join(sorted(missing)),
            )
        )
    for name, column in meant.items():
        if column is None:
            raise _unknown_column(name, path)
        alike = [other for other in meant if meant[other] == column != "note"]
        if len(alike) > 1:
            raise InputError(
                _("{path}: the columns {names} mean the same. Keep one.", path=path, names=listed(alike))
            )
    kept = {name: column for name, column in meant.items() if column != "note"}
    return pd.DataFrame(dict.fromkeys(_COLUMNS, "") | {column: typed[name] for name, column in kept.items()})


def _unknown_column(name: str, path: Path) -> InputError:
    spellings = [*_COLUMNS, *chain(*_COLUMNS.values())]
    if near := get_close_matches(folded(name), spellings, 1, cutoff=0.8):
        return InputError(
            _(
                "{path}: a calendar file has no column {name!r}. Did you mean {near!r}?",
                path=path,
                name=name,
                near=near[0],
            )
        )
    return InputError(
        _(
            "{path}: a calendar file has no column {name!r}. Call it `series` if it says which series a row is "
            "for, or `note` to have it ignored. The columns are {names}.",
            path=path,
            name=name,
            names=listed(_COLUMNS, len(_COLUMNS)),
        )
    )


def _last_day(text: str, first: pd.Timestamp) -> pd.Timestamp:
    """So that 2024-07 means all of July."""
    try:
        period = typed_period(text)
    except ValueError:
        return first
    return period.end_time.normalize() if period.start_time == first else first


def _day(cells: dict, path: Path, row: int, scenario: bool) -> OwnDay:
    date, end = cells["date"], cells["end"]
    if date is None:
        raise ValueError(_("the date is empty."))
    if end < date:
        raise ValueError(
            _("it ends on {end:%Y-%m-%d}, before it starts on {date:%Y-%m-%d}.", end=end, date=date)
        )
    is_assumed = bool(cells["change"] or cells["value"])
    if is_assumed and not scenario:
        raise ValueError(
            _(
                "a change is an assumption, and belongs in a file for `predict --scenario`. "
                "Under `holidays:`, an event's effect is learnt from its past dates."
            )
        )
    change, value = read_assumption(cells, path, row)
    kind = "event" if is_assumed and not cells["kind"] else _choice(cells, "kind", _KINDS)
    if kind == "closed" and is_assumed:
        raise ValueError(_("a closed day cannot have a change. Empty the change, or make it an event."))
    repeats = _choice(cells, "repeats", _REPEATS) if cells["repeats"] else None
    if repeats == "lunar" and date.year not in _LUNAR_YEARS:
        raise ValueError(_("lunar dates are known from 1901 to 2098."))
    # 寒假 and 暑假 are names as well as kinds.
    name = cells["name"] or (cells["kind"] if kind == "school" else kind)
    return OwnDay(date, name, kind, end, repeats, cells["series"] or None, cells["announced"], change, value)


def _with_hours(day: OwnDay, start: pd.Timestamp, stop: pd.Timestamp | None, has_end_time: bool) -> OwnDay:
    """A closure or an assumption may take part of a day. An event's effect is learnt for its whole days."""
    assert day.end is not None
    since, until, last = start - day.date, WHOLE_DAY[1], day.end
    if stop is not None and (stop > stop.normalize() or (since and has_end_time)):
        stop = stop.ceil("h") if stop.minute == 59 else stop
        if stop <= start:
            raise ValueError(_("it ends at {end:%H:%M}, and not after it starts.", end=stop))
        last = (stop - pd.Timedelta(seconds=1)).normalize()
        until = stop - last
    is_learnt_event = day.kind == "event" and day.change is None and day.value is None
    if (since, until) == WHOLE_DAY or is_learnt_event:
        return replace(day, end=last)
    if day.kind not in ("closed", "event"):
        raise ValueError(_("only a closure or a change can take part of a day. Remove the times."))
    if stop is None:
        raise ValueError(
            _("it starts at {date:%H:%M}, so give the time at which it stops under `end`.", date=start)
        )
    return replace(day, end=last, hours=(since, until))


def require_whole_periods(rows: Iterable[OwnDay], frequency: Frequency) -> None:
    """The data cannot tell how much of a period's flow falls in a part of it."""
    for row in rows:
        times = pd.DatetimeIndex([row.date + time for time in row.hours or ()])
        if row.hours and not (frequency.within_day and times.equals(times.floor(frequency.offset(row.date)))):
            raise InputError(
                _(
                    "{name} on {date:%Y-%m-%d} runs from {start:%H:%M} to {end:%H:%M}, but the data is {frequency}. "
                    "Give times at which its periods start, or dates alone for whole days.",
                    name=row.name,
                    date=row.date,
                    start=times[0],
                    end=times[1],
                    frequency=frequency.adjective,
                )
            )


def _choice(cells: dict, column: str, words: Mapping[str, tuple[str, ...]]) -> str:
    if word := _meant(cells[column], words):
        return word
    offered = (
        words if cells[column].isascii() else [f"{word} ({others[0]})" for word, others in words.items()]
    )
    raise ValueError(
        _(
            "{column} is {text!r}; write one of {names}.",
            column=column,
            text=cells[column],
            names=listed(offered),
        )
    )


def _check_series(day: OwnDay, series: Collection[str] | None) -> None:
    if day.series is not None and series is not None and day.series not in series:
        raise ValueError(
            _(
                "this config has no series {name!r}. The nearest: {nearest}. "
                "Leave the cell empty for every series.",
                name=day.series,
                nearest=nearest_names(day.series, series),
            )
        )


def _check_working(day: OwnDay, working: dict[object, str]) -> None:
    """Two rows may disagree only where one overrules the other."""
    if day.kind in ("holiday", "workday"):
        for date in pd.date_range(day.date, day.end or day.date):
            if working.setdefault((date, day.series, day.precedence), day.kind) != day.kind:
                raise ValueError(_("{date:%Y-%m-%d} is both a holiday and a workday. Keep one.", date=date))
