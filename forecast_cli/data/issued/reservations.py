"""From a list of reservations to what each day's bookings and cancellations changed on each night."""

import re

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.data import limits
from forecast_cli.data.arrays import day_of
from forecast_cli.data.findings import Finding, detail, warning
from forecast_cli.data.issued.entries import PLACE, Entries, days_of_lead
from forecast_cli.data.issued.roles import CANCELLATION, Roles, among, words_of
from forecast_cli.data.issued.rows import dates_under, no_column_for
from forecast_cli.data.issued_spec import BookingsSpec
from forecast_cli.data.read.cells import map_distinct, repeats, shown
from forecast_cli.data.read.table import Table
from forecast_cli.data.spacing import DAY

LONGEST_STAY = 3660
_NO_SHOW = r"no ?show|未到店?|未入住"
_CANCELLED = re.compile(
    r"(\w+ )?(cancell?ed|refunded)( (by|with|late) .*)?|cancel(lation)?|cxl|refund|void(ed)?|"
    rf"stornier?t|storno|annul\w+|cancelad[oa]|(客人|用户|订单)?已?(取消|退[票订訂款单])(成功)?|キャンセル(済み?)?|취소|{_NO_SHOW}"
)
_STANDS = re.compile(
    r"\b(no[nt]|no(?! ?show)|un(?=cancel|refund)|nicht|part|free)|able\b|[不未](?!到|入住)|可|免[费費]|部分"
)
"""Statuses that speak of cancelling, and are none: non-refundable, not cancelled, 不可取消."""
_YES = re.compile(r"1|true|y(es)?|是")


def lists_reservations(table: Table[BookingsSpec], roles: Roles) -> bool:
    """Return whether each row is one reservation, and not a count of those on hand."""
    spec = table.options
    if spec.as_of or "booked_on" in roles or not {"lead", "date"} <= roles.keys():
        return "booked_on" in roles and not spec.as_of
    # Snapshots have leads too, but only one row for each date and lead.
    is_repeated = repeats(table.keys([*roles["date"], *roles["lead"]]))
    of_stays = roles.keys() & {"nights", "departure", "cancelled_on", "status"}
    return bool(spec.arrival or (of_stays and is_repeated and not spec.aggregate and "as_of" not in roles))


