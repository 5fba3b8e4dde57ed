"""Every amount of the target that a person reads is written here."""

import pandas as pd

from forecast_cli.core.text import current_language

_MYRIADS = {"亿": 1e8, "万": 1e4}


def count(value: float, decimals: int = 0, signed: bool = False) -> str:
    """A missing one is empty."""
    return "" if pd.isna(value) else format(value, f"{'+' if signed and value else ''}z,.{decimals}f")


def myriad(value: float, name: str = "") -> tuple[str, float] | None:
    """The unit in which Chinese says an amount of this size, unless the series' `name` already has one."""
    if current_language() != "zh" or any(unit in name for unit in _MYRIADS):
        return None
    return next(((unit, size) for unit, size in _MYRIADS.items() if abs(value) >= size), None)


def in_words(value: float, decimals: int, name: str) -> str:
    """For a sentence: 12.35万 in Chinese. Cells keep their digits, to be sorted and added."""
    if not (found := myriad(value, name)):
        return count(value, decimals)
    unit, size = found
    return f"{value / size:.{2 if abs(value) < 100 * size else 1}f}{unit}"
