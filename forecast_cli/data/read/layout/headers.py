"""The rows that name the columns."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from forecast_cli.data.read.cells import as_text, folded
from forecast_cli.data.read.layout.date_parts import DATE_HEADING
from forecast_cli.data.read.layout.form import Layout
from forecast_cli.data.read.layout.lines import Sheet, last_marked
from forecast_cli.data.read.numbers import is_number
from forecast_cli.data.read.spellings import is_date

_METADATA = re.compile(r"units?|单位|單位|frequency|频率|来源|source")


def header_rows(sheet: Sheet, layout: Layout, above: range, used: np.ndarray) -> list[int]:
    """The best of the rows `above`, and the neighbours that it needs to tell the `used` columns apart."""
    dates = [heading.at for heading in layout.dates_across]
    corners = {row: folded(sheet.cells[row, layout.dates_down[-1].at]) for row in above if row not in dates}
    cells = {row: sheet.cells[row, used] for row in corners}

    def told_apart(rows: list[int]) -> int:
        return len({*joined_names(sheet.cells[sorted([*dates, *rows])][:, used])} - {""})

    rows = [row for row, corner in corners.items() if corner in sheet.asked]
    is_enough = 1 < used.sum() == told_apart(rows)
    best = _best(cells, corners)
    if best is None and dates:  # A name stands once over the dates that it spans.
        best = max((row for row, own in cells.items() if np.sum(own != "") > 1), default=None)
    if is_enough or best is None:
        return rows
    # The config may call the target by another line of headings, such as its code.
    if (target := getattr(sheet.options, "target", None)) and target not in cells[best]:
        others = [row for row in cells if target in cells[row] and told_apart([row]) == used.sum()]
        best = next(iter(others), best)
    rows = [*{*rows, best}]
    for step in (1, -1):
        row = best + step
        while (
            row in corners
            and np.sum(cells[row] != "") > (step < 0)
            and told_apart([*rows, row]) > told_apart(rows)
        ):
            # Below the names, a row with a heading of its own holds their units or codes.
            if step > 0 and corners[row] not in ("", corners[best]) and not sheet.is_turned:
                break
            rows, row = [*rows, row], row + step
    return sorted(rows)


def _best(cells: dict[int, np.ndarray], corners: dict[int, str]) -> int | None:
    worded = [row for row, corner in corners.items() if DATE_HEADING.fullmatch(corner)]
    rows = [
        row
        for row, own in cells.items()
        if 2 * np.sum(own != "") >= max(len(own), 1) or (row in worded and (own != "").any())
    ]
    # Wind and statistics offices put units, sources and codes below the names.
    metadata = [row for row in rows if _METADATA.fullmatch(corners[row])]
    if len(metadata) > 1 and not worded and min(rows) < min(metadata):
        rows = [row for row in rows if row < min(metadata)]

    def rank(row: int) -> tuple[int, ...]:
        filled = [cell for cell in cells[row][:200] if cell != ""]
        is_text = not all(is_number(cell) or is_date(cell) for cell in filled)
        named = corners[row] != "" and row not in metadata
        # A heading that is merged down two rows stands in both; the upper one comes first.
        first = corners.get(row - 1) != corners[row]
        return is_text and row in worded, is_text, row not in metadata, named, first, len(set(filled)), row

    return max(rows, key=rank, default=None)


def joined_names(rows: np.ndarray, fill: bool = True) -> list[str]:
    """A name for each column. A group's name stands once, above the first of its columns."""
    texts = [[re.sub(r"\s*[\r\n]\s*", " ", as_text(cell)) for cell in row] for row in rows]
    for row in texts[:-1] if fill else ():
        groups = last_marked(np.array(row, object) != "")
        row[:] = [row[group] if texts[-1][at] else row[at] for at, group in enumerate(groups)]
    return [" ".join(dict.fromkeys(row[at] for row in texts if row[at])) for at in range(rows.shape[1])]


def distinct_names(names: list[str], order: Iterable[int]) -> list[str]:
    """Of equal names, the first in `order` stays, and the next becomes `name (2)`."""
    names, taken, seen = list(names), set(names), Counter[str]()
    for at in order:
        name = names[at]
        seen[name] += 1
        if seen[name] > 1:
            while f"{name} ({seen[name]})" in taken:
                seen[name] += 1
            names[at] = f"{name} ({seen[name]})"
    return names
