"""Which labels are sums of other labels, date by date, and so must not be added to them.

Arithmetic decides, by one test: `_is_proven`. Three searches only propose sums to it. What is left out on a
date rests on the rows up to that date, or on the first `WARM_UP` dates. Where that is not enough, the user is asked.
"""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.core.snapshot import Array
from forecast_cli.core.stretches import stretch_lengths
from forecast_cli.core.text import in_yaml, listed
from forecast_cli.data.findings import Finding, note
from forecast_cli.data.read.cells import folded

JOINER = " / "
"""Stands between the labels of a name that has several, such as a line and a station."""
WARM_UP = 28
"""A file's first dates are judged together. A label that opens later is tested on as many."""

_NAMED = re.compile(r"[合总總小] *[计計]|汇总|全部|平均值?|(grand |sub)?total|all|average")
_WORDED = re.compile(
    r"[合总總小] *[计計]|[总總][数數量]|汇总|^全[国省市区县州部网线]$|total(s|es?)?(?![a-z])"
)
_OF_WHICH = re.compile(
    r"(?:^|[ (/])(?:其中|うち|内数|內含|(?:그 ?중|(?:of wh(?:ich|om)|o/w|thereof|davon|darunter|dont|di cui|"
    r"de l[oa]s cuales|d[oa]s quais|waarvan|varav|heraf|hvorav|w tym|в том числе|из них)\b))"
)
_ROUGHLY = 0.03
"""A sum that misses by more than this share is not looked at."""
_MOST_AT_ONCE = 480
"""A search through more labels than this at once takes too long."""


def is_named_total(name: str) -> bool:
    """Return whether one of a name's labels is nothing but a word for a total, such as 合计."""
    return any(map(_NAMED.fullmatch, folded(name).split(JOINER)))


def is_worded_total(name: str) -> bool:
    """Return whether a name has a word for a total in it, as both `Line 1 total` and `Total Wine` do."""
    return is_named_total(name) or bool(_WORDED.search(folded(name)))


def depths_of(names: Sequence[str], indents: Mapping[str, int]) -> np.ndarray:
    """Return how deeply each label is nested under others, as its indent or an `of which` says."""
    depths = np.array([indents.get(name.split(JOINER)[-1], 0) for name in names])
    right_edges = {depth + len(name) for depth, name in zip(depths, names, strict=True)}
    if len(right_edges) == 1 and len(names) > 2:
        depths[:] = 0  # They are only aligned on the right.
    return depths + [bool(_OF_WHICH.search(folded(name))) for name in names]


def counted_twice(
    values: Array,
    names: Sequence[str],
    declared: Sequence[str] | None = None,
    depths: np.ndarray | None = None,
    asks: bool = True,
    patience: int = WARM_UP,
) -> np.ndarray:
    """Return a (date, label) mask of the values that other labels already count: subtotals and `of which` rows.

    `values` has the dates in order, and NaN where a label has none. `declared` is the config's `subtotals`.
    If it `asks`, it raises an error where a name or a late proof leaves a doubt, or where a subtotal has
    outlived a part for more than `patience` dates.
    """
    is_dated = (values > 0).any(axis=1)
    is_out = np.zeros(values.shape, bool)
    if len(names) < 2 or declared == [] or not is_dated.any():
        return is_out
    search = _Search(np.nan_to_num(values[is_dated], posinf=0).clip(min=0), names, declared)
    search.find_subtotals()
    if depths is not None:
        search.drop_nested_rows(depths)
    if declared:
        search.drop_declared()
    elif asks:
        search.ask_if_in_doubt(patience)
    is_out[is_dated] = search.sizes > search.counted
    # A subtotal's zeros go with its other values.
    return is_out | ((values <= 0) & np.logical_or.accumulate(is_out))


def subtotal_notes(
    names: Sequence[str], is_out: np.ndarray, left_out: pd.DataFrame | None = None
) -> list[Finding]:
    """Return the note that names the labels which `counted_twice` marked, if there are any."""
    if not is_out.any():
        return []
    return [
        note(
            "sums_left_out",
            "Not added, since they are within or are the sums of other series: {names}. If they are parts like the "
            "rest, set `subtotals: none`.",
            left_out,
            names=listed(np.array(names, object)[is_out.any(axis=0)]),
        )
    ]


