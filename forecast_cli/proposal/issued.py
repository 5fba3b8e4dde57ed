"""Which of the files that `init` is given hold bookings or others' forecasts."""

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.data.issued.entries import DATE_IN_NAME, places_of_columns, places_of_rows
from forecast_cli.data.issued.reservations import lists_reservations
from forecast_cli.data.issued.roles import roles_in
from forecast_cli.data.issued_spec import BookingsSpec
from forecast_cli.data.read.formats import matching_files
from forecast_cli.data.read.records import read_list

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


def issued_among(files: list[Path], **keys: Any) -> tuple[dict[str, Any], list[Path]]:
    """Return the config's `bookings` and `forecasts` among these files, and the others. `keys` say how to read them.

    Something must be left to give the target: another file, or else a list of reservations.
    """
    groups: dict[Path, list[Path]] = defaultdict(list)
    for path in sorted(files):
        groups[path.with_name(DATE_IN_NAME.sub("20*", path.name))].append(path)
    found: dict[str, list[Path]] = defaultdict(list)
    others, gives_target = files, False
    for pattern, paths in groups.items():
        if kind := _kind_of_files(paths, keys):
            # A pattern also takes in tomorrow's file.
            key = "forecasts" if kind == "forecasts" else "bookings"
            found[key] += [pattern] if matching_files(pattern) == paths else paths
            others = [path for path in others if path not in paths]
            gives_target |= kind == "reservations"
    if not (others or gives_target):
        return {}, files
    return {key: paths if paths[1:] else paths[0] for key, paths in found.items()}, others


def _kind_of_files(paths: list[Path], keys: dict[str, Any]) -> str | None:
    """Return `reservations`, `snapshots` or `forecasts`; None for files of anything else, such as a series.

    Such files give one date several times, each time before that date; or else their numbers are the weather.
    """
    with suppress(InputError):  # The reader of series then says what is wrong.
        table = read_list(paths[:SAMPLE], BookingsSpec(path=paths, **keys))
        if not table:
            return None
        roles, words = roles_in(table), " ".join([*table.columns, paths[0].name])
        # The main file may have the weather beside its counts.
        weather = [bool(_MEASURES_WEATHER.search(name)) for name in table.measures]
        if any(weather) and (all(weather) or re.match(r"(?i)weather|天[气氣気]|[气氣気]象", paths[0].name)):
            return "forecasts"
        is_list = lists_reservations(table, roles)
        if "booked_on" in roles:
            roles["as_of"] = roles["booked_on"]
        if any(re.fullmatch(r"(?i)[dtl]?\d+", name) for name in table.columns) and not _BOOKINGS.search(
            words
        ):
            return None  # 1, 2 or L1, L2 across may as well be hours or lines.
        places = places_of_rows(table, roles)
        across = places_of_columns(table, roles, places)
        filled = [own[table[name].cells != ""] for name, own in across.items()]
        places = pd.concat(filled or [places])[["date", "as_of"]].dropna().drop_duplicates()
        is_before = places["as_of"].dt.normalize() <= places["date"]
        if len(places) > 1.2 * places["date"].nunique() and is_before.mean() >= 0.7:
            is_booked = roles.keys() & {"booked", "rooms", "guests", "party"} or _BOOKINGS.search(words)
            is_one_count = (across or len(table.measures) < 2) and not _WEATHER.search(words)
            return "reservations" if is_list else "snapshots" if is_booked or is_one_count else "forecasts"
    return None
