"""Numbers that stand for a missing value, such as -1 and 9999."""

import numpy as np

from forecast_cli.core.snapshot import Array
from forecast_cli.data.arrays import has_fraction, valued_rows

NINES = [10**digits - 1 for digits in range(3, 11)]
_USUAL_CODES = np.array([-1, -9, -99, -999.9, *np.negative(NINES), *NINES, 2**16 - 1, 2**31 - 1, 2**32 - 1])
_FIRST_VALUES = 8


def is_usual_code(values: Array) -> np.ndarray:
    """Return a mask of the numbers that exports often write for a missing value."""
    return (values[:, None] == _USUAL_CODES).any(axis=1)


def are_codes(values: Array) -> np.ndarray:
    """Return a mask of the usual codes that lie outside all that the series has been so far.

    `values` are one part's, in order. Later ones play no part, but for the first few of the series.
    """
    is_usual = is_usual_code(values)
    ordinary = np.where(is_usual, np.nan, values)
    warm_up = valued_rows(ordinary)[:_FIRST_VALUES].max(initial=0)
    seen = np.arange(len(values)).clip(min=warm_up)
    lowest, highest = np.fmin.accumulate(ordinary)[seen], np.fmax.accumulate(ordinary)[seen]
    # A remainder that rounding leaves may well be -1, and a growing count may pass through 999.
    is_below = np.where(lowest >= 0, highest > 3, values < 3 * lowest - 50)
    # So may a rate of change that has come down to 0.3.
    has_small_fractions = np.logical_or.accumulate((ordinary < 3) & has_fraction(ordinary))[seen]
    is_below &= (values < -1) | ~(has_small_fractions & (lowest < highest / 5))
    return is_usual & np.where(values < 0, is_below, values > 1.2 * highest + 500)


def suspected_code(values: Array) -> float | None:
    """Return a negative value among counts that keep far from zero, or an extreme that recurs; or else None."""
    lowest, highest = values.min(), values.max()
    if lowest < 0:
        counts = values[values >= 0]
        recurs = (values < 0).sum() == (values == lowest).sum() >= 3
        if recurs and highest > 3 and lowest % 10 in range(1, 10):
            return lowest
        are_counts = len(counts) > max(0.8 * len(values), _FIRST_VALUES) and not (values % 1).any()
        if are_counts and counts.min() > max(10, 0.1 * np.median(counts)):
            return lowest
    return highest if highest in NINES[1:] and lowest < highest and (values == highest).sum() >= 3 else None
