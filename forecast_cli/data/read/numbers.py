"""Numbers as people and exports write them."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from forecast_cli.data.arrays import has_fraction
from forecast_cli.data.read.cells import UNSAVED, Cell, folded

_MISSING = re.compile(r"-{0,3}|–|—{1,2}|/|\.{1,3}|n/?a|n\.a\.|#n/a|nan|null|none|:|\*|\*\*\*|×")
_FLAG = re.compile(
    r"(?:(?<=[\d:]) [bcdefprsuz]{1,2}|(?<=\d{3})[pre]| ?\[[a-z][a-z ,\d]{0,9}\]| ?\([a-z]\)|(?<=\d) ?[*†‡※]{1,3}){1,2}$"
)
"""Statistics offices mark figures as provisional, revised or withheld: 12210 p, 12210 [r], : c."""
_CLOSED = re.compile(
    r"(?:[周週].|星期.|[临臨][时時]|全天)?(?:[闭閉休][馆館园園]|[关關][闭閉]|停[运運业業航]|休[业業息]|運休|暂停开放|未开放|휴[관무장궁]|"
    r"closed|geschlossen|fermée?|cerrad[oa]|chius[oa]|fechad[oa]|gesloten)[日일]?(?: ?\(.*\))?"
)
_WORDS = {"<1": 0.5, "true": 1.0, "false": 0.0}
_POWERS = {"": 0, "%": -2, "千": 3, "万": 4, "萬": 4, "亿": 8, "億": 8}
_UNIT = re.compile(
    r"^([-+]?)[$¥€£] ?|(?<=[\d千万萬亿億]) ?(?:人次|乘次|人|次|元|辆|°[cf]?|mm|毫米|hpa|km/h|m/s|mph|[$¥€£])$"
)
_LARGEST = 1e100
_HAS_FRACTIONS = re.compile(
    r"[%一-힣]|000|thousand|mill?i?[oó]|\b(k|m|mn|mil|tsd|rate|ratio|share)\b|tausend|miles|average|mean|index"
)
"""Headings that name a unit, or are in a script whose readers never set off thousands with a point."""
_SPELLINGS = {
    decimal: re.compile(
        rf"'?([-+]?)(\d*|[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+)(?:[{decimal}](\d*))?"
        r"(?:e([-+]?\d{1,3}))? ?([%千万萬亿億]?)",
        re.ASCII,
    )
    for decimal, thousands in (".,", ",.")
}
"""By decimal mark. The groups are the sign, the whole part, the fraction, the exponent and the multiplier."""
_PLAIN = re.compile(r"-?\d{1,15}(\.\d+)?", re.ASCII)


def is_missing(cell: Cell) -> bool:
    """Return whether the cell is empty, or holds a mark for a missing value such as N/A."""
    if not isinstance(cell, str) or cell[-1:].isdigit():
        return False
    return bool(_MISSING.fullmatch(_FLAG.sub("", folded(cell))))


def is_closed(cell: Cell) -> bool:
    """Return whether the cell holds a word such as "closed" in place of a count."""
    return isinstance(cell, str) and not cell[:1].isdigit() and bool(_CLOSED.fullmatch(folded(cell)))


def number(cell: Cell, decimal: str = ".") -> float:
    """Return the number in a cell: NaN if it is missing, and infinity if the cell is no number."""
    if not isinstance(cell, str):
        return cell if abs(cell) < _LARGEST else math.inf
    if decimal == "." and _PLAIN.fullmatch(cell):
        return float(cell)
    if cell[4:8:3] == "--" and cell[0].isdigit():  # An ISO date needs none of what follows.
        return math.inf
    if is_missing(cell):
        return math.nan
    text = folded(cell).replace("−", "-")
    text = text if text[-1:].isdigit() else _FLAG.sub("", text)
    found = _SPELLINGS[decimal].fullmatch(_UNIT.sub(r"\1", text))
    if not found or not (found[2] or found[3]):
        return _WORDS.get(text, math.inf)
    sign, whole, fraction, exponent, unit = found.groups("0")
    digits = re.sub(r"\D", "", whole)
    # Scaled in the exponent, so that 1.1万 is exactly 11000.
    return number(float(f"{sign}0{digits}.{fraction}e{int(exponent) + _POWERS[unit]}"))


def plain_counts(cells: np.ndarray) -> np.ndarray | None:
    """Return a column's numbers if every cell is only digits or blank, which numpy reads at once; else None."""
    texts = cells.tolist()
    with suppress(TypeError):  # A workbook's numbers are no text.
        if "".join(texts).encode(errors="replace").isdigit():
            counts = np.array(texts if all(texts) else [text or "nan" for text in texts], float)
            return counts if np.nanmax(counts) < _LARGEST else None
    return None


def is_number(cell: Cell) -> bool:
    """Return whether the cell is a number under either decimal mark, or a formula that should give one."""
    if isinstance(cell, str) and (cell.isdecimal() or cell == UNSAVED):
        return True
    return math.isfinite(number(cell)) or math.isfinite(number(cell, ","))


def proven_mark(cells: Iterable[Cell], separator: str | None, fewest_commas: int = 1) -> str | None:
    """Return the decimal mark that a column's cells prove, as 12,5 does and 1,234 does not; else None."""
    marked = [cell for cell in cells if isinstance(cell, str) and not cell.isdigit()]
    for sample in (marked[:50], marked):
        reads = np.isfinite([[number(cell, mark) for cell in sample] for mark in ".,"])
        points, commas = (reads & ~reads[::-1]).sum(axis=1)
        if points and points >= commas:
            return "."
        # One slip such as 12,34 among many like 1,234 must not turn them all into fractions.
        if commas and (separator == ";" or commas >= max(len(sample) / 4, fewest_commas)):
            return ","
    return None


def ambiguous_number(cells: Iterable[Cell], separator: str | None) -> Cell | None:
    """Return a cell such as 1.234 whose value depends on the decimal mark, if its usual reading is in doubt."""
    doubtful = [c for c in cells if isinstance(c, str) and abs(number(c) - number(c, ",")) > 0]
    if separator != ";":  # Which makes room for decimal commas. Elsewhere 1,234 is no fraction.
        doubtful = [cell for cell in doubtful if "." in cell and "e" not in cell.lower()]
        # Fractions seldom all have three digits, or end in 0.
        doubtful *= len(doubtful) > 2 or any(cell.endswith("0") for cell in doubtful)
    return doubtful[0] if doubtful else None


def may_be_thousands(heading: str, values: np.ndarray) -> bool:
    """Return whether a workbook's counts look like 17.086, as they do where Excel took 17086 for a fraction."""
    values = values[np.isfinite(values)]
    if _HAS_FRACTIONS.search(folded(heading)) or (values.round(3) != values).any():
        return False
    fractions = values[has_fraction(values)]
    with_three_digits = np.sum(fractions.round(2) != fractions)
    is_usual = with_three_digits > max(2, 0.6 * len(fractions), 0.2 * len(values))
    return bool(is_usual and fractions.min() > 1 and values.max() < 1000)