class _Search:
    """The values of each label, from which those that others count are struck out one sum at a time."""

    def __init__(self, sizes: Array, names: Sequence[str], declared: Sequence[str] | None) -> None:
        """Start with every value counted."""
        self.sizes, self.counted = sizes, sizes.copy()
        self.names = np.array(names, object)
        self.opening = (sizes > 0).argmax(axis=0)
        if declared:
            self.is_worded = np.array([bool({name, *name.split(JOINER)} & {*declared}) for name in names])
        else:
            self.is_worded = np.array([is_worded_total(name) for name in names])
        self.is_declared = bool(declared)
        self.is_total, self.is_summand, self.is_late = np.zeros((3, len(names)), bool)
        self.sums: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
        """The totals and the parts of each sum that was struck out, and its dates."""

    def find_subtotals(self) -> None:
        """Strike out every subtotal. Each that goes may lay bare another, so search until none is left."""
        before = self.counted.size + 1
        while np.count_nonzero(self.counted) < before:
            before = int(np.count_nonzero(self.counted))
            for label in range(len(self.names)):
                self._try_neighbours(label)
            for opening in np.unique(self.opening):
                self._try_largest(opening)
            if before == np.count_nonzero(self.counted):
                self._try_least_squares()

    def _try_neighbours(self, label: int) -> None:
        """Test the likeliest sum of adjacent labels that this one completes, and any label that it copies."""
        rows = np.flatnonzero(self.counted[:, label])[:WARM_UP]
        if not len(rows):
            return
        is_near = (np.abs(np.arange(len(self.names)) - label) < _MOST_AT_ONCE) | (self.opening < rows[0])
        window = self.counted[rows] * is_near
        sizes = window.sum(axis=0)
        self._test(*_closest_run(sizes, label), rows)
        # The first date alone finds a sum that has only just begun, or that a later slip spoils.
        self._test(*_closest_run(window[0], label), rows)
        # Those who came in may be given again as those who went out. Among subtotals, a copy is a group of one.
        copies = np.flatnonzero(sizes == sizes[label])
        is_group_of_one = self.is_total.any() and label == copies[-1] and not self.is_summand[copies].all()
        if self.is_worded[label] or is_group_of_one:
            self._test(np.array([label]), copies[copies != label][:1], rows)

    def _try_largest(self, opening: int) -> None:
        """Test whether the largest label, or the largest few, are all the others added up."""
        rows = np.arange(opening, len(self.counted))[:WARM_UP]
        sizes = self.counted[rows].sum(axis=0)
        order = np.argsort(-sizes)[: np.count_nonzero(sizes)]
        count = np.abs(2 * sizes[order].cumsum() - sizes.sum()).argmin() + 1
        if 3 * count <= len(order):
            self._test(order[:count], order[count:], rows)

    def _try_least_squares(self) -> None:
        """Test the sums that a non-negative fit finds, on the first dates and on the fullest early and late ones."""
        every, length = np.arange(len(self.counted)), max(len(self.names) + 8, WARM_UP)
        emptiness = (self.counted == 0).sum(axis=1)
        spans = every[:length], every[: 2 * length], every[-2 * length :]
        fullest = [sorted(span[np.argsort(emptiness[span], kind="stable")[:length]]) for span in spans]
        for rows in map(np.array, dict.fromkeys(map(tuple, fullest))):
            for label in _linearly_dependent(self.counted[rows]):
                from scipy.optimize import nnls  # Slow to import, and seldom needed.

                window = self.counted[rows]
                sizes = window.sum(axis=0)
                smaller = np.flatnonzero((sizes < sizes[label]) & (sizes > 0))
                if len(smaller) > 1:
                    weights = nnls(window[:, smaller], window[:, label], maxiter=50 * len(sizes))[0]
                    self._test(np.array([label]), smaller[weights.round() == 1], rows, needs_many_dates=True)

    def _test(
        self,
        totals: np.ndarray,
        parts: np.ndarray,
        rows: np.ndarray,
        needs_many_dates: bool = False,
    ) -> None:
        """Strike out `totals` on the dates where `parts` have values, if they add up on these `rows`."""
        is_worded = self.is_worded[totals].all()
        if not len(parts) or (self.is_declared and not is_worded):
            return
        total = self.counted[np.ix_(rows, totals)].sum(axis=1)
        rows, total = rows[total > 0], total[total > 0]
        if not len(rows):
            return
        summands = self.counted[np.ix_(rows, parts)]
        opening = self.opening[[*totals, *parts]].max()
        newcomers, labels = np.sum(self.opening == opening), np.sum(self.opening <= opening)
        are_new = (self.opening[parts] == opening).all()
        rivals = labels * newcomers * (newcomers if are_new else labels) / 2
        is_proven = _is_proven(total, summands, rivals, is_worded)
        is_plain_at_once = _is_proven(total[:1], summands[:1], rivals, is_worded)
        # Sub-counters that agree with their gate only roughly, or only at first, are worth a question.
        is_close = np.allclose(summands.sum(axis=1), total, _ROUGHLY if len(rows) >= 7 else 1e-9)
        is_split = are_new and len(parts) == newcomers > 1 and opening >= WARM_UP
        if not (is_proven or (is_split and (is_close or is_plain_at_once))):
            return
        overlap = np.flatnonzero(self.counted[:, parts].any(axis=1) & self.counted[:, totals].any(axis=1))
        was_known = is_proven and is_plain_at_once and overlap[0] >= opening and not needs_many_dates
        if opening >= WARM_UP and not (was_known or self.is_declared):
            self.is_late[totals], overlap = True, overlap[overlap >= opening]
        self.counted[np.ix_(overlap, totals)] = 0
        self.is_total[totals] = self.is_summand[parts] = True
        self.sums.append((totals, parts, overlap))

    def drop_nested_rows(self, depths: np.ndarray) -> None:
        """Strike out each nested label that is in no sum, on the dates where an outer one is as large."""
        for label in np.flatnonzero((depths > depths.min()) & ~self.is_summand):
            largest_outer = self.counted[:, depths < depths[label]].max(axis=1)
            self.counted[largest_outer >= self.counted[:, label], label] = 0

    def drop_declared(self) -> None:
        """Strike out the user's subtotals that do not add up, on the dates where another label has a value."""
        has_parts = self.counted[:, ~self.is_worded].any(axis=1)
        self.counted[np.ix_(has_parts, self.is_worded & ~self.is_total)] = 0

    def ask_if_in_doubt(self, patience: int) -> None:
        """Raise an error for a sum that was proven too late, or for a label that only its name calls a total."""
        if self.is_late.any():
            raise refusal(
                "late_subtotal",
                "{name} seems to be the sum of other labels, but its first dates do not show that. If it is a "
                "subtotal, set `subtotals: {with_it}`; if it is a part like the others, "
                "`subtotals: {without}`.",
                **self._choices(self.is_late),
            )
        for totals, parts, rows in self.sums:
            self._ask_if_outlived(totals, parts, rows, patience)
        is_suspect = self.is_worded & ~self.is_total
        is_suspect[is_suspect] = list(map(self._could_be_total, np.flatnonzero(is_suspect).tolist()))
        if is_suspect.any():
            raise refusal(
                "maybe_total",
                "{name} is called a total, but is not the sum of the other labels. If it includes them, set "
                "`subtotals: {with_it}` to add up the others, or pick it alone. If it is a part like them, set "
                "`subtotals: {without}`.",
                **self._choices(is_suspect),
            )

    def _ask_if_outlived(
        self, totals: np.ndarray, parts: np.ndarray, rows: np.ndarray, patience: int
    ) -> None:
        """Raise an error if a subtotal long goes on counting a part that has stopped and has no successor."""
        sizes, is_newer = self.sizes[rows], self.opening > self.opening[parts].max()
        counted = sizes[:, [*parts, *np.flatnonzero(is_newer)]].sum(axis=1)
        is_short = counted < (1 - _ROUGHLY) * sizes[:, totals].sum(axis=1)
        is_short &= (np.logical_or.accumulate(sizes > 0) & (sizes == 0))[:, parts].any(axis=1)
        if (stretch_lengths(is_short) > patience).any():
            raise refusal(
                "subtotal_outlives_part",
                "{name} is the sum of other labels, but one of those stops while it goes on. To count it in their "
                "place, set `subtotals: {parts}`; to count only what they have, `subtotals: {with_it}`.",
                name=self.names[totals[0]],
                parts=in_yaml(
                    [*np.setdiff1d(self.names[self.is_total], self.names[totals]), *self.names[parts]]
                ),
                with_it=in_yaml(list(self.names[self.is_total])),
            )

    def _could_be_total(self, label: int) -> bool:
        """Return whether a label is plainly called a total among others, or is about as large as they all are."""
        rows = np.flatnonzero(self.counted[:, label])
        if not len(rows):
            return False
        has_others = self.counted[rows[0] : rows[-1] + 1, ~self.is_worded].any(axis=0)
        if is_named_total(self.names[label]):
            return bool(has_others.any())
        shares = self.counted[rows, label] / self.counted[rows].sum(axis=1)
        return bool(has_others.sum() > 1 and np.median(shares) > 0.49)

    def _choices(self, in_doubt: np.ndarray) -> dict[str, str]:
        """Return the first label in doubt, and what `subtotals` would say with and without those in doubt."""
        return {
            "name": self.names[in_doubt][0],
            "with_it": in_yaml(list(self.names[self.is_total | in_doubt])),
            "without": in_yaml(list(self.names[self.is_total & ~in_doubt]) or "none"),
        }


