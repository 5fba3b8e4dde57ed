"""Which of several series are sums of the others, and so must not be added to them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from forecast_cli.core.notices import notice
from forecast_cli.core.snapshot import Array
from forecast_cli.core.text import listed

_NAMED = re.compile(r"[合总總小] *[计計]|汇总|全部|平均值?|(grand |sub)?total|all|average")
_WORDED = re.compile(
    r"[合总總小] *[计計]|[总總][数數量]|汇总|^全[国省市区县州部网线]$|total(s|es?)?(?![a-z])"
)
_HINTED = re.compile(r"^全|total|\b(all|overall|sum|system|network)\b")
_OF_WHICH = re.compile(
    r"(?:^|[ (/])(?:其中|うち|内数|內含|(?:그 ?중|(?:of wh(?:ich|om)|o/w|thereof|davon|darunter|dont|di cui|"
    r"de l[oa]s cuales|d[oa]s quais|waarvan|varav|heraf|hvorav|w tym|в том числе|из них)\b))"
)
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


def depths_of(names: Sequence[str], indents: Mapping[str, int]) -> np.ndarray:
    """A row that is only some of an earlier one, as `of which` or an indent says, is deeper than that."""
    depths = np.array([indents.get(name.split(" / ")[-1], 0) for name in names])
    if len({depth + len(name) for depth, name in zip(depths, names, strict=True)}) == 1 and len(names) > 2:
        depths[:] = 0  # They are only aligned on the right.
    return depths + [bool(_OF_WHICH.search(_folded(name))) for name in names]


def within_note(names: Iterable[str]) -> str:
    return notice(
        "sub_rows_left_out",
        "Not added, since another row already counts them, as an indent or `of which` says: {names}.",
        names=listed(names),
    )


def counted_twice(
    values: Array, names: Sequence[str], is_named: np.ndarray, depths: np.ndarray
) -> np.ndarray:
    """Marks the totals, and the rows that an earlier one includes. `is_named` marks what is called a total."""
    values = np.nan_to_num(values)
    is_sum, is_within = _sums_among(values, names), np.zeros(len(names), bool)
    is_whole = is_within.copy()
    for at in np.flatnonzero(depths > depths.min()).tolist():
        rows = values[np.flatnonzero(values[:, at] > 0)[:_EVIDENCE]]
        holds = (depths < depths[at]) & (np.sum(rows >= rows[:, [at]], axis=0) >= 0.75 * len(rows))
        # In a sorted file, an `of which` row may stand anywhere.
        is_anywhere = _OF_WHICH.search(_folded(names[at])) and not holds[:at].any()
        wholes = np.flatnonzero(holds if is_anywhere else holds[:at])
        for whole in wholes[-1:]:
            is_within[at] = is_within[whole] or not is_sum[whole]
            is_whole[whole] |= is_within[at]
    if not is_within.any():
        return is_sum | is_named
    is_sum = _sums_among(values * ~is_within, names)
    if is_named[0] and is_whole[0] and not is_sum[0]:  # Only the first of its rows may say `of which`.
        return np.arange(len(names)) > 0
    return is_within | is_sum | (is_named & ~is_whole)


def _sums_among(values: Array, names: Sequence[str]) -> np.ndarray:
    """Marks each column that is the sum of all the others, or of some of them."""
    # A total may count a part whose own first rows are missing, so the first full rows are evidence too.
    fullest = np.argsort(-(values > 0).sum(axis=1), kind="stable")[: 2 * len(names) + _EVIDENCE]
    full = values[fullest]
    firsts = [np.flatnonzero(column > 0)[:_EVIDENCE] for column in values.T]
    sizes = [values[own, at].mean() if len(own) else 0.0 for at, own in enumerate(firsts)]
    is_mixture, sums = _are_mixtures(full), full.sum(axis=0)
    found = _level_of_subtotals(full)
    is_wide = len(full) - _EVIDENCE // 2 < len(names) <= 8 * min(len(full), 60) and len(full) >= _EVIDENCE
    for at in (at for at in np.argsort(sizes, kind="stable") if not found[at]):
        name, own = _folded(names[at]), np.flatnonzero(full[:, at] > 0)
        is_part = ~found & (np.arange(len(names)) != at)
        found[at] = _is_sum(values[firsts[at]], at, is_part, name) or (
            len(own) >= _EVIDENCE and _is_sum(full[own[:_EVIDENCE]], at, is_part, name, may_lack=False)
        )
        if is_mixture[at] and not found[at]:
            is_part &= ~is_mixture & (sums < sums[at])
            is_part[is_part] = np.linalg.lstsq(full[:, is_part], full[:, at])[0].round() == 1
            found[at] = _is_sum(full[own[: 3 * _EVIDENCE]], at, is_part, "")
        elif is_wide and not found[at] and (is_part := is_part & (sums < sums[at])).any():
            # With more series than rows, any is a mixture of the others; but only a sum has whole weights.
            from scipy.optimize import nnls  # Slow to import, and seldom needed.

            weights = nnls(full[:, is_part], full[:, at], maxiter=50 * len(names))[0]
            is_part[is_part] = weights.round() == 1
            is_exact = np.abs(weights - weights.round()).max() < 1e-3
            found[at] = is_exact and _is_sum(full[own[: 3 * _EVIDENCE]], at, is_part, "")
    if found.any():  # Among subtotals, that of a group of one is a copy of its part.
        is_copy = pd.DataFrame(full.T).duplicated().to_numpy() & ((full > 0).sum(axis=0) >= _EVIDENCE)
        found |= is_copy & (np.ptp(full, axis=0) > _EVIDENCE)
    return found


def _level_of_subtotals(values: Array) -> np.ndarray:
    """Marks the first, the last or the largest few columns, if together they are exactly all the rest."""
    marked, places = np.zeros(values.shape[1], bool), np.arange(values.shape[1])
    rows = values[:_EVIDENCE]
    for order in (places, places[::-1], np.argsort(-rows.sum(axis=0), kind="stable")):
        sums = rows[:, order].cumsum(axis=1)
        is_half = np.isclose(2 * sums, sums[:, -1:], 1e-9).all(axis=0)[1 : len(places) // 3]
        if is_half.any() and len({*sums[:, -1]}) > 3:
            marked[order[: is_half.argmax() + 2]] = True
            break
    return marked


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
