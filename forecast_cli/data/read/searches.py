"""The keywords in a table, whether each has a column or its name stands in the rows."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import _, listed
from forecast_cli.data.read.cells import Cell, folded, letter, map_distinct, position_of, sample_positions
from forecast_cli.data.read.parts import without_totals
from forecast_cli.data.read.rows import Pick, frame_of, groups, whole
from forecast_cli.data.read.table import Table
from forecast_cli.data.spec import SearchSpec

_KEYWORD = re.compile(r"关键[词字]|關鍵[詞字]|搜索词|检索词|key ?words?|word|term|query|kw")
_REGION = re.compile(r".*(省|市|地区|地域|区域|area|region|city|province|geo).*")
_FILLER = re.compile(r"百度|搜索|指数|趋势|数值|[端值量]|baidu|search|index|value|hits|[ _()]")
_TERMINALS = {
    **dict.fromkeys(("", "all", "total", "整体", "总体", "总", "全部", "pc+移动", "pc+mobile"), "total"),
    **dict.fromkeys(("pc", "电脑", "desktop"), "pc"),
    **dict.fromkeys(("mobile", "wise", "移动", "手机"), "mobile"),
}
Wanted = dict[str, list[Pick]]
"""Keywords by name, each as the picks that add up to it."""
_AMOUNT = re.compile(r"\D{0,6}\d[\d., ]*\D{0,8}")
_RANGE = re.compile(r"([A-Za-z]{1,3}):([A-Za-z]{1,3})")


def _terminal(text: Cell) -> str:
    return _TERMINALS.get(_FILLER.sub("", folded(text)), "") if text != "" else ""


def keyword_name(keyword: str, terminal: str) -> str:
    return keyword if terminal == "total" else f"{keyword}@{terminal}"


@dataclass(frozen=True)
class Keywords:
    table: Table
    picks: dict[str, dict[str, Pick]]
    """By keyword, then by terminal."""
    is_export: bool
    """Whether the layout is one that only search indexes have."""

    def by_name(self) -> dict[str, Pick]:
        return {keyword_name(k, t): pick for k, picks in self.picks.items() for t, pick in picks.items()}


def keywords_in(table: Table, file_name: str | None, by_labels: bool = True) -> Keywords:
    """`file_name` names a keyword that the table does not. `by_labels` lets any column of labels name them."""
    labels = table.holding("labels")
    device = next((n for n in labels if all(map(_terminal, pd.unique(table.columns[n].cells)))), None)
    key = next((name for name in table.columns if _KEYWORD.fullmatch(folded(name))), None)
    measures = [name for name in table.measures if name != key]
    unnamed = [name for name in measures if _terminal(name)]
    anonymous = bool(unnamed) and (key is not None or unnamed == measures)
    is_export = anonymous and bool(key or device or {"pc", "mobile"} & set(map(_terminal, unnamed)))
    if key is None and by_labels:
        key = _key(table, [name for name in labels if name != device], device, anonymous)
    table = without_totals(table, (key, device))

    devices = None if device is None else map_distinct(table.columns[device].cells, _terminal, object)
    if key is not None and (blank := table.columns[key].texts == "").any():
        raise InputError(
            _("{place} is empty. Name the keyword in every row.", place=table.place(int(blank.argmax()), key))
        )
    keyed = {"": table.records} if key is None else groups(table.columns[key].texts, table.records)
    if anonymous and (key or file_name):
        headings = {name: ("", _terminal(name)) for name in unnamed}
    else:
        headings = {measures[0]: ("", "total")} if key and len(measures) == 1 else _split_headings(measures)

    picks: dict[str, dict[str, Pick]] = {}
    for label, records in keyed.items():
        for device_name, rows in ({"": records} if devices is None else groups(devices, records)).items():
            for column, (heading, terminal) in headings.items():
                keyword = f"{label} {heading}".strip() or str(file_name)
                if (device_name or terminal) in picks.get(keyword, {}):
                    keyword = f"{keyword} {column}"
                picks.setdefault(keyword, {})[device_name or terminal] = Pick(column, rows)
    return Keywords(table, picks, is_export)


def _key(table: Table, labels: list[str], device: str | None, anonymous: bool) -> str | None:
    """The column of labels that names the keywords, where its heading does not say so."""
    plain = [name for name in labels if not _REGION.fullmatch(folded(name))]
    rows = {"date": table.dates} | ({"device": table.columns[device].cells} if device else {})
    if not pd.DataFrame(rows).duplicated().any():
        constant = [name for name in plain if len(pd.unique(table.columns[name].cells)) == 1]
        return constant[0] if constant and anonymous else None
    if table.options.aggregate:
        return plain[0] if plain and anonymous else None
    for name in plain if plain and anonymous else labels:
        if not pd.DataFrame(rows | {"key": table.columns[name].cells}).duplicated().any():
            return name
    return next((name for name in plain if len(pd.unique(table.columns[name].cells)) > 1), None)


def _split_headings(names: list[str]) -> dict[str, tuple[str, str]]:
    """杭州@pc is a terminal, and so are 杭州_pc and 杭州(移动) when both are there."""
    split = {}
    for name in names:
        found = re.fullmatch(r"(.+?)[@_\-(（ ]+([^@_\-(（ )）]+)[)）]?", name)
        if found and _terminal(found[2]):
            split[name] = (found[1], _terminal(found[2]))
    both = set(split.values())
    paired = {keyword for keyword, _device in both if {(keyword, "pc"), (keyword, "mobile")} <= both}
    kept = {n: parts for n, parts in split.items() if parts[0] in paired or re.search("@(pc|mobile)$", n)}
    return {name: kept.get(name, (name, "total")) for name in names}


def is_range(columns: str | list[str], table: Table) -> bool:
    return isinstance(columns, str) and columns not in table.columns and bool(_RANGE.fullmatch(columns))


def named_columns(entry: SearchSpec, table: Table) -> list[str]:
    """Empty for `all` and for a range."""
    if entry.columns == "all" or is_range(entry.columns, table):
        return []
    return [entry.columns] if isinstance(entry.columns, str) else entry.columns


def chosen_keywords(found: Keywords, entry: SearchSpec, taken: Collection[Pick]) -> Wanted:
    """The keywords that `entry` asks for and this table has."""
    table, by_name = found.table, found.by_name()
    records_taken: dict[str, list[np.ndarray]] = {}
    for pick in taken:
        records_taken.setdefault(pick.column, []).append(pick.records)

    def is_free(pick: Pick) -> bool:
        return not any(pick.records[0] in records for records in records_taken.get(pick.column, ()))

    wanted: Wanted = {}
    if names := named_columns(entry, table):
        for name in names:
            if name in found.picks:
                wanted |= _on_terminals(table, name, found.picks[name], entry)
            elif name in by_name or name in table.columns:
                wanted[name] = [by_name.get(name) or whole(table, name)]
        if clash := [name for name, picks in wanted.items() if not all(map(is_free, picks))]:
            raise InputError(
                _(
                    "search: {names} is the target or a known column, so it is no keyword.",
                    names=listed(clash),
                )
            )
        return wanted
    inside = _in_range(table, entry.columns) if is_range(entry.columns, table) else table.columns
    for keyword, picks in found.picks.items():
        if entry.columns and all(pick.column in inside and is_free(pick) for pick in picks.values()):
            wanted |= _on_terminals(table, keyword, picks, entry)
    return wanted


def mostly_text(table: Table) -> list[str]:
    """Columns that are no series, though a user may take them for one: 5 km, or numbers among errors."""
    names: list[str] = []
    if pd.Index(table.dates).has_duplicates:
        return names  # Its labels, such as 1号线, tell the rows apart.
    for name in table.holding("labels"):
        cells = table.columns[name].cells
        texts = [folded(cell) for cell in cells[sample_positions(len(cells))]]
        if len({text for text in texts if _AMOUNT.fullmatch(text)}) > 2:
            names.append(name)
    return names


def _in_range(table: Table, columns: Iterable[str]) -> set[str]:
    first, last = sorted(map(position_of, str(columns).split(":")))
    end = max((column.position for column in table.columns.values()), default=0)
    if not table.is_plain:
        raise InputError(
            _("columns: the keywords of {where} are in rows, so list them by name.", where=table.where)
        )
    if last > end:
        raise InputError(
            _(
                "columns: {columns} runs past {column}, the last column of {where}.",
                columns=columns,
                column=letter(end),
                where=table.where,
            )
        )
    return {name for name, column in table.columns.items() if first <= column.position <= last}


def _on_terminals(table: Table, keyword: str, picks: dict[str, Pick], entry: SearchSpec) -> Wanted:
    wanted = {}
    for terminal in entry.terminals:
        if terminal in picks:
            wanted[keyword_name(keyword, terminal)] = [picks[terminal]]
        elif terminal == "total" and len(picks) == 2:
            wanted[keyword] = list(picks.values())
        elif entry.terminals == ["total"]:
            wanted |= {keyword_name(keyword, only): [pick] for only, pick in picks.items()}
        else:
            raise InputError(
                _(
                    "terminals: {where} has no {terminal} series for {keyword}, only {names}.",
                    where=table.where,
                    terminal=terminal,
                    keyword=keyword,
                    names=listed(picks),
                )
            )
    return wanted


def keyword_frame(table: Table, wanted: Wanted, lone_dates: bool) -> tuple[pd.DataFrame, Frequency]:
    first = {name: picks[0] for name, picks in wanted.items()}
    second = {f"{name}@mobile ": picks[1] for name, picks in wanted.items() if len(picks) > 1}
    frame, frequency = frame_of(table, first | second, lone_dates)
    for name in second:
        frame[name.removesuffix("@mobile ")] += frame[name]
    return frame[list(first)], frequency