def nightly_changes(
    table: Table[BookingsSpec],
    roles: Roles,
    series: np.ndarray,
    count: str,
    has_hours: bool,
    backtest_end: pd.Timestamp | None,
    findings: list[Finding],
) -> Entries:
    """Return what each day added to or took from each night, and the columns that were used. Adds to `findings`.

    In a backtest, a reservation that was cancelled on no known date stands until its day, or until `backtest_end`.
    """
    if "date" not in roles:
        raise no_column_for(table, "date")
    arrival = dates_under(table, roles["date"][0], needs_hours=has_hours)
    if "booked_on" in roles:
        roles.pop("lead", None)
        booked = dates_under(table, roles["booked_on"][0], needs_hours=has_hours)
    else:
        booked = day_of(arrival) - days_of_lead(table, roles) * DAY
    nights, sizes = _nights(table, roles, arrival), _size_columns(table, roles, count)
    # A walk-in may be entered during the stay.
    for at in np.flatnonzero(day_of(booked) > day_of(arrival) + np.maximum(nights, 1) * DAY):
        raise refusal(
            "booked_after_visit",
            "{place}: it was booked on {booked}, after its visit on {arrival}. Correct it, or name the columns "
            "`booked_on` and `arrival` under `bookings`.",
            place=table.place(at),
            booked=day_of(booked)[at],
            arrival=day_of(arrival)[at],
        )
    size = np.nansum(list(map(table.counts, sizes)), axis=0) if sizes else 1.0
    # As categories, since a million rows are grouped by them. They keep the order of the file.
    stays = pd.DataFrame(
        {"series": pd.Categorical(series, pd.unique(series)), "date": arrival, "as_of": booked}
    )
    stays = stays.assign(nights=nights, booked=size)

    is_superseded = _in_a_later_export(table, roles, stays)
    if is_superseded.any():
        findings.append(
            detail(
                "reservations_repeated",
                "bookings: {count:,} of the rows of {where} have the id of a reservation in a later file, "
                "which counts.",
                table.cells_under(sizes, is_superseded),
                count=is_superseded.sum(),
                where=table.where,
            )
        )
    cancelled, is_undated = _cancellations(table, roles, stays, has_hours)
    is_undated &= ~is_superseded
    if is_undated.any() or not ("cancelled_on" in roles or table.options.cancelled_on):
        if backtest_end:
            latest = arrival.clip(booked, np.maximum(booked, min(backtest_end.to_datetime64(), booked.max())))
            cancelled[is_undated], is_undated[:] = latest[is_undated], False
        findings.append(
            warning(
                "no_cancellations",
                "{where} lacks dates of cancellation, so a prediction never counts cancelled reservations as on hand, "
                "and is too high. A backtest counts those that the file lists until their day. Export them all, with "
                "that date. If a status marks them and is not understood, list it under `cancelled`.",
                table.cells_under(sizes, is_undated),
                where=table.where,
            )
        )

    stays = stays[~(is_superseded | is_undated)]
    stays = pd.concat([stays, stays.assign(as_of=cancelled[stays.index], booked=-stays["booked"]).dropna()])
    for key in () if has_hours else ("date", "as_of"):
        stays[key] = stays[key].dt.normalize()
    stays = stays.groupby([*PLACE, "nights"], as_index=False).sum()
    limits.enforce_shape(table.where, stays["nights"].sum())
    nightly = stays.loc[stays.index.repeat(stays["nights"])]
    nightly["date"] += nightly.groupby(level=0).cumcount().to_numpy() * DAY
    used = among(roles, "booked_on", "lead", "nights", "departure", "cancelled_on")
    used |= {"arrival": roles["date"], count: sizes}
    return Entries(
        nightly.groupby(PLACE, as_index=False)["booked"].sum(), table.where, used, are_changes=True
    )


def _size_columns(table: Table[BookingsSpec], roles: Roles, count: str) -> list[str]:
    """Return the columns that add up to a reservation's rooms or guests. With none, it counts as one."""
    for role in ["rooms", "booked"] if count == "rooms" else ["guests", "party", "booked", "rooms"]:
        if names := roles.get(role):
            if names[1:] and role != "party" and not getattr(table.options, role):
                raise no_column_for(table, count)
            return names
    if table.options.count == "guests":
        raise no_column_for(table, count)
    return []


def _nights(table: Table[BookingsSpec], roles: Roles, arrival: np.ndarray) -> np.ndarray:
    """Return the nights of each stay, from its departure or its length; 1 where the file has neither."""
    is_named = table.options.nights
    if "departure" in roles and not is_named:
        roles.pop("nights", None)
        nights = (
            day_of(dates_under(table, roles["departure"][0], needs_hours=False)) - day_of(arrival)
        ) / DAY
    elif len(roles.get("nights", [])) > 1 and not is_named:
        raise no_column_for(table, "nights")
    else:
        nights = sum(map(table.numbers, roles["nights"])) if "nights" in roles else np.ones(len(arrival))
    for at in np.flatnonzero(~((nights >= 0) & (nights <= LONGEST_STAY) & (nights % 1 == 0))):
        raise refusal(
            "bad_stay",
            "{place}: a stay must last a whole number of nights, from 0 to {most:,}.",
            place=table.place(at),
            most=LONGEST_STAY,
        )
    return nights.astype(int)


