"""What each column holds: as the config says, else as its heading says, else as its dates show."""

import re

import numpy as np

from forecast_cli.core.options import as_list
from forecast_cli.data.issued.sheet import Sheet
from forecast_cli.data.read.cells import folded, map_distinct
from forecast_cli.data.read.spellings import is_bare_number, is_date

Roles = dict[str, list[str]]
"""The columns for each key of the config."""

_CANCELLED = r"cancel|\bcxl|refund|storn|annul|取消|退[票订訂款单]|キャンセル"
_DATES = {
    "deadline": r"until|deadline|free|policy|expir|\bdue\b|最晚|免[费費]|有效期|期限",
    "cancelled_on": _CANCELLED,
    "changed_on": r"status|modif|change|[状狀][态態]|修改|[变變]更",
    "as_of": r"as ?(of|at)|snapshot|issue|report|extract|export|captur|\brun\b|\binit|stand\b|stichtag|"
    r"截[至止]|快照|[统統][计計]|[导導]出|[发發][布佈]|起[报報]|采集|基准|基準|取得|時点",
    "booked_on": r"book|reserv|creat|order|purchas|sold|sale|made|buch|下[单單]|[预預][订訂定]|[购購][票买買]|"
    r"[创創]建|[订訂][单單票]|支付|售|予約|提交|[预預][约約][时時]",
    "departure": r"\bdep(art|\b)|check ?out|abreise|[离離]店|[预預][离離]|退房|チェックアウト",
    "date": r"\barr(iv|\b)|check ?in|stay|visit|travel|valid|target|anreise|入[住园園馆館]|[到抵]店|"
    r"[预預][抵到]|[游遊][玩览覽]|[参參][观觀]|出[行游遊]|使用|宿泊|チェックイン",
}
_NUMBERS = {
    "lead": r"lead|days? (before|out|ahead|prior|to)|\bdba\b|提前",
    "nights": r"^(?!.*(room|[间間房])).*(night|\bnts\b|\blos\b|length of stay|nächte|晚|夜数|天[数數]|泊数)",
    "rooms": r"^(?!.*(night|[夜晚])).*(room|\brms\b|zimmer|[间間][数數]|房[间間数數量]|室数)",
    "guests": r"guest|pax|people|person|visitor|ticket|quantity|qty|party|gäste|人[数數次]|[票张張][数數]|[数數]量",
    "party": r"adult|\badl\b|child|\bchl\b|成人|[儿兒]童|大人|子供",
    "booked": r"book|on hand|\botb\b|reserv|sold|[预預][订訂约約售]|已[售订訂]|在手|予約",
}
_ON_HAND = re.compile(r"on (hand|the books)|\botb\b|cumul|在手|累[计計]")
_ID = r"(\b(id|no|nr|ref|reference|number|code|confirmation)\.?|#|[号號][码碼]?)$"
_NO_COUNT = re.compile(
    rf"{_ID}|price|rate|revenue|amount|\badr\b|[价價费費额額]|收入|%|率|"
    r"avail|capacity|remain|vacant|\bleft\b|可[售用订訂预預]|剩|[库庫]存|\b(type|age|value|window|changes)\b"
)
"""Headings of numbers that are no count of what is booked: labels, money, shares and spare places."""
_LEAD = re.compile(
    r"(?:lead|dba|days?|[dtl]|提前)?[-+ ]*(\d{1,3}) ?(?:d|days?|天|日)?(?: ?(?:out|before|ahead|prior|前))?"
)
KEYS: tuple[str, ...] = (
    "as_of",
    "date",
    "lead",
    "booked",
    "booked_on",
    "departure",
    "nights",
    "guests",
    "rooms",
)
KEYS += ("cancelled_on", "id")