def _is_proven(total: Array, parts: Array, rivals: float, is_worded: bool) -> bool:
    """Return whether `parts` add up to `total` on so many dates that none of `rivals` other sums would by chance.

    The first dates may prove it, whatever follows. With few dates, or a name that says so, less is enough.
    """
    sums = parts.sum(axis=1)
    error = np.abs(sums - total)
    unit = next((unit for unit in (1, 0.1, 0.01) if not np.any((total / unit).round(6) % 1)), 0.001)
    # Published figures are rounded, and may leave out a tiny part; but one date proves only what is exact.
    rounding = unit * parts.shape[1] / 2 * (unit < 1) + 0.002 * total * (is_worded or len(total) > 1)
    # That must not hide the lesser parts, or arrivals would be the total of the departures.
    matches = error <= np.minimum(rounding, (sums - parts.max(axis=1)) / 2) + 1e-9 * total
    mostly_matches = matches.cumsum() >= 0.75 * np.arange(1, len(total) + 1)
    varies = np.diff(total, prepend=0) != 0
    # A date on which only one of several parts has a value shows a copy, and no sum.
    is_evidence = matches & varies & ((parts > 0).sum(axis=1) >= min(parts.shape[1], 2))
    # Parts move together, so a sum that once came close stays close.
    noise = np.append(total[0], np.maximum(0.02 * total, np.sqrt(unit * total))[1:])
    lucky_rivals = rivals * np.where(is_evidence, np.minimum((2 * error + unit) / noise, 1), 1).cumprod()
    is_likely = is_worded or (varies.all() and lucky_rivals[-1] < 0.05)
    return bool((is_likely and mostly_matches[-1]) or (mostly_matches & (lucky_rivals < 1e-6))[1:].any())


