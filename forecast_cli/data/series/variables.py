"""The variables that a table offers, whether each has a column or its name stands in the rows."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.data.read.cells import Cell, folded, map_distinct, repeats
from forecast_cli.data.read.table import Table
from forecast_cli.data.series.parts import records_by_label

_KEYWORD = re.compile(r"关键[词字]|關鍵[詞字]|搜索词|检索词|key ?words?|word|term|query|kw")
_REGION = re.compile(r".*(省|市|地区|地域|区域|area|region|city|province|geo).*")
_FILLER = re.compile(r"百度|搜索|指数|趋势|数值|[端值量]|baidu|search|index|value|hits|[ _()]")
_WITH_SUFFIX = re.compile(r"(.+?)[@_\-(（ ]+([^@_\-(（ )）]+)[)）]?")
_TERMINALS = {
    **dict.fromkeys(("", "all", "total", "整体", "总体", "总", "全部", "pc+移动", "pc+mobile"), "total"),
    **dict.fromkeys(("pc", "电脑", "desktop"), "pc"),
    **dict.fromkeys(("mobile", "wise", "移动", "手机"), "mobile"),
}


class Cells(NamedTuple):
    """Where in a table one variable is: these records of that column."""

    column: str
    records: np.ndarray


@dataclass(frozen=True)
class Variables:
    """All that a table offers as a target or a keyword."""

    table: Table
    by_terminal: dict[str, dict[str, Cells]]
    """By name, and then by the device that searched: `total`, `pc` or `mobile`."""
    is_export: bool
    """Whether the layout is one that only search indexes have."""

    @cached_property
    def by_name(self) -> dict[str, Cells]:
        """Return each variable under its full name, such as 杭州 or 杭州@pc."""
        return {
            full_name(name, terminal): cells
            for name, terminals in self.by_terminal.items()
            for terminal, cells in terminals.items()
        }


def full_name(keyword: str, terminal: str) -> str:
    """Return the name of a keyword's searches on one kind of device."""
    return keyword if terminal == "total" else f"{keyword}@{terminal}"


def variables_in(table: Table, file_name: str | None, by_labels: bool = True) -> Variables:
    """Return the table's variables. `file_name` names one that the table does not, and labels may name them too."""
    labels = table.labels
    device = next((name for name in labels if all(map(_terminal, pd.unique(table[name].cells)))), None)
    key = next((name for name in table.columns if _KEYWORD.fullmatch(folded(name))), None)
    measures = [name for name in table.measures if name != key]
    unnamed = {name: terminal for name in measures if (terminal := _terminal(name))}
    is_anonymous = bool(unnamed) and (key is not None or list(unnamed) == measures)
    is_export = is_anonymous and bool(key or device or {"pc", "mobile"} & set(unnamed.values()))
    if key is None and by_labels:
        key = _naming_column(table, device, is_anonymous)

    if is_anonymous and (key or file_name):
        headings = {name: ("", terminal) for name, terminal in unnamed.items()}
    else:
        headings = {measures[0]: ("", "total")} if key and len(measures) == 1 else _split_headings(measures)
    keyed = records_by_label(table[key].texts, table.records) if key else {"": table.records}
    if key and "" in keyed:
        raise refusal(
            "blank_label",
            "{place} is empty. Name the keyword in every row.",
            place=table.place(keyed[""][0], key),
        )
    devices = map_distinct(table[device].cells, _terminal, object) if device else None
    found: dict[str, dict[str, Cells]] = {}
    for label, records in keyed.items():
        by_device = {"": records} if devices is None else records_by_label(devices, records)
        for (own_device, rows), (column, (heading, terminal)) in product(by_device.items(), headings.items()):
            name, terminal = f"{label} {heading}".strip() or str(file_name), own_device or terminal
            if terminal in found.get(name, {}):
                name = f"{name} {column}"
            found.setdefault(name, {})[terminal] = Cells(column, rows)
    return Variables(table, found, is_export)


def _terminal(text: Cell) -> str:
    """Return the device that a heading or label such as 移动指数 names, or "" if it says anything else."""
    return _TERMINALS.get(_FILLER.sub("", folded(text)), "") if text != "" else ""


def _naming_column(table: Table, device: str | None, is_anonymous: bool) -> str | None:
    """Return the column of labels that names the variables, where no heading says which it is."""

    def tells_rows_apart(*names: str | None) -> bool:
        """Return whether no two rows of a date have the same cells in these columns."""
        return not repeats(table.keys(filter(None, names)))

    labels = [name for name in table.labels if name != device]
    plain = [name for name in labels if not _REGION.fullmatch(folded(name))]
    constant = [name for name in plain if len(pd.unique(table[name].cells)) == 1]
    if tells_rows_apart(device):
        found = constant if is_anonymous else []
    elif table.options.aggregate:
        found = plain if is_anonymous else []
    else:
        found = [name for name in (is_anonymous and plain) or labels if tells_rows_apart(device, name)]
        found += [name for name in plain if name not in constant]
    return next(iter(found), None)


def _split_headings(names: list[str]) -> dict[str, tuple[str, str]]:
    """Return each heading's keyword and terminal. 杭州@pc has one, as have 杭州_pc and 杭州(移动) if both are there."""
    matches = filter(None, map(_WITH_SUFFIX.fullmatch, names))
    split = {found[0]: (found[1], terminal) for found in matches if (terminal := _terminal(found[2]))}
    pairs, headings = set(split.values()), {name: (name, "total") for name in names}
    for name, (keyword, _device) in split.items():
        if {(keyword, "pc"), (keyword, "mobile")} <= pairs or name.endswith(("@pc", "@mobile")):
            headings[name] = split[name]
    return headings
