"""Headings such as Mon to Sun, which make days of a week."""

import re
import unicodedata
from functools import lru_cache

import numpy as np
import pandas as pd

from forecast_cli.data.read.cells import Cell, without_point

_NAMES = (
    "monday tuesday wednesday thursday friday saturday sunday",
    "一 二 三 四 五 六 日/天",
    "月 火 水 木 金 土 日",
    "월 화 수 목 금 토 일",
    "montag dienstag mittwoch donnerstag freitag samstag/sonnabend sonntag",
    "lundi mardi mercredi jeudi vendredi samedi dimanche",
    "lunes martes miércoles/x jueves viernes sábado domingo",
    "lunedì martedì mercoledì giovedì venerdì sabato domenica",
    "segunda terça quarta quinta sexta sábado domingo",
    "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag",
    "måndag tisdag/tirsdag onsdag torsdag fredag lördag/lørdag söndag/søndag",
    "maanantai tiistai keskiviikko torstai perjantai lauantai sunnuntai",
    "poniedziałek/pn wtorek środa czwartek piątek/pt sobota/sb niedziela/nd",
    "pondělí úterý středa čtvrtek pátek sobota neděle",
    "hétfő kedd szerda csütörtök péntek szombat vasárnap",
    "luni marți miercuri joi vineri sâmbătă duminică",
    "pazartesi/pzt salı/sali çarşamba perşembe cuma cumartesi/cmt pazar",
    "senin/isnin selasa rabu kamis/khamis jumat/jumaat sabtu minggu/ahad",
    "hai ba tư năm sáu bảy chủ/cn",
    "понедельник/пн вторник/вт среда четверг/чт пятница/пт суббота/сб воскресенье/вс",
    "จันทร์ อังคาร พุธ พฤหัสบดี ศุกร์ เสาร์ อาทิตย์",
)
_AFFIXES = re.compile(r"^(星期|周|週|礼拜|禮拜|thu (?=[a-z])|วัน)|(曜日?|요일|-feira| nhat)$|[.()]")


def _plain(cell: Cell) -> str:
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", without_point(cell)))
    return _AFFIXES.sub("", unicodedata.normalize("NFC", text))


_WEEKS = [[_plain(day).split("/") for day in names.split()] for names in _NAMES]


@lru_cache(1 << 12)
def days_named(cell: Cell) -> tuple[list[int], ...]:
    """For each language, the days from Monday as 0 whose name the cell is, or else begins."""
    text = _plain(cell) or "?"
    return tuple(
        [day for day, names in enumerate(week) if text in names]
        or [day for day, names in enumerate(week) if any(name.startswith(text) for name in names)]
        for week in _WEEKS
    )


def weekdays_in(cells: np.ndarray) -> np.ndarray:
    """The day of each cell, or -1, in the language that fits best: `Do` is Thursday or Sunday."""
    codes, distinct = pd.factorize(cells)
    own = max(zip(*map(days_named, distinct), strict=True), key=lambda days: sum(map(bool, days)), default=())
    found = np.array([days[0] if len(days) == 1 else -1 for days in own], int)[codes]
    # In M T W T F S S, the place of a letter tells.
    for sure in np.flatnonzero(found >= 0)[:1]:
        for at in np.flatnonzero(np.array([len(days) > 1 for days in own])[codes]):
            day = (found[sure] + at - sure) % 7
            found[at] = day if day in own[codes[at]] else -1
    return found