def _closest_run(sizes: Array, label: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a total and the run of adjacent labels that comes closest to it. `label` is the total, or ends the run.

    The run is empty if none comes close.
    """
    present = np.flatnonzero(sizes)
    places = np.arange(len(present))
    own = np.full(len(present), present.searchsorted(label))
    totals, stops = np.append(places, own), np.append(own, places) + 1
    edges = np.append(0, sizes[present].cumsum())
    wanted = edges[stops] - sizes[present[totals]]
    starts = np.interp(wanted, edges, np.arange(len(edges))).round().astype(int)
    is_sum = (stops - starts > 1) & ((totals < starts) | (totals >= stops))
    misses = np.where(is_sum, np.abs(edges[starts] - wanted) / sizes[present[totals]], np.inf)
    best = misses.argmin()
    run = present[starts[best] : stops[best]]
    return present[totals[[best]]], run if misses[best] < _ROUGHLY else run[:0]


def _linearly_dependent(window: Array) -> np.ndarray:
    """Return the labels, smallest first, that smaller ones might give by some weights on these dates."""
    sizes = window.sum(axis=0)
    order = np.argsort(sizes)[np.sum(sizes == 0) :]
    unexplained = np.full(len(order), 0 if len(order) <= _MOST_AT_ONCE else np.inf, float)
    diagonal = np.diag(np.linalg.qr(window[:, order], mode="r"))
    unexplained[: len(diagonal)] = np.abs(diagonal)
    return order[unexplained < 0.01 * np.linalg.norm(window[:, order], axis=0)]
