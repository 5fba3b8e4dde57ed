"""Dates that a spreadsheet changed when it opened the file."""

import re

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.data.arrays import day_of, without_gaps
from forecast_cli.data.read.cells import Place
from forecast_cli.data.spacing import is_regular


def restore_octobers(texts: list[str], codes: np.ndarray, dates: np.ndarray) -> np.ndarray:
    """Return the dates with 2019.1 as October where its neighbours, or a 2019.01, show that it was 2019.10."""
    ones = [at for at, text in enumerate(texts) if re.fullmatch(r"\d{4}\.1", text)]
    months = set(re.findall(r"(?m)^\d{4}\.(0|10)\d?$", "\n".join(texts)))
    if not ones or "10" in months:
        return dates
    october = (dates.astype("datetime64[M]") + 9).astype(dates.dtype)
    doubtful = np.isin(codes, ones)
    if not months:
        others = pd.Series(dates).mask(doubtful)
        beside = [np.abs(side.to_numpy() - october) for side in (others.ffill(), others.bfill())]
        doubtful &= np.fmin(*beside) <= np.timedelta64(31, "D")
    return np.where(doubtful, october, dates)


def undo_day_month_swap(dates: np.ndarray, left_as_text: list[int]) -> np.ndarray:
    """Return the dates with day and month put back where a spreadsheet swapped them, as the order of the rows shows.

    One that expects the other order swaps them in 02/01/2024, and leaves 13/01/2024 as text. `dates` are distinct.
    """
    dated = ~np.isnat(dates)
    is_text = np.isin(np.arange(len(dates)), left_as_text)
    days, months = day_of(dates), dates.astype("datetime64[M]")
    day, month = (days - months).astype(int), months.astype(int) % 12
    swapped = day_of(months - month + day) + month + (dates - days)
    swapped = np.where(dated & (day < 12), swapped, dates)

    def reversals(option: np.ndarray) -> int:
        """Return how often the dates turn from rising to falling, or back."""
        return int(np.diff(np.diff(option[dated]).astype(int) > 0).sum())

    if 4 * is_text.sum() > dated.sum() and np.array_equal(day[dated] >= 12, is_text[dated]):
        return min(dates, swapped, key=reversals)
    # Once it is saved as text, every date is spelt alike, and only the order shows the damage.
    if dated.sum() > 13 and (day[dated] >= 12).any() and 4 * reversals(swapped) < reversals(dates):
        return swapped if is_regular(swapped) else dates
    return dates


def round_drifted_times(dates: np.ndarray) -> np.ndarray:
    """Return the times rounded to the minute where adding 1/24 row after row has made 15:00 into 14:59:59."""
    seconds = without_gaps(dates).astype(np.int64)
    off = (seconds + 30) % 60 - 30
    if not off.any() or off.all() or np.abs(off).max() > 5 or len(np.unique((seconds - off) % 86400)) < 3:
        return dates
    return (dates + np.timedelta64(30, "s")).astype("datetime64[m]").astype(dates.dtype)


def refuse_months_made_days(dates: np.ndarray, place: Place) -> None:
    """Raise an error where a spreadsheet took 01/02/2019 for 2 January, or Feb-19 for 19 February of this year."""
    found = pd.DatetimeIndex(without_gaps(dates))
    if len(found) < 14 or (found != found.normalize()).any():
        return
    all_in_january = found.year.nunique() > 1 and (found.month == 1).all() and found.day.max() == 12
    month_by_month = np.mean((np.abs(np.diff(found.month)) == 1) & (np.diff(found.day) == 0)) > 0.8
    if all_in_january or (found.year.nunique() == 1 and month_by_month and found.day.nunique() < 28):
        raise refusal(
            "months_made_days",
            "{place}: the dates from {date} on look like months that a spreadsheet took for days. Use "
            "the file as it was exported, or write months as 2019-02. If they are days, set "
            '`date_format: "%Y-%m-%d"`.',
            place=place(int(np.argmax(~np.isnat(dates)))),
            date=found[0].date(),
        )
