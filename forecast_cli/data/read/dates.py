"""A column of dates, in which the others settle what one alone leaves open."""

import re
from collections.abc import Callable
from datetime import datetime

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.read.cells import UNSAVED, Cell, shown, unsaved_formula, without_point
from forecast_cli.data.read.excel_damage import (
    refuse_months_made_days,
    restore_octobers,
    round_drifted_times,
    undo_day_month_swap,
)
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
from forecast_cli.data.read.words import ERAS, era_of, is_japanese, plain_date_text
from forecast_cli.data.spacing import is_regular

_SHORT_YEAR = re.compile(r"(\d\d?)(?= ?年 ?\S|[-/.]\d\d?[-/.]\d\d?(?!\d))")
_WEEKS = re.compile(r"(iso|year|yr|yyyy)?[-_ /]?(week|wk|ww)|年?[周週]次?")


def read_dates(
    cells: np.ndarray, place: Callable[[int], str], options: FileOptions | None, headings: str = ""
) -> np.ndarray:
    """A date for each cell, NaT where there is none.

    `place` says where a cell is, for errors. `options` is None where the user has no keys to set.
    The language of the sheet's `headings` tells whether short years may be those of an era.
    """
    codes, distinct = pd.factorize(cells)
    keys = options or FileOptions()

    def first_place(at: int) -> str:
        return place(int(np.argmax(codes == at)))

    dates = None if keys.date_format else _all_iso(distinct)
    texts = [without_point(cell) for cell in distinct] if dates is None else []
    if keys.date_format:
        dates = _as_array([read_as(cell, keys.date_format) for cell in distinct])
        return (in_local_time(texts, dates, keys.timezone, first_place) if keys.timezone else dates)[codes]

    texts = _with_whole_years(_with_weeks(_without_stray_spans(texts)), keys.era, headings, first_place)
    in_doubt = [at for at, text in enumerate(texts) if has_any_order(text)]
    if dates is None:
        dates = _in_one_order(texts, in_doubt, first_place, has_keys=options is not None)
    _refuse_days_without_years(texts, first_place)
    dates = in_local_time(texts, round_drifted_times(dates), keys.timezone, first_place)
    refuse_months_made_days(dates, first_place)
    return restore_octobers(texts, codes, undo_day_month_swap(dates, in_doubt)[codes])


def _all_iso(cells: np.ndarray) -> np.ndarray | None:
    """The usual column has ISO dates under a few headings, and numpy reads those at once."""
    iso = np.array([isinstance(cell, str) and bool(ISO.fullmatch(cell)) for cell in cells], bool)
    if np.sum(~iso) > 100 or any(map(is_date, cells[~iso])):
        return None
    try:
        return np.where(iso, cells, "NaT").astype("datetime64[s]")
    except ValueError:
        return None


def _in_one_order(
    texts: list[str], in_doubt: list[int], place: Callable[[int], str], has_keys: bool
) -> np.ndarray:
    """Day, month and year stand in the order that reads most cells or, of several, gives a regular series."""
    readings = {
        name: _as_array([read_cell(text, order) for text in texts])
        for name, order in list(ORDERS.items())[: 3 if in_doubt else 1]
    }
    fewest = min(np.isnat(dates).sum() for dates in readings.values())
    possible = {
        d.tobytes(): (name, d) for name, d in reversed(readings.items()) if np.isnat(d).sum() == fewest
    }
    orders = list(possible.values())[::-1]
    chosen = orders if len(orders) == 1 else [order for order in orders if is_regular(order[1])]
    if len(chosen) != 1:
        example = texts[in_doubt[0]]
        mark, year = re.findall(r"[-/.]", example)[0], "%Y" if re.search(r"\d{4}", example) else "%y"
        formats = _(" or ").join(
            f'"{name.replace("/", mark).replace("%Y", year)}"' for name, _dates in orders
        )
        where = place(in_doubt[0])
        if has_keys:
            raise InputError(
                _(
                    "{where}: {cell} and the other dates can be read with the day or the month first. Set "
                    "`date_format` to {formats}, or write the year first.",
                    where=where,
                    cell=shown(example),
                    formats=formats,
                )
            )
        raise InputError(
            _(
                "{where}: {cell} and the other dates can be read with the day or the month first. Write "
                "the year first, as in 2024-05-01.",
                where=where,
                cell=shown(example),
            )
        )
    return chosen[0][1]


def _as_array(dates: list[datetime | None]) -> np.ndarray:
    """By way of pandas, which is many times faster at this than numpy."""
    return pd.DatetimeIndex(dates, dtype="datetime64[us]").to_numpy().astype("datetime64[s]")


