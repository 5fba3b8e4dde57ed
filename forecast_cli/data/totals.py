"""Which of several series are sums of the others, and so must not be added to them."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from forecast_cli.core.snapshot import Array

_NAMED = re.compile(r"[合总總小] *[计計]|汇总|全部|(grand |sub)?total|all")
_WORDED = re.compile(r"[合总總小] *[计計]|[总總][数數量]|汇总|^全[国省市区县州部网线]$|total")
_HINTED = re.compile(r"^全|\b(all|overall|sum|system|network)\b")
_EVIDENCE = 8
"""A series is judged on its first values only, so that later rows never change what earlier ones add up to."""


def _folded(name: object) -> str:
    return unicodedata.normalize("NFKC", str(name)).lower().strip()


def is_named_total(name: object) -> bool:
    return bool(_NAMED.fullmatch(_folded(name)))


def sums_among(values: Array, names: Sequence[str]) -> np.ndarray:
    """Marks each column that is the sum of all the rest or, as a subtotal is, of those next to it."""
    values = np.nan_to_num(values)
    rows = [np.flatnonzero(column > 0)[:_EVIDENCE] for column in values.T]
    sizes = [values[own, at].mean() if len(own) else 0.0 for at, own in enumerate(rows)]
    found = np.zeros(len(names), bool)
    for at in np.argsort(sizes, kind="stable"):
        total, others = values[rows[at], at], values[rows[at]] * ~found
        others[:, at] = 0
        name = _folded(names[at])
        is_worded = bool(_WORDED.search(name))
        is_hinted = is_worded or bool(_HINTED.search(name))
        if not len(total) or not (is_hinted or (len(total) > 2 and np.ptp(total) > 0)):
            continue
        # Published figures are rounded, and a total may hold a remainder that has no row.
        slack = 0.002 if (total % 1 == 0).all() else 0.01
        found[at] = _adds_up(others, total, 0.15 if is_worded else slack, is_hinted)
        for side in (others[:, at + 1 :], others[:, :at][:, ::-1]):
            if side.size and not found[at] and (is_hinted or len(set(total)) > 3):
                block = side[:, : np.abs(side.sum(axis=0).cumsum() - total.sum()).argmin() + 1]
                # Series that keep in fixed proportion add up to one another by chance.
                is_telling = is_hinted or np.ptp(block / total[:, None], axis=0).max() > 2 * slack
                found[at] = is_telling and _adds_up(block, total, slack, is_hinted)
    return found


def _adds_up(parts: Array, total: Array, slack: float, is_hinted: bool) -> bool:
    sums = parts.sum(axis=1)
    matches = np.abs(sums - total) <= slack * total
    # Else arrivals would be the total of the departures.
    has_several = is_hinted or (sums - parts.max(axis=1) > 2 * slack * total).any()
    return bool(matches.mean() >= 0.75 and has_several)