def _words(heading: str) -> str:
    return folded(re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", heading))


def lead_in(heading: str) -> int | None:
    """Return the days before its date that a heading such as `D-7` stands for."""
    return int(found[1]) if (found := _LEAD.fullmatch(_words(heading))) else None


def is_dated(heading: str) -> bool:
    return is_date(heading) and lead_in(heading) is None


def counts_among(headings: list[str]) -> list[str]:
    return [name for name in headings if not _NO_COUNT.search(_words(name))]


def marked_cancelled(sheet: Sheet) -> np.ndarray:
    """Return the rows that a column of statuses calls cancelled."""
    statuses = [name for name in sheet.cells if re.search(r"status|state|[状狀][态態]", _words(name))]
    marks = np.zeros(len(sheet.cells), bool)
    for name in statuses:
        marks |= map_distinct(sheet.texts(name), lambda text: bool(re.search(_CANCELLED, folded(text))), bool)
    return marks


def roles_in(sheet: Sheet) -> Roles:
    given = {key: getattr(sheet.spec, key, None) for key in KEYS}
    given["date"] = given["date"] or getattr(sheet.spec, "arrival", None)
    given["departure"] = given["departure"] or ("none" if given["nights"] == "none" else None)
    roles: Roles = {key: [] if names == "none" else as_list(names) for key, names in given.items() if names}
    taken = [name for names in roles.values() for name in names]
    for name in taken:
        sheet.column(name)
    free = [
        name for name in sheet.cells if name not in taken and lead_in(name) is None and not is_dated(name)
    ]
    kinds = {name: _kind(sheet, name) for name in free}
    is_bookings = sheet.key == "bookings"

    def claim(key: str, pattern: str, wanted: tuple[str, ...]) -> None:
        found = [name for name, kind in kinds.items() if kind in wanted and re.search(pattern, _words(name))]
        if key in _NUMBERS:
            found = counts_among(found)
        if found and key not in roles:
            # Of several counts, the reader asks which is meant, if it needs one.
            roles[key] = found if key in (*_NUMBERS, "deadline") else found[:1]
            for name in roles[key]:
                del kinds[name]

    for key, pattern in _DATES.items():
        if is_bookings or key in ("as_of", "date"):
            claim(key, pattern, ("dates", "nothing") if key in ("cancelled_on", "as_of") else ("dates",))
    if is_bookings:
        claim("id", rf"^(?!.*(room|guest|phone|房|机|機|序)).*{_ID}", ("numbers", "labels"))
    for key, pattern in _NUMBERS.items():
        if is_bookings or key == "lead":
            claim(key, pattern, ("numbers",))
    if (
        "booked_on" in roles
        and "as_of" not in roles
        and any(_ON_HAND.search(_words(name)) for name in sheet.cells)
    ):
        roles["as_of"] = [] if given["booked_on"] else roles.pop("booked_on")
    if changed := roles.pop("changed_on", None):
        # A cancelled reservation's last change is its cancellation. A snapshot's is its issue.
        if "booked_on" not in roles:
            roles.setdefault("as_of", changed)
        elif marked_cancelled(sheet).any():
            roles.setdefault("cancelled_on", changed)
    _by_order(sheet, roles, [name for name, kind in kinds.items() if kind == "dates"])
    return {key: names for key, names in roles.items() if names}


def _kind(sheet: Sheet, name: str) -> str:
    """20240501 is a date, though it is also a number."""
    kind, cells = sheet.holds(name), sheet.column(name)
    first = cells[cells != ""][:20]
    is_compact = kind == "numbers" and all(is_bare_number(cell) and float(cell) > 1e7 for cell in first)
    return "dates" if is_compact and all(map(is_date, first)) else kind


def _by_order(sheet: Sheet, roles: Roles, unnamed: list[str]) -> None:
    """Place the dates that no heading explains: a value is issued before its date, and cancelled only at times."""
    dates = {name: sheet.dates(name, may_be_empty=True) for name in unnamed}
    if sheet.key == "bookings" and "cancelled_on" not in roles and "as_of" not in roles and len(dates) > 2:
        sparse = [name for name in dates if np.isnat(dates[name]).mean() > 0.2][:1]
        roles["cancelled_on"] = sparse
        dates = {name: values for name, values in dates.items() if name not in sparse}
    ordered = sorted(dates, key=lambda name: dates[name][~np.isnat(dates[name])].astype(float).mean())
    lacks_issue = "as_of" not in roles and "booked_on" not in roles
    if "date" not in roles and not ordered and "booked_on" in roles and "lead" not in roles:
        roles["date"] = roles.pop("booked_on")  # In a file per day, "booking date" is the day that is booked.
    if lacks_issue and len(ordered) + ("date" in roles) > 1 and ordered:
        roles["booked_on" if roles.get("cancelled_on") or "nights" in roles else "as_of"] = [ordered.pop(0)]
    if ordered:
        roles.setdefault("date", ordered[:1])
