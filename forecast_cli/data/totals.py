"""Which of several series are sums of the others, and so must not be added to them."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from forecast_cli.core.snapshot import Array

_NAMED = re.compile(r"[合总總小] *[计計]|汇总|全部|平均值?|(grand |sub)?total|all|average")
_WORDED = re.compile(
    r"[合总總小] *[计計]|[总總][数數量]|汇总|^全[国省市区县州部网线]$|total(s|es?)?(?![a-z])"
)
_HINTED = re.compile(r"^全|total|\b(all|overall|sum|system|network)\b")
_EVIDENCE = 8
"""A series is judged on so many of its first values, so that later rows do not change what earlier ones add up to."""
_REMAINDER = 0.15
"""The share of a total that may have no row of its own, if its name says that it is a total."""


def _folded(name: object) -> str:
    return unicodedata.normalize("NFKC", str(name)).lower().strip()


def is_named_total(name: object) -> bool:
    return bool(_NAMED.fullmatch(_folded(name)))


def is_worded_total(name: object) -> bool:
    """Whether it reads like `Line 1 total`. `Total Fitness gate` does too, so the values must settle it."""
    return is_named_total(name) or bool(_WORDED.search(_folded(name)))


def sums_among(values: Array, names: Sequence[str]) -> np.ndarray:
    """Marks each column that is the sum of all the others, or of some of them."""
    values = np.nan_to_num(values)
    # A total may count a part whose own first rows are missing, so the first full rows are evidence too.
    fullest = np.argsort(-(values > 0).sum(axis=1), kind="stable")[: 2 * len(names) + _EVIDENCE]
    full = values[fullest]
    firsts = [np.flatnonzero(column > 0)[:_EVIDENCE] for column in values.T]
    sizes = [values[own, at].mean() if len(own) else 0.0 for at, own in enumerate(firsts)]
    is_mixture, sums = _are_mixtures(full), full.sum(axis=0)
    found = np.zeros(len(names), bool)
    for at in np.argsort(sizes, kind="stable"):
        name, own = _folded(names[at]), np.flatnonzero(full[:, at] > 0)
        is_part = ~found & (np.arange(len(names)) != at)
        found[at] = _is_sum(values[firsts[at]], at, is_part, name) or (
            len(own) >= _EVIDENCE and _is_sum(full[own[:_EVIDENCE]], at, is_part, name, may_lack=False)
        )
        if is_mixture[at] and not found[at]:
            is_part &= ~is_mixture & (sums < sums[at])
            is_part[is_part] = np.linalg.lstsq(full[:, is_part], full[:, at])[0].round() == 1
            found[at] = _is_sum(full[own[: 3 * _EVIDENCE]], at, is_part, "")
    if found.any():  # Among subtotals, that of a group of one is a copy of its part.
        is_copy = pd.DataFrame(full.T).duplicated().to_numpy() & ((full > 0).sum(axis=0) >= _EVIDENCE)
        found |= is_copy & (np.ptp(full, axis=0) > _EVIDENCE)
    return found


def _are_mixtures(values: Array) -> np.ndarray:
    """Marks the columns that the smaller ones give by some weights, where there are rows enough to tell."""
    order = np.argsort(values.sum(axis=0), kind="stable")[: max(len(values) - _EVIDENCE // 2, 0)]
    marked = np.zeros(values.shape[1], bool)
    if len(order):
        unexplained = np.abs(np.diag(np.linalg.qr(values[:, order], mode="r")))
        marked[order] = unexplained < _slack(values) * np.linalg.norm(values[:, order], axis=0)
    return marked


def _slack(values: Array) -> float:
    """Published figures are rounded."""
    return 0.002 if (values % 1 == 0).all() else 0.01


def _is_sum(rows: Array, at: int, is_part: np.ndarray, name: str, may_lack: bool = True) -> bool:
    """Whether column `at` is the sum of the parts, or of a block of them next to it."""
    total, others = rows[:, at], rows * is_part
    is_worded = bool(_WORDED.search(name))
    is_hinted, slack = is_worded or bool(_HINTED.search(name)), _slack(total)
    if not len(total) or not (is_hinted or (len(total) > 2 and np.ptp(total) > 0)):
        return False
    if is_worded and may_lack and _has_remainder(others.sum(axis=1) / total, slack):
        return True
    if _adds_up(others, total, slack, is_hinted):
        return True
    return (is_hinted or len(set(total)) > 3) and any(
        # Series that keep in fixed proportion add up to one another by chance.
        (is_hinted or np.ptp(block / total[:, None], axis=0).max() > 2 * slack)
        and _adds_up(block, total, slack, is_hinted)
        for block in _blocks_beside(others, at, total.sum())
    )


def _blocks_beside(others: Array, at: int, size: float) -> Iterator[Array]:
    for side in (others[:, at + 1 :], others[:, :at][:, ::-1]):
        if side.size:
            yield side[:, : np.abs(side.sum(axis=0).cumsum() - size).argmin() + 1]


def _has_remainder(shares: Array, slack: float) -> bool:
    """Its parts make up most of a total. They pass it only by counting some people twice, which is steady."""
    is_near = np.abs(shares - 1) <= _REMAINDER
    return bool((is_near & (shares <= 1 + slack)).mean() >= 0.75 or (is_near.all() and shares.std() < 0.02))


def _adds_up(parts: Array, total: Array, slack: float, is_hinted: bool) -> bool:
    sums = parts.sum(axis=1)
    matches = np.abs(sums - total) <= slack * total
    # Else arrivals would be the total of the departures.
    has_several = is_hinted or (sums - parts.max(axis=1) > 2 * slack * total).any()
    return bool(matches.mean() >= 0.75 and has_several)