def _in_a_later_export(table: Table[BookingsSpec], roles: Roles, stays: pd.DataFrame) -> np.ndarray:
    """Return which rows have the id of a reservation in a later file, which has the later news of it."""
    none, given = np.zeros(len(stays), bool), table.options.id
    if not table.sources[1:] or given == "none":
        return none
    for name in roles.get("id", table.labels):
        rows = stays.assign(id=table[name].texts, file=table.source_of)
        by_id = rows[rows["id"] != ""].groupby("id")
        # A rate code or a row number may be headed like an id, but its rows are booked on many days, and for many.
        is_one_stay = by_id[["as_of", "date"]].nunique().max(axis=1)[by_id["file"].nunique() > 1] == 1
        if given or is_one_stay.mean() > 0.5:
            return table.source_of < by_id["file"].transform("max").reindex(rows.index).to_numpy()
    alike = stays.groupby([*stays, table.keys(table.labels)]).ngroup()
    for at in np.flatnonzero(pd.Series(table.source_of).groupby(alike).transform("min") < table.source_of):
        raise refusal(
            "exports_may_overlap",
            "{place} is just like a reservation in another file, so the exports may overlap. Name their column "
            "of ids with `id` under `bookings`, or export them anew. If all are to be added up, set `id: none`.",
            place=table.place(at),
        )
    return none


def _cancellations(
    table: Table[BookingsSpec], roles: Roles, stays: pd.DataFrame, has_hours: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return when each reservation was cancelled or else NaT, and which were cancelled on no known date."""
    dates = np.full(len(stays), None, "datetime64[s]")
    statuses = _cancelling_statuses(table, roles)
    is_marked = statuses != ""
    is_status_date = "cancelled_on" not in roles and "changed_on" in roles and is_marked.any()
    if is_status_date:
        roles["cancelled_on"] = roles["changed_on"]
    if "cancelled_on" in roles:
        dates = dates_under(table, roles["cancelled_on"][0], may_be_empty=True, needs_hours=has_hours)
    # Where nearly all the other reservations have a date too, it is that of any status.
    if is_status_date or np.isnat(dates[~is_marked]).sum() < 0.1 * np.sum(~is_marked):
        if not is_marked.any():
            raise no_column_for(table, "cancelled_on")
        dates[~is_marked] = None
    booked = day_of(stays["as_of"].to_numpy())
    for at in np.flatnonzero(day_of(dates) < booked):
        raise refusal(
            "cancelled_before_booked",
            "{place}: it was cancelled on {cancelled}, before it was booked on {booked}. Correct one of the dates.",
            place=table.place(at),
            cancelled=day_of(dates)[at],
            booked=booked[at],
        )
    is_no_show = np.isnat(dates) & map_distinct(statuses, re.compile(_NO_SHOW).search)
    dates = np.where(is_no_show, stays["date"], dates)
    return dates, is_marked & np.isnat(dates)


def _cancelling_statuses(table: Table[BookingsSpec], roles: Roles) -> np.ndarray:
    """Return each reservation's status, folded, where that says it was cancelled; else ""."""
    spec, statuses = table.options, np.full(len(table), "", object)
    columns = roles.get("status", table.labels if spec.cancelled else [])
    for name in columns if spec.cancelled_on != "none" else []:
        texts = table[name].texts
        for text in pd.unique(texts):
            if (
                text in spec.cancelled
                if spec.cancelled is not None
                else _says_cancelled(text, name, table.where)
            ):
                statuses[texts == text] = words_of(text)
    return statuses


def _says_cancelled(status: str, heading: str, where: str) -> bool:
    """Return whether a status is plainly a cancellation. One that only speaks of cancelling is an error that asks."""
    words = words_of(status)
    if _YES.fullmatch(words):
        return bool(re.search(CANCELLATION, words_of(heading)))
    opening = re.split(r" ?[(,;:/]|  ", words)[0]  # What follows only qualifies it.
    if _CANCELLED.fullmatch(opening) and not _STANDS.search(opening):
        return True
    if re.search(CANCELLATION, words) and not _STANDS.search(words):
        raise refusal(
            "status_in_doubt",
            "bookings: in {where}, {status} under {heading} may or may not be a cancellation. List the statuses "
            "that are, as in `cancelled: [Cancelled, No-show]` under `bookings`.",
            where=where,
            status=shown(status),
            heading=heading,
        )
    return False
