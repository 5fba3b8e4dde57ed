"""The rows that a target is made of, each in its part: a gate, a direction, or the whole where there are none."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from forecast_cli.core.periods import Frequency
from forecast_cli.core.snapshot import Array
from forecast_cli.data.completeness import PartialSums
from forecast_cli.data.cumulative import meter_steps
from forecast_cli.data.missing import USUAL_CODES, are_codes
from forecast_cli.data.spec import DatasetSpec


@dataclass(frozen=True, eq=False)
class Parts:
    names: np.ndarray = field(default_factory=lambda: np.array([""], object))
    rows: pd.DataFrame | None = None
    """Where rows are combined: the `time`, `period` number, `part` and `value` of each.

    Its `place` is its part less the least telling label, which may only name an upload.
    """
    is_log: bool = False
    """Whether the file has a row for each event, and so none where nothing happened."""
    partial_sums: PartialSums | None = None
    codes: tuple[float, ...] = ()
    """The numbers that were taken to stand for missing values."""
    headings: tuple[str, ...] = ()
    """Of the columns that name the parts."""


def by_period(periods: np.ndarray, parts: np.ndarray, values: Array) -> Array:
    """The sums of `values`, with a row for each period from 0 and a column for each part; NaN for none."""
    shape = periods.max() + 1, parts.max() + 1
    cells = np.ravel_multi_index((periods, parts), shape)
    sums, counts = (
        np.bincount(cells, each, np.prod(shape)) for each in (np.nan_to_num(values), ~np.isnan(values))
    )
    return np.where(counts > 0, sums, np.nan).reshape(shape)


def may_need_converting(values: Array, spec: DatasetSpec) -> bool:
    """Whether some of these may be a meter's readings, or codes for missing values."""
    codes = USUAL_CODES if spec.missing is None else spec.missing
    return spec.cumulative == "always" or bool(np.isin(values, codes).any())


def flows_in(
    rows: pd.DataFrame, frequency: Frequency, spec: DatasetSpec, is_log: bool
) -> tuple[Array, tuple[float, ...]]:
    """The flow in each of `rows`, by the earlier rows of its part; and the codes that were found there."""
    typed, periods, parts = (rows[key].to_numpy() for key in ("value", "period", "part"))
    if not may_need_converting(typed, spec):
        return typed, ()
    values, codes = np.where(np.isin(typed, spec.missing or []), np.nan, typed), set()
    order = np.lexsort((rows["time"], parts))
    for own in np.split(order, np.flatnonzero(np.diff(parts[order])) + 1):
        if spec.missing is None and not is_log:  # In a log of sales, -1 is a refund.
            coded = own[are_codes(values[own])]
            values[coded] = np.nan
            codes |= set(typed[coded].tolist())
        if spec.cumulative == "always" and len(own := own[~np.isnan(values[own])]):
            values[own] = meter_steps(values[own], periods[own], frequency)
    return values, tuple(sorted(codes))
