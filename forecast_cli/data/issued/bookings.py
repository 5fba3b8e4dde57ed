"""Reading `dataset.bookings`: snapshots of what was on hand, or a list of reservations."""

import re

import numpy as np
import pandas as pd

from forecast_cli.core.text import _
from forecast_cli.data import limits
from forecast_cli.data.issued.entries import (
    DAY,
    PLACE,
    Entries,
    across,
    dated,
    lacks,
    one_for_each_issue,
    selected,
    series_of,
)
from forecast_cli.data.issued.roles import Roles, counts_among, marked_cancelled, roles_in
from forecast_cli.data.issued.sheet import Sheet
from forecast_cli.data.issued_spec import BookingsSpec
from forecast_cli.data.spec import DatasetSpec

LONGEST_STAY = 3660
_ROOMS = re.compile(r"(?i)room|occup|zimmer|[房间間室]|入住率")


def read_bookings(
    spec: BookingsSpec, main: DatasetSpec, target: str, names: list[str], has_hours: bool
) -> Entries:
    """`names` are those of the series, or the target's if there is one. Only a target that `has_hours` keeps them."""
    sheet = selected(Sheet.read("bookings", spec), main)
    roles, count = roles_in(sheet), spec.count or ("rooms" if _ROOMS.search(target) else "guests")
    if "booked_on" not in roles or spec.as_of:
        table, roles = _snapshots(sheet, roles, series_of(sheet, main, names), names, count)
        return Entries(table, sheet.where, roles, sheet.hashes)
    if "id" in roles and len(sheet.sources) > 1:
        # A later export has the later news of the same reservation.
        ids = sheet.texts(roles["id"][0])
        sheet = sheet.keep(
            (sheet.source_of == pd.Series(sheet.source_of).groupby(ids).transform("max")).to_numpy()
        )
    sizes = _sizes(sheet, roles, count)
    if "departure" in roles and not spec.nights:
        roles.pop("nights", None)
    if spec.count == "guests" and not sizes:
        raise lacks(sheet, "guests")
    table = _changes(sheet, roles, series_of(sheet, main, names), sizes, has_hours)
    used: Roles = {
        key: roles[key] for key in ("booked_on", "nights", "departure", "cancelled_on") if key in roles
    }
    used |= {"arrival": roles["date"]} | ({count: sizes} if sizes else {})
    return Entries(table, sheet.where, used, sheet.hashes, are_changes=True)


def _sizes(sheet: Sheet, roles: Roles, count: str) -> list[str]:
    """Return the columns that add up to a reservation's size. With none, it counts as one."""
    for role in ["rooms", "booked"] if count == "rooms" else ["guests", "party", "booked", "rooms"]:
        if names := roles.get(role):
            if names[1:] and role != "party" and not getattr(sheet.spec, role):
                raise lacks(sheet, count)
            return names
    return []


def _snapshots(
    sheet: Sheet, roles: Roles, series: np.ndarray, names: list[str], count: str
) -> tuple[pd.DataFrame, Roles]:
    places = dated(sheet, roles, series)
    used: Roles = {key: roles[key] for key in ("as_of", "date", "lead") if key in roles}
    if not (columns := across(sheet, roles, places)):
        if "date" not in roles and not {"as_of", "lead"} <= set(roles):
            raise lacks(sheet, "date")
        given = getattr(sheet.spec, "booked", None)
        if own := [name for name in names if name in sheet.cells and not given and not series[0]]:
            columns = {name: places.assign(series=name) for name in own}
        else:
            columns = {given or _only_value(sheet, roles, count): places}
        used["booked"] = list(columns)
    for role in ("date", "as_of"):
        if any(own[role].isna().any() for own in columns.values()):
            raise lacks(sheet, role)
    table = pd.concat([own.assign(booked=sheet.numbers(name)) for name, own in columns.items()])
    is_negative = np.isin(np.arange(len(series)), table.index[table["booked"] < 0])
    sheet.refuse(
        is_negative, lambda _at: _("bookings on hand cannot be below zero. Correct it, or leave it empty.")
    )
    return one_for_each_issue(sheet, table), used


