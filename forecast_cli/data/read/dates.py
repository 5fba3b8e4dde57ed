"""A column of dates, in which the others settle what one alone leaves open."""

import re
from datetime import datetime

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError, refusal
from forecast_cli.core.text import _
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.read.cells import (
    UNSAVED,
    Cell,
    Place,
    map_distinct,
    shown,
    unsaved_formula,
    without_point,
)
from forecast_cli.data.read.excel_damage import (
    refuse_months_made_days,
    restore_octobers,
    round_drifted_times,
    undo_day_month_swap,
)
from forecast_cli.data.read.numbers import is_missing
from forecast_cli.data.read.spellings import (
    ISO,
    ORDERS,
    YEAR_AND_NUMBER,
    has_any_order,
    is_date,
    months_spanned,
    read_as,
    read_cell,
)
from forecast_cli.data.read.utc import in_local_time
from forecast_cli.data.read.words import ERAS, SHORT_YEAR, in_whole_years, plain_date_text, script_of
from forecast_cli.data.spacing import EARLIEST, LATEST, is_regular

_WEEKS = re.compile(r"(iso|year|yr|yyyy)?[-_ /]?(week|wk|ww)|年?[周週]次?")


def read_dates(cells: np.ndarray, place: Place, options: FileOptions, headings: str = "") -> np.ndarray:
    """Return a date for each cell of a column, and NaT where there is none.

    The language of the sheet's `headings` tells whether short years may be those of an era.
    """
    codes, distinct = pd.factorize(cells)

    def first_place(at: int) -> str:
        """Return where a distinct cell first stands."""
        return place(int(np.argmax(codes == at)))

    dates = None if options.date_format else _all_iso(distinct)
    texts = list(map(without_point, distinct)) if dates is None else []
    if options.date_format:
        dates = _as_array([read_as(cell, options.date_format) for cell in distinct])
        if options.timezone:
            dates = in_local_time(texts, dates, options.timezone, first_place)
        return dates[codes]
    texts = _with_whole_years(_with_weeks(_without_stray_spans(texts)), options.era, headings, first_place)
    in_doubt = [at for at, text in enumerate(texts) if has_any_order(text)]
    if dates is None:
        dates = _in_one_order(texts, in_doubt, first_place)
    _refuse_days_without_years(texts, first_place)
    dates = in_local_time(texts, round_drifted_times(dates), options.timezone, first_place)
    refuse_months_made_days(dates, first_place)
    return restore_octobers(texts, codes, undo_day_month_swap(dates, in_doubt)[codes])


def required_dates(
    cells: np.ndarray, place: Place, options: FileOptions, may_be_empty: bool = False
) -> np.ndarray:
    """Return a date for each cell of a column, or raise an error for the first that has none."""
    dates = read_dates(cells, place, options)
    wrong = np.flatnonzero(~((dates >= EARLIEST) & (dates < LATEST)))
    for at in wrong[~map_distinct(cells[wrong], is_missing)] if may_be_empty else wrong:
        raise not_a_date(place(int(at)), cells[at])
    return dates


def _all_iso(cells: np.ndarray) -> np.ndarray | None:
    """Return the dates of a column that has only ISO dates under a few headings, read at once; else None."""
    iso = np.array([isinstance(cell, str) and bool(ISO.fullmatch(cell)) for cell in cells], bool)
    if np.sum(~iso) > 100 or any(map(is_date, cells[~iso])):
        return None
    try:
        return np.where(iso, cells, "NaT").astype("datetime64[s]")
    except ValueError:
        return None


def _in_one_order(texts: list[str], in_doubt: list[int], place: Place) -> np.ndarray:
    """Return the dates with day, month and year in the order that reads most cells, or else gives a regular series."""
    orders = list(ORDERS.items())[: 3 if in_doubt else 1]
    readings = {name: _as_array([read_cell(text, order) for text in texts]) for name, order in orders}
    fewest = min(np.isnat(dates).sum() for dates in readings.values())
    # Orders that give the same dates count as one.
    distinct: dict[bytes, str] = {}
    for name, dates in readings.items():
        if np.isnat(dates).sum() == fewest:
            distinct.setdefault(dates.tobytes(), name)
    chosen = [name for name in distinct.values() if len(distinct) == 1 or is_regular(readings[name])]
    if len(chosen) == 1:
        return readings[chosen[0]]
    example = texts[in_doubt[0]]
    mark, year = re.findall(r"[-/.]", example)[0], "%Y" if re.search(r"\d{4}", example) else "%y"
    raise refusal(
        "date_order_in_doubt",
        "{where}: {cell} and the other dates can be read with the day or the month first. Set "
        "`date_format` to {formats}, or write the year first.",
        where=place(in_doubt[0]),
        cell=shown(example),
        formats=_(" or ").join(
            f'"{name.replace("/", mark).replace("%Y", year)}"' for name in distinct.values()
        ),
    )


