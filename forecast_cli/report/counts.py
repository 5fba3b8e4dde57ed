"""Every amount and percentage that a person reads is written here."""

from typing import Any, Self

import numpy as np
import pandas as pd

from forecast_cli.core.text import current_language

_MYRIADS = {"亿": 1e8, "万": 1e4}


class Cell(str):
    """Text that keeps the value that it shows, so that a workbook has the same figure as the page."""

    value: Any
    """A number, a date, or the two cells of a range."""
    style: str
    """Excel's format for it."""

    def __new__(cls, text: str, value: Any = None, style: str = "") -> Self:
        cell = super().__new__(cls, text)
        cell.value, cell.style = value, style
        return cell


def number(value: float, style: str) -> str:
    """Return a number as a cell in a format of Python's, such as `+,.2f`. A missing one is empty."""
    if pd.isna(value):
        return ""
    excel = "#,##" * ("," in style) + format(0, style.lstrip("+")).upper()
    return Cell(format(value, style), value, f"+{excel};-{excel};{excel}" if "+" in style else excel)


def count(value: float, decimals: int = 0, signed: bool = False, separator: str = ",") -> str:
    """Return an amount as a cell, rounded even in a workbook, so that its sums there are those on the page."""
    if pd.isna(value):
        return ""
    return number(round(float(value), decimals), f"{'+' if signed and value else ''}z{separator}.{decimals}f")


def percent(fraction: float, style: str = ".1") -> str:
    """Return a share as a cell. `style` is a format without its type, such as `+.0`."""
    return number(fraction, f"{style}%")


def signed_percent(change: float) -> str:
    """Return a change as a cell, such as +9.1%."""
    return percent(change, "+z.1")


def rounded_to_sum(parts: np.ndarray, decimals: int) -> np.ndarray:
    """Return (row, part) values rounded by the largest remainder method, so that each row keeps its rounded sum."""
    scaled = np.round(parts * 10.0**decimals, 6)
    low = np.floor(scaled)
    short = np.round(scaled.sum(axis=1)) - low.sum(axis=1)
    ranks = np.argsort(np.argsort(low - scaled, axis=1, kind="stable"), axis=1)
    return (low + (ranks < short[:, None])) / 10.0**decimals


def myriad(value: float, name: str = "") -> tuple[str, float] | None:
    """Return the unit (万 or 亿) in which Chinese says such an amount, and its size.

    It is None in English, for a small amount, and where the series' `name` already has such a unit.
    """
    if current_language() != "zh" or any(unit in name for unit in _MYRIADS):
        return None
    return next(((unit, size) for unit, size in _MYRIADS.items() if abs(value) >= size), None)


def in_myriads(value: float, unit: str, size: float, signed: bool, has_two_decimals: bool) -> str:
    """Return an amount as Chinese says it: 12.35万, 1462.3万 or, if it is round, 25万."""
    decimals = 2 if has_two_decimals or abs(value) < 100 * size else 1
    return f"{value / size:{'+' * signed}.{decimals if value % size else 0}f}{unit}"