def _only_value(sheet: Sheet, roles: Roles, count: str) -> str:
    others = [name for key in ("as_of", "date", "lead") for name in roles.get(key, [])]
    numbers = [name for name in sheet.cells if name not in others and sheet.holds(name) == "numbers"]
    found = roles.get(count) or roles.get("booked") or (counts_among(numbers) if numbers[1:] else numbers)
    if len(found) != 1:
        raise lacks(sheet, "booked")
    return found[0]


def _changes(
    sheet: Sheet, roles: Roles, series: np.ndarray, sizes: list[str], has_hours: bool
) -> pd.DataFrame:
    """Return what each day's bookings added to each night, and what its cancellations took away."""
    if "date" not in roles:
        raise lacks(sheet, "date")
    arrival = sheet.dates(roles["date"][0], needs_hours=has_hours)
    booked = sheet.dates(roles["booked_on"][0], needs_hours=has_hours)
    nights = _nights(sheet, roles, arrival)
    size = np.nansum([sheet.numbers(name) for name in sizes], axis=0) if sizes else np.ones(len(series))
    # A walk-in may be entered during the stay.
    is_late = _day(booked) > _day(arrival) + np.maximum(nights, 1) * DAY
    sheet.refuse(
        is_late,
        lambda at: _(
            "it was booked on {booked}, after its visit on {arrival}. Correct it, or name the columns "
            "`booked_on` and `arrival` under `bookings`.",
            booked=str(_day(booked)[at]),
            arrival=str(_day(arrival)[at]),
        ),
    )
    codes, labels = pd.factorize(series)
    stays = pd.DataFrame(
        {"series": codes, "date": arrival, "as_of": booked, "nights": nights, "booked": size}
    )
    if "cancelled_on" in roles:
        cancelled = sheet.dates(roles["cancelled_on"][0], may_be_empty=True, needs_hours=has_hours)
        if not np.isnat(cancelled).any():  # It is then the date of any status.
            if not (is_cancelled := marked_cancelled(sheet)).any():
                raise lacks(sheet, "cancelled_on")
            cancelled[~is_cancelled] = np.datetime64("NaT")
        sheet.refuse(
            _day(cancelled) < _day(booked),
            lambda at: _(
                "it was cancelled on {cancelled}, before it was booked on {booked}. Correct one of the dates.",
                cancelled=str(_day(cancelled)[at]),
                booked=str(_day(booked)[at]),
            ),
        )
        stays = pd.concat([stays, stays.assign(as_of=cancelled, booked=-size)[~np.isnat(cancelled)]])
    if not has_hours:
        stays[["date", "as_of"]] = stays[["date", "as_of"]].apply(lambda dates: dates.dt.normalize())
    stays = stays.groupby([*PLACE, "nights"], as_index=False).sum()
    limits.enforce_shape(sheet.where, int(stays["nights"].sum()), 1)
    nightly = stays.loc[stays.index.repeat(stays["nights"])]
    nightly["date"] += nightly.groupby(level=0).cumcount().to_numpy() * DAY
    changes = nightly.groupby(PLACE, as_index=False)["booked"].sum()
    return changes.assign(series=pd.Categorical.from_codes(changes["series"], labels))


def _nights(sheet: Sheet, roles: Roles, arrival: np.ndarray) -> np.ndarray:
    if "nights" in roles:
        if roles["nights"][1:]:
            raise lacks(sheet, "nights")
        nights = sheet.numbers(roles["nights"][0])
    elif "departure" in roles:
        nights = (_day(sheet.dates(roles["departure"][0], needs_hours=False)) - _day(arrival)) / DAY
    else:
        return np.ones(len(arrival), int)
    sheet.refuse(
        ~((nights >= 0) & (nights <= LONGEST_STAY) & (nights % 1 == 0)),
        lambda _at: _("a stay must last a whole number of nights, from 0 to {most:,}.", most=LONGEST_STAY),
    )
    return nights.astype(int)


def _day(instants: np.ndarray) -> np.ndarray:
    return instants.astype("datetime64[D]")