def _without_stray_spans(texts: list[str]) -> list[str]:
    """1-3月 is a date among quarters, or among totals for the year to date. Among single months it is none."""
    spans = {at: span for at, text in enumerate(texts) if (span := months_spanned(plain_date_text(text)))}
    lengths = {last - first for _year, first, last in spans.values()}
    to_date = len(lengths) > 2 and all(first == 1 for _year, first, _last in spans.values())
    if not spans or ((to_date or lengths == {2}) and 2 * len(spans) > sum(map(is_date, texts))):
        return texts
    return ["" if at in spans else text for at, text in enumerate(texts)]


def _with_weeks(texts: list[str]) -> list[str]:
    """202005 is a week beside 202013 and 202014, or under a heading that says so."""
    numbered = {at: found for at, text in enumerate(texts) if (found := YEAR_AND_NUMBER.fullmatch(text))}
    numbered = {
        at: found for at, found in numbered.items() if not (len(found[0]) == 5 and found[0].isdigit())
    }
    past_twelve = {int(found[2]) for found in numbered.values() if int(found[2]) > 12}
    # 200213 may also be 13 February 2020.
    no_days = max(past_twelve, default=0) > 31 or any(found[1] > "2012" for found in numbered.values())
    are_weeks = (len(past_twelve) > 2 and no_days) or any(map(_WEEKS.fullmatch, texts[:20]))
    texts = list(texts)
    for at, found in numbered.items():
        if are_weeks:
            texts[at] = f"{found[1]}w{found[2]}"
        elif int(found[2]) > 12:
            texts[at] = ""  # A mistyped month.
    return texts


def _with_whole_years(
    texts: list[str], era: str | None, headings: str, place: Callable[[int], str]
) -> list[str]:
    """99年 is 2010 beside 100年, and 31年 is 2019 below 平成30年."""
    compact = [at for at, text in enumerate(texts) if len(text) == 5 and text.isdigit()]
    # As Excel's numbers for days, 11001 to 11012 would lie in 1930.
    if len(compact) > 2 and all(re.fullmatch(r"1[01]\d(0[1-9]|1[0-2])", texts[at]) for at in compact):
        return [f"{text[:3]}年{text[3:]}月" if len(text) == 5 and text.isdigit() else text for text in texts]
    short = {at: found for at, text in enumerate(texts) if (found := _SHORT_YEAR.match(text))}
    if not short:
        return texts
    eras = pd.Series([era_of(text) for text in texts], dtype=object).ffill().bfill()
    if era is None and eras.isna().all():
        if _may_be_of_an_era(list(short.values()), headings):
            at = next(iter(short))
            raise InputError(
                _(
                    "{place}: the year in {cell} may be that of an era. Set `era` to roc (民國), reiwa or "
                    "heisei. Otherwise write the years in full, or set `date_format`.",
                    place=place(at),
                    cell=shown(texts[at]),
                )
            )
        return texts
    return [
        f"{ERAS[era or eras[at]] + int(short[at][1])}{text[short[at].end() :]}" if at in short else text
        for at, text in enumerate(texts)
    ]


def _may_be_of_an_era(years: list[re.Match[str]], headings: str) -> bool:
    """Taiwan and Japan write years that are none of this century. Japan's also pass for early or future ones."""
    if all(int(year[1]) >= 69 or (len(year[1]) == 1 and "年" in year.string) for year in years):
        return True
    last, this_year = max(int(year[1]) for year in years), datetime.now().year
    is_unlikely = last <= this_year - ERAS["reiwa"] + 1 or 2000 + last > this_year
    if is_japanese(headings):
        return is_unlikely or "年" in years[0].string
    return is_unlikely and "年月" in headings


def _refuse_days_without_years(texts: list[str], place: Callable[[int], str]) -> None:
    short = [at for at, text in enumerate(texts) if re.fullmatch(r"[a-z]{3,9}[- ]\d\d", text)]
    if len(short) > 2 and len({texts[at][:3] for at in short[:3]}) == 1:
        raise InputError(
            _(
                "{place}: {cell} has no year. Write dates as 2024-05-01.",
                place=place(short[0]),
                cell=shown(texts[short[0]]),
            )
        )


def not_a_date(place: str, cell: Cell, has_format: bool = True) -> InputError:
    if cell == UNSAVED:
        return unsaved_formula(place)
    if cell == "":
        return InputError(
            _("{place}: the row has values but no date. Fill it in, or delete the row.", place=place)
        )
    if has_format:
        return InputError(
            _(
                "{place}: {cell} is not a date. Write it as 2024-05-01, or set `date_format`.",
                place=place,
                cell=shown(cell),
            )
        )
    return InputError(
        _("{place}: {cell} is not a date. Write it as 2024-05-01.", place=place, cell=shown(cell))
    )
