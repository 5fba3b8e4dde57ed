"""The user's own calendar: a table of date, name and kind."""

from pathlib import Path

from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _, listed
from forecast_cli.data.calendar.days import OwnDay
from forecast_cli.data.read.records import parse_dates, read_records

_HEADERS = {"日期": "date", "名称": "name", "类型": "kind"}
_KINDS = {"holiday": "节假日", "workday": "工作日", "closed": "关闭", "event": "活动", "school": "学校假期"}


def read_own_days(path: Path) -> list[OwnDay]:
    table = read_records(path).fillna("").rename(columns=lambda name: _HEADERS.get(name, name.lower()))
    if missing := {"date", "kind"} - set(table.columns):
        raise InputError(
            _(
                "{path}: no column {names}. A calendar file has the columns date, name, kind.",
                path=path,
                names=_(" or ").join(sorted(missing)),
            )
        )
    english = {chinese: kind for kind, chinese in _KINDS.items()}
    days: list[OwnDay] = []
    working: dict[object, str] = {}
    for (row, cells), date in zip(table.iterrows(), parse_dates(table["date"], str(path)), strict=True):
        typed = cells["kind"].strip().lower()
        kind = english.get(typed, typed)
        if kind not in _KINDS:
            raise InputError(
                _(
                    "{path}, row {row}: kind is {kind!r}; write one of {names}.",
                    path=path,
                    row=row,
                    kind=cells["kind"],
                    names=listed(_KINDS),
                )
            )
        if kind in ("holiday", "workday") and working.setdefault(date.date(), kind) != kind:
            raise InputError(
                _(
                    "{path}, row {row}: {date:%Y-%m-%d} is both a holiday and a workday. Keep one.",
                    path=path,
                    row=row,
                    date=date,
                )
            )
        days.append(OwnDay(date.normalize(), cells.get("name", "").strip() or kind, kind))
    return days
