"""Numbers as people and exports write them."""

import math
import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from forecast_cli.data.read.cells import UNSAVED, Cell, folded

_MISSING = {
    "",
    "-",
    "--",
    "---",
    "–",
    "—",
    "——",
    "/",
    "..",
    "...",
    "n/a",
    "na",
    "n.a.",
    "#n/a",
    "nan",
    "null",
    "none",
    ":",
    ".",
    "*",
    "***",
    "×",
}
_FLAG = re.compile(
    r"(?:(?<=[\d:]) [bcdefprsuz]{1,2}|(?<=\d{3})[pre]| ?\[[a-z][a-z ,\d]{0,9}\]| ?\([a-z]\)|(?<=\d) ?[*†‡※]{1,3}){1,2}$"
)
"""Statistics offices mark figures as provisional, revised or withheld: 12210 p, 12210 [r], : c."""
_CLOSED = re.compile(
    r"(?:[周週].|星期.|[临臨][时時]|全天)?(?:[闭閉休][馆館园園]|[关關][闭閉]|停[运運业業航]|休[業业息]|運休|暂停开放|未开放|휴[관무장궁]|"
    r"closed|geschlossen|fermée?|cerrad[oa]|chius[oa]|fechad[oa]|gesloten)[日일]?(?: ?\(.*\))?"
)
_WORDS = {"<1": 0.5, "true": 1.0, "false": 0.0}
_POWERS = {"": 0, "%": -2, "千": 3, "万": 4, "萬": 4, "亿": 8, "億": 8}
_UNIT = re.compile(r"^([-+]?)[$¥€£] ?|(?<=[\d千万萬亿億]) ?(?:人次|乘次|人|次|元|辆|°c|[$¥€£])$")
_LARGEST = 1e100
_HAS_FRACTIONS = re.compile(
    r"[%一-힣]|000|thousand|mill?i?[oó]|\b(k|m|mn|mil|tsd|rate|ratio|share)\b|tausend|miles|average|mean|index"
)
"""Headings that name a unit, or are in a script whose readers never set off thousands with a point."""


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"\d*|[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+"
    return re.compile(
        rf"'?([-+]?)({whole})(?:[{decimal}](\d*))?(?:e([-+]?\d{{1,3}}))? ?([{''.join(_POWERS)}]?)", re.ASCII
    )


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_PLAIN = re.compile(r"-?\d{1,15}(\.\d+)?", re.ASCII)


def is_missing(cell: Cell) -> bool:
    if not isinstance(cell, str) or cell[-1:].isdigit():
        return False
    return _FLAG.sub("", folded(cell)) in _MISSING


def is_closed(cell: Cell) -> bool:
    """A word in place of a number, which says that nobody came."""
    return isinstance(cell, str) and not cell[:1].isdigit() and bool(_CLOSED.fullmatch(folded(cell)))


def number(cell: Cell, decimal: str = ".") -> float:
    """NaN for a missing value, and infinity for a cell that is not a number."""
    if not isinstance(cell, str):
        return cell if abs(cell) < _LARGEST else math.inf
    if decimal == "." and _PLAIN.fullmatch(cell):
        return float(cell)
    text = folded(cell).replace("−", "-")
    text = text if text[-1:].isdigit() else _FLAG.sub("", text)
    if text in _MISSING:
        return math.nan
    found = _PATTERNS[decimal].fullmatch(_UNIT.sub(r"\1", text))
    if not found or not (found[2] or found[3]):
        return _WORDS.get(text, math.inf)
    sign, whole, fraction, exponent, unit = found.groups("0")
    digits = re.sub(r"\D", "", whole)
    # Scaled in the exponent, so that 1.1万 is exactly 11000.
    value = float(f"{sign}0{digits}.{fraction}e{int(exponent) + _POWERS[unit]}")
    return value if abs(value) < _LARGEST else math.inf


def plain_counts(cells: np.ndarray) -> np.ndarray | None:
    """Most columns have only digits, which numpy reads at once."""
    try:
        digits = "".join(cells)
        counts = cells.astype(float) if digits.isascii() and digits.isdigit() else None
    except (TypeError, ValueError):  # A workbook's numbers, or an empty cell.
        return None
    return counts if counts is not None and counts.max() < 1e15 else None


def is_number(cell: Cell) -> bool:
    return cell == UNSAVED or math.isfinite(number(cell)) or math.isfinite(number(cell, ","))


def decimal_mark(cells: Iterable[Cell]) -> str | None:
    """The mark that most cells prove, as 12,5 and 1,234.5 do and 1,234 does not."""
    votes: Counter[str] = Counter()
    for cell in cells:
        if isinstance(cell, str) and not cell.isdigit():
            marks = [mark for mark in ".," if math.isfinite(number(cell, mark))]
            if len(marks) == 1:
                votes[marks[0]] += 1
    return max(".,", key=votes.__getitem__) if votes else None


def may_be_thousands(heading: str, cells: np.ndarray) -> bool:
    """Whether a workbook's numbers are mostly like 17.086, and none is unlike it."""
    values = np.array([cell for cell in cells if isinstance(cell, float)])
    if len(values) < 3 or _HAS_FRACTIONS.search(folded(heading)) or (values.round(3) != values).any():
        return False
    fractions = values[values % 1 > 0]
    has_three = fractions.round(2) != fractions
    is_usual = has_three.sum() > max(2, 0.6 * len(fractions), 0.2 * len(values))
    return bool(is_usual and fractions.min() > 1 and values.max() < 1000)


def ambiguous_number(cells: Iterable[Cell], separator: str | None) -> Cell | None:
    """In a column that proves no decimal mark: a cell such as 1.234 whose usual reading is in doubt."""
    doubtful = [c for c in cells if isinstance(c, str) and abs(number(c) - number(c, ",")) > 0]
    if separator != ";":  # Which makes room for decimal commas. Elsewhere 1,234 is no fraction.
        doubtful = [cell for cell in doubtful if "." in cell and "e" not in cell.lower()]
        # Fractions seldom all have three digits, or end in 0.
        doubtful *= len(doubtful) > 2 or any(cell.endswith("0") for cell in doubtful)
    return doubtful[0] if doubtful else None
