"""Numbers and cells as text."""

import math
from collections.abc import Iterable

import pandas as pd

from forecast_cli.core import console
from forecast_cli.core.text import _
from forecast_cli.report.counts import Cell, count, number, percent
from forecast_cli.report.labels import from_to

ABSENT = "-"


def numbers(values: Iterable[float], like: Iterable[float] | None = None) -> list[str]:
    """Return cells with the same decimals throughout: enough for four digits of a typical value.

    `like` gives the typical value, so that several columns can match. A missing value is empty.
    """
    values = list(values)
    sizes = sorted(
        abs(value) for value in (values if like is None else like) if value and math.isfinite(value)
    )
    magnitude = math.floor(math.log10(sizes[len(sizes) // 2])) if sizes else 3
    if -5 < magnitude < 13:
        return [count(value, max(0, 3 - magnitude)) for value in values]
    return [number(value, "z.3e") for value in values]


def chance(fraction: float) -> str:
    """Return a probability as a cell, from <1% to >99%. Sample paths cannot tell the impossible from the very rare."""
    if pd.isna(fraction):
        return ""
    text = "<1%" if fraction < 0.01 else ">99%" if fraction > 0.99 else f"{fraction:.0%}"
    return Cell(text, fraction, '[<0.01]"<1%";[>0.99]">99%";0%')


def between(lower: str, upper: str) -> str:
    """Return a range as one cell, made of those of its ends. A workbook gives each end a column."""
    return Cell(from_to(lower, upper), (lower, upper)) if lower else ""


def higher_or_lower(change: float) -> str:
    """Return a relative change in words, such as "9.1% lower"."""
    share = percent(abs(change))
    return _("{share} lower", share=share) if change < 0 else _("{share} higher", share=share)


def yes_or_no(holds: bool) -> str:
    """Return "yes" or "no" in the reader's language."""
    return _("yes") if holds else _("no")


def one_line(text: object) -> str:
    """Return text that is safe to print, with each run of white space as one space."""
    return " ".join(console.plain(text).split())


def p_text(p_value: float) -> str:
    """Return a p-value to three decimals, or as <0.001. A missing one is empty."""
    return "" if math.isnan(p_value) else "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def p_cell(p_value: float) -> str:
    """Return a p-value for a paper's table, or a dash where there is none."""
    return p_text(p_value) or ABSENT


def fixed(value: float, decimals: int = 2) -> str:
    """Return a statistic, or a dash where there is none."""
    return f"{value:z.{decimals}f}" if math.isfinite(value) else ABSENT


def plus_minus(mean: str, spread: str) -> str:
    """Return a mean with any spread over the repeats, or a dash where there is no mean."""
    return f"{mean} ± {spread.removesuffix('%')}" if mean and spread else mean or ABSENT
