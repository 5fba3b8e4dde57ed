"""What each column holds: as the config says, else as its heading says, else as its dates show."""

import re

import pandas as pd

from forecast_cli.core.options import as_list
from forecast_cli.data.issued.rows import dates_under
from forecast_cli.data.issued_spec import IssuedSpec
from forecast_cli.data.read.cells import folded, sample_positions
from forecast_cli.data.read.dates import read_dates
from forecast_cli.data.read.spellings import is_date
from forecast_cli.data.read.table import Table
from forecast_cli.data.spacing import is_regular

Roles = dict[str, list[str]]
"""The columns for each key of the config."""

CANCELLATION = r"cancel|\bcxl|refund|storn|annul|取消|退[票订訂款单]|キャンセル"
_DATES = {
    "deadline": r"until|deadline|free|policy|expir|\bdue\b|最晚|免[费費]|有效期|期限",
    "cancelled_on": CANCELLATION,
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
_STATUS = r"status|state|[状狀][态態]|^(is |是否|已)?(cancell?ed|取消)\??$"
_ON_HAND = r"on (hand|the books)|\botb\b|cumul|在手|累[计計]"
_ID = r"(\b(id|no|nr|ref|reference|number|code|confirmation)\.?|#|[号號][码碼]?)$"
_NO_COUNT = re.compile(
    rf"{_ID}|price|rate|revenue|amount|\badr\b|[价價费費额額]|收入|%|率|"
    r"avail|capacity|remain|vacant|\bleft\b|可[售用订訂预預]|剩|[库庫]存|\b(type|age|value|window|changes|previous|is)\b"
)
"""Headings of numbers that are no count of what is booked: labels, money, shares and spare places."""
_LEAD = re.compile(
    r"(?:^[-+ ]*(?=\d+ ?(?:days?|[d天日])? ?(?:out|before|ahead|prior|前)?$)|"
    r"(?<![a-z])(?:previous )?(?:lead|dba|days?|[dtl]|提前)[-+ ]*|\+)(\d{1,3})"
    r" ?(?:days?|[d天日])?(?: ?(?:out|before|ahead|prior|[前后]))?(?![a-z\d])"
)
_KEYS = re.findall(r"\w+", "as_of date lead booked booked_on departure nights guests rooms cancelled_on id")


def among(roles: Roles, *keys: str) -> Roles:
    """Return the columns of those of the `keys` that have any."""
    return {key: roles[key] for key in keys if key in roles}


def words_of(heading: str) -> str:
    """Return a heading as folded words with spaces between them: `booked on` for BookedOn and booked_on."""
    return folded(re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", heading))


def leads_in(table: Table[IssuedSpec]) -> dict[str, tuple[str, int]]:
    """Return, by heading, the variable and the days of lead that headings such as `D-7` or `rain T+1` name."""
    leads = {}
    for name in table.columns:
        if not is_date(name) and (found := _LEAD.search(words := words_of(name))):
            leads[name] = (words[: found.start()] + words[found.end() :]).strip(" ()"), int(found[1])
    # Beside other words, only a run of leads is one.
    variables = [variable for variable, _days in leads.values()]
    return {name: lead for name, lead in leads.items() if not lead[0] or variables.count(lead[0]) > 1}


def counts_among(headings: list[str]) -> list[str]:
    """Return those headings that may count what is booked, as those of ids, money and spare places do not."""
    return [name for name in headings if not _NO_COUNT.search(words_of(name))]


def roles_in(table: Table[IssuedSpec]) -> Roles:
    """Return the columns that hold the dates and counts of bookings or forecasts, by the config's key for each."""
    spec = table.options
    given = dict(spec)
    given["date"] = spec.date or given.get("arrival")
    if given.get("nights") == ["none"]:
        given["departure"] = given["departure"] or "none"
    roles: Roles = {
        key: [name for name in as_list(given[key]) if name != "none"] for key in _KEYS if given.get(key)
    }
    taken = [table.column(name, spec.key) and name for names in roles.values() for name in names]
    taken += [*leads_in(table), *filter(is_date, table.columns)]
    kinds = {name: _kind_of_column(table, name) for name in table.columns if name not in taken}

    def claim(key: str, pattern: str, *wanted: str) -> None:
        """Give the role to the free columns of the wanted kinds whose headings have its words."""
        found = [
            name for name, kind in kinds.items() if kind in wanted and re.search(pattern, words_of(name))
        ]
        found = counts_among(found) if key in _NUMBERS else found
        if found and key not in roles and (spec.key == "bookings" or key in ("as_of", "date", "lead")):
            # Of several counts, the reader asks which is meant, if it needs one.
            roles[key] = found[:1] if key in _DATES and key != "deadline" else found
            for name in roles[key]:
                del kinds[name]

    for key, pattern in _DATES.items():
        claim(key, pattern, "dates", "nothing" if key in ("cancelled_on", "as_of") else "")
    claim("status", _STATUS, "labels", "numbers")
    claim("id", rf"^(?!.*(room|guest|phone|房|机|機|序)).*{_ID}", "labels", "numbers")
    for key, pattern in _NUMBERS.items():
        claim(key, pattern, "numbers")
    is_running_total = any(re.search(_ON_HAND, words_of(name)) for name in table.columns)
    if is_running_total and "booked_on" in roles and "as_of" not in roles and not given["booked_on"]:
        roles["as_of"] = roles.pop("booked_on")
    _place_by_order(table, roles, [name for name, kind in kinds.items() if kind == "dates"])
    return {key: names for key, names in roles.items() if names}


def _kind_of_column(table: Table[IssuedSpec], name: str) -> str:
    """Return what a column holds, taking numbers for `dates` if they are compact ones or a regular run of Excel's."""
    column = table.columns[name]
    distinct = pd.unique(column.cells[sample_positions(len(column.cells), 2500)])
    distinct = distinct[distinct != ""]
    if not len(distinct) or not all(is_date(cell, table.options.date_format) for cell in distinct[:20]):
        return column.holds
    if column.holds != "numbers" or all(len(folded(cell)) == 8 for cell in distinct[:20]):
        return "dates"
    return "dates" if is_regular(read_dates(distinct, table.place, table.options)) else "numbers"


def _place_by_order(table: Table[IssuedSpec], roles: Roles, unnamed: list[str]) -> None:
    """Give the dates that no heading explains to the roles that lack a column, if there are just as many.

    A value is issued before its date.
    """
    issue = "booked_on" if roles.get("cancelled_on") or "nights" in roles else "as_of"
    lacking = [issue] * roles.keys().isdisjoint(["as_of", "booked_on"]) + ["date"] * ("date" not in roles)
    if "booked_on" in roles and not (unnamed or roles.keys() & {"date", "lead"}):
        roles["date"] = roles.pop("booked_on")  # In a file per day, "booking date" is the day that is booked.
    if 0 < len(unnamed) <= len(lacking):
        unnamed.sort(
            key=lambda name: pd.Series(dates_under(table, name, may_be_empty=True)).mean(), reverse=True
        )
        roles |= {role: [name] for role, name in zip(lacking[::-1], unnamed, strict=False)}