def _as_array(dates: list[datetime | None]) -> np.ndarray:
    """Return the dates as an array, by way of pandas, which is many times faster at this than numpy."""
    return pd.DatetimeIndex(dates, dtype="datetime64[us]").to_numpy("datetime64[s]")


def _without_stray_spans(texts: list[str]) -> list[str]:
    """Return the texts with spans such as 1-3月 blanked, unless they are quarters or totals for the year to date."""
    spans = {text: span for text in texts if (span := months_spanned(plain_date_text(text)))}
    lengths = {last - first for _year, first, last in spans.values()}
    to_date = len(lengths) > 2 and all(first == 1 for _year, first, _last in spans.values())
    if (to_date or lengths == {2}) and 2 * len(spans) > sum(map(is_date, texts)):
        return texts
    return ["" if text in spans else text for text in texts]


def _with_weeks(texts: list[str]) -> list[str]:
    """Return the texts with 202005 spelt as a week, if it stands beside 202013 and 202014 or under such a heading."""
    # Five digits alone are one of Excel's days.
    numbered = [found for found in map(YEAR_AND_NUMBER.fullmatch, texts) if found and len(found[0]) > 5]
    past_twelve = {int(found[2]) for found in numbered} - {*range(13)}
    # 200213 may also be 13 February 2020.
    no_days = any(found[1] > "2012" or int(found[2]) > 31 for found in numbered)
    if (len(past_twelve) > 2 and no_days) or any(map(_WEEKS.fullmatch, texts[:20])):
        spelt = {found[0]: found.expand(r"\1w\2") for found in numbered}
    else:  # They are mistyped months.
        spelt = {found[0]: "" for found in numbered if int(found[2]) > 12}
    return [*map(spelt.get, texts, texts)]


def _with_whole_years(texts: list[str], era: str | None, headings: str, place: Place) -> list[str]:
    """Return the texts with an era's short years in full, such as 99年 beside 100年, or 31年 below 平成30年."""
    compact = [text for text in texts if re.fullmatch(r"\d{5}", text)]
    # As Excel's numbers for days, 11001 to 11012 would lie in 1930.
    if compact[2:] and re.fullmatch(r"(1[01]\d(0[1-9]|1[0-2]))+", "".join(compact)):
        return [re.sub(r"^(\d{3})(\d\d)$", r"\1年\2月", text) for text in texts]
    texts = in_whole_years(texts, era)
    short = [found for found in map(SHORT_YEAR.match, texts) if found and not found.string.endswith("年")]
    if short and _may_be_of_an_era(short, headings):
        raise refusal(
            "era_in_doubt",
            "{place}: the year in {cell} may be that of an era. Set `era` to roc (民國), reiwa or "
            "heisei. Otherwise write the years in full, or set `date_format`.",
            place=place(texts.index(short[0].string)),
            cell=shown(short[0].string),
        )
    return texts


def _may_be_of_an_era(short: list[re.Match[str]], headings: str) -> bool:
    """Return whether short years may be Taiwan's or Japan's, since they are unlikely to be of this century."""
    years, this_year = [int(year[0]) for year in short], datetime.now().year
    is_unlikely = not this_year - ERAS["reiwa"] + 1 < max(years) <= this_year - 2000
    is_japanese, is_worded = script_of(headings) == "japanese", "年" in short[0].string
    if is_unlikely:
        return is_japanese or min(years) >= 69 or (is_worded and len(short[0][0]) == 1) or "年月" in headings
    return is_japanese and is_worded


def _refuse_days_without_years(texts: list[str], place: Place) -> None:
    """Raise an error for Jan-01, Jan-02 and Jan-03, which would else be read as January of three years."""
    short = [at for at, text in enumerate(texts) if re.fullmatch(r"[a-z]{3,9}[- ]\d\d", text)]
    if len(short) > 2 and len({texts[at][:3] for at in short[:3]}) == 1:
        raise refusal(
            "no_year",
            "{place}: {cell} has no year. Write dates as 2024-05-01.",
            place=place(short[0]),
            cell=shown(texts[short[0]]),
        )


def not_a_date(place: str, cell: Cell) -> InputError:
    """Return the error for a cell that should hold a date."""
    if cell == UNSAVED:
        return unsaved_formula(place)
    if cell == "":
        return refusal(
            "no_date", "{place}: the row has values but no date. Fill it in, or delete the row.", place=place
        )
    return refusal(
        "not_a_date",
        "{place}: {cell} is not a date. Write it as 2024-05-01, or set `date_format`.",
        place=place,
        cell=shown(cell),
    )
