"""Which of the files that `init` is given hold bookings or others' forecasts."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.data.issued.entries import ANY_SERIES, across, dated
from forecast_cli.data.issued.roles import lead_in, roles_in
from forecast_cli.data.issued.sheet import DATE_IN_NAME, Sheet
from forecast_cli.data.issued_spec import BookingsSpec
from forecast_cli.data.read.formats import matching_files

_WEATHER = re.compile(
    r"(?i)weather|temp|tmax|rain|precip|snow|wind|[天气氣][气氣温溫象]|降[水雨]|[高低][温溫]|[预預][报報]"
)
_MEASURES_WEATHER = re.compile(
    r"(?i)(?<![a-z])(temp(eratur[ea]?)?|t_?(max|min|avg|mean)|rain(fall)?|precip\w*|prcp|snow(fall)?|wind(speed)?|"
    r"humidity|sunshine|pressure|cloud\w*|niederschlag)(?![a-z])|°[cf]|℃|[气氣気][温溫]|[温溫湿濕]度|[高低][温溫]|降[水雨雪]|[雨云]量|气压|[风風][速力]|日照"
)
"""Narrower, since people also search for a place's weather."""
_BOOKINGS = re.compile(r"(?i)book|reserv|pickup|otb|[预預][订訂约約售]|予約")
SAMPLE = 5
"""Files of one name, but for its date, that are looked at."""


def issued_among(files: list[Path]) -> tuple[dict[str, Any], list[Path]]:
    """Return the keys `bookings` and `forecasts`, and the other files. One must be left for the target."""
    groups: dict[Path, list[Path]] = {}
    for path in files:
        groups.setdefault(path.with_name(DATE_IN_NAME.sub("20*", path.name)), []).append(path)
    found: dict[str, list[Path]] = {}
    others = list(files)
    for pattern, paths in groups.items() if len(groups) > 1 else ():
        with suppress(InputError):  # It is then no such file, and the reader of series says what is wrong.
            if key := _kind(paths):
                # A pattern also takes in tomorrow's file.
                found.setdefault(key, []).extend(
                    [pattern] if matching_files(pattern) == sorted(paths) else paths
                )
                others = [path for path in others if path not in paths]
    keys = {key: paths if paths[1:] else paths[0] for key, paths in found.items()}
    return (keys, others) if others else ({}, files)


def _kind(paths: list[Path]) -> str | None:
    """Such a file gives one date several times, each time before that date; or its numbers are the weather."""
    sheet = Sheet.read("bookings", BookingsSpec(path=sorted(paths)[:SAMPLE]))
    roles, words = roles_in(sheet), " ".join([*sheet.cells, paths[0].name])
    numbers = [name for name in sheet.cells if sheet.holds(name) == "numbers"]
    # The main file may have the weather beside its counts.
    weather = [bool(_MEASURES_WEATHER.search(name)) for name in numbers]
    is_weather = any(weather) and (
        all(weather) or re.match(r"(?i)weather|天[气氣気]|[气氣気]象", paths[0].name)
    )
    if is_weather and not {"as_of", "booked_on"} & set(roles):
        return "forecasts"
    if "booked_on" in roles:
        roles["as_of"] = roles["booked_on"]
    places = dated(sheet, roles, np.full(len(sheet.cells), ANY_SERIES, object))
    if any(name.isdigit() and lead_in(name) is not None for name in sheet.cells) and not _BOOKINGS.search(
        words
    ):
        return None  # Bare numbers across may as well be hours or months.
    filled = [own[sheet.column(name) != ""] for name, own in across(sheet, roles, places).items()]
    places = pd.concat(filled or [places])[["date", "as_of"]].dropna()
    is_repeated = len(places.drop_duplicates()) > 1.2 * places["date"].nunique()
    if not is_repeated or (places["as_of"].dt.normalize() <= places["date"]).mean() < 0.7:
        return None
    measures = 1 if filled else len(numbers)
    is_booked = {"booked_on", "booked", "rooms", "guests", "party"} & set(roles) or _BOOKINGS.search(words)
    return "bookings" if is_booked or (measures < 2 and not _WEATHER.search(words)) else "forecasts"
