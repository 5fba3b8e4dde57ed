"""Which of the rows above the data names the columns."""

import re
from collections import Counter

import numpy as np

from forecast_cli.data.read.cells import as_text, folded, letter
from forecast_cli.data.read.numbers import is_number
from forecast_cli.data.read.spellings import is_date

DATE_HEADING = re.compile(
    r"(统计|数据|交易)?(日期|时间|時間|月份|年月|季度|月|周|天|日)|指标(名称)?|date(time)?|time(stamp)?|day|week|month|"
    r"quarter|period|ds|dt"
)
_METADATA = re.compile(r"units?|单位|單位|frequency|频率|来源|source")


def header_row(above: np.ndarray, date: int, used: np.ndarray) -> int | None:
    """`used` marks the columns that hold values."""
    names = above[:, used]
    rows = [row for row in range(len(above)) if 2 * np.sum(names[row] != "") >= max(used.sum(), 1)]
    corners = [folded(cell) for cell in above[:, date]]
    worded = [row for row, corner in enumerate(corners) if DATE_HEADING.fullmatch(corner)]
    rows += [row for row in worded if (names[row] != "").any()]
    # Wind and statistics offices put units, sources and codes below the names.
    metadata = [row for row in rows if _METADATA.fullmatch(corners[row])]
    if metadata and not worded and min(rows) < min(metadata) and len(metadata) > 1:
        rows = [row for row in rows if row < min(metadata)]

    def rank(row: int) -> tuple[int, ...]:
        filled = [cell for cell in names[row][:200] if cell != ""]
        is_text = not all(is_number(cell) or is_date(cell) for cell in filled)
        named = corners[row] != "" and row not in metadata
        # A heading that is merged down two rows stands in both; the upper one comes first.
        first = row == 0 or corners[row - 1] != corners[row]
        return is_text and row in worded, is_text, row not in metadata, named, first, len(set(filled)), row

    return max(rows, key=rank, default=None)


def column_names(
    above: np.ndarray, header: int | None, date: int, used: np.ndarray
) -> tuple[list[str], set[int]]:
    """A distinct name for each column, and the rows that gave them."""
    if header is None:
        return [f"column {letter(at)}" for at in range(len(used))], set()
    names, rows = _texts(above[header]), {header}
    below = header + 1
    if below < len(above) and above[below, date] in ("", above[header, date]):
        parts = _texts(above[below])
        if any(used[at] and parts[at] and not names[at] for at in range(date + 1, len(used))):
            names, rows = _joined(names, parts), {header, below}
    if header and len(rows) == 1 and _repeats(names, used):
        groups = _texts(above[header - 1])
        if sum(bool(group) for group, use in zip(groups, used, strict=True) if use) > 1:
            joined = _joined(groups, names)
            names, rows = (
                [joined[at] if used[at] else name for at, name in enumerate(names)],
                {header - 1, header},
            )

    names = [name or f"column {letter(at)}" for at, name in enumerate(names)]
    taken, seen = set(names), Counter[str]()
    # Of equal headings, one with values under it keeps the plain name.
    for at in sorted(range(len(names)), key=lambda at: (at != date, not used[at])):
        name = names[at]
        seen[name] += 1
        if seen[name] > 1:
            while f"{name} ({seen[name]})" in taken:
                seen[name] += 1
            names[at] = f"{name} ({seen[name]})"
    return names, rows


def _texts(row: np.ndarray) -> list[str]:
    return [re.sub(r"\s*[\r\n]\s*", " ", as_text(cell)) for cell in row]


def _repeats(names: list[str], used: np.ndarray) -> bool:
    return len({name for name, use in zip(names, used, strict=True) if use}) < used.sum()


def _joined(groups: list[str], parts: list[str]) -> list[str]:
    """A group's name stands once, above the first of its columns."""
    names, group = [], ""
    for upper, lower in zip(groups, parts, strict=True):
        group = upper or (group if lower else "")
        names.append(" ".join(dict.fromkeys(filter(None, (group, lower)))))
    return names
