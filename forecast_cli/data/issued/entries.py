"""From rows in any layout to one entry for each value: its series, its date, and when it was issued."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.data import limits
from forecast_cli.data.findings import Finding, detail, note
from forecast_cli.data.issued.roles import Roles, leads_in
from forecast_cli.data.issued.rows import ANY_SERIES, dates_under
from forecast_cli.data.issued_spec import IssuedSpec
from forecast_cli.data.missing import are_codes, is_usual_code
from forecast_cli.data.read.cells import Grid, as_text
from forecast_cli.data.read.dates import read_dates
from forecast_cli.data.read.spellings import is_date, read_cell
from forecast_cli.data.read.table import Table
from forecast_cli.data.spacing import DAY

PLACE = ["series", "date", "as_of"]
DATE_IN_NAME = re.compile(r"(?<!\d)(20\d\d)(?:[-_./年](\d\d?)[-_./月](\d\d?)(?!\d)|(\d\d)(\d\d))")


@dataclass(frozen=True)
class Entries:
    """The values that were issued, and how they were read."""

    table: pd.DataFrame
    """The columns of PLACE, and then the values."""
    where: str
    roles: Roles
    are_changes: bool = False
    """Whether each value is added to what was on hand, as a reservation or a cancellation is."""

    @cached_property
    def newest(self) -> pd.Timestamp:
        """Return the last date of issue, or NaT. What is entered after its own date, perhaps by a slip, is none."""
        return self.table["as_of"][self.table["as_of"] < self.table["date"] + DAY].max()


def places_of_rows(
    table: Table[IssuedSpec], roles: Roles, series: np.ndarray | str = ANY_SERIES
) -> pd.DataFrame:
    """Return each row's `series`, `date` and `as_of`, with NaT for what the row does not say."""
    date = as_of = np.full(len(table), None, "datetime64[s]")
    if "date" in roles:
        date = dates_under(table, roles["date"][0])
    if "as_of" in roles:
        as_of = dates_under(table, roles["as_of"][0], may_be_empty=table.options.key == "forecasts")
    elif "lead" not in roles and not _has_each_date_once(table, date):
        firsts = pd.Series(table.lines).groupby(table.source_of).min()
        issues = {at: _date_in_titles(table.sources[at].grid, first) for at, first in firsts.items()}
        as_of = pd.Series(issues, dtype=date.dtype)[table.source_of].to_numpy()
    places = pd.DataFrame({"series": pd.Series(series, table.records, object), "date": date, "as_of": as_of})
    if "lead" in roles and not {"date", "as_of"} <= roles.keys():
        return at_lead(places, days_of_lead(table, roles), roles)
    return places


def days_of_lead(table: Table[IssuedSpec], roles: Roles) -> np.ndarray:
    """Return the whole days in the column of leads, without their signs."""
    leads = np.abs(table.numbers(roles["lead"][0]))
    for at in np.flatnonzero(~(leads < 4000)):
        raise refusal("bad_lead", "{place}: its lead is not a number of days.", place=table.place(at))
    return leads.astype(int)


def _has_each_date_once(table: Table[IssuedSpec], dates: np.ndarray) -> bool:
    """Return whether the files give each date once, over months. A date in their names is then no date of issue."""
    by_date = pd.Series(table.source_of).groupby(dates)
    spans = pd.Series(dates).groupby(table.source_of).agg(np.ptp)
    return by_date.nunique().max() == 1 and spans.max() >= 27 * DAY


def _date_in_titles(grid: Grid, first_row: int) -> object:
    """Return the first date in a sheet's name, its file's name or the text above its header; else None."""
    texts = [grid.sheet, grid.file, *map(as_text, grid.cells[:first_row][:-1].flat)]
    dates = (read_cell("-".join(filter(None, parts))) for parts in DATE_IN_NAME.findall("\n".join(texts)))
    return next(filter(None, dates), None)


def at_lead(places: pd.DataFrame, days: np.ndarray | int, roles: Roles) -> pd.DataFrame:
    """Return the places with the date that their rows lack, so many days from the one that they have."""
    if "date" in roles:
        return places.assign(as_of=places["date"].dt.normalize() - days * DAY)
    return places.assign(date=places["as_of"].dt.normalize() + days * DAY)


def places_of_columns(
    table: Table[IssuedSpec], roles: Roles, places: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """Return, by heading, the places of each column whose heading is the lead or the date that the rows lack."""
    if {"date", "as_of"} <= roles.keys():
        return {}
    if leads := leads_in(table):
        return {name: at_lead(places, days, roles) for name, (_variable, days) in leads.items()}
    headings = np.array(list(filter(is_date, table.columns)), object)
    limits.enforce_shape(table.where, len(places), len(headings))
    dates = read_dates(headings, lambda _at: table.where, table.options)
    lacking = "as_of" if "date" in roles else "date"
    return {name: places.assign(**{lacking: date}) for name, date in zip(headings, dates, strict=True)}


def values_under(table: Table[IssuedSpec], name: str, findings: list[Finding]) -> np.ndarray:
    """Return a column's numbers, with NaN for codes such as -9999 that mean "missing". Adds these to `findings`."""
    spec = table.options
    values = table.counts(name) if spec.key == "bookings" else table.numbers(name)
    is_code = are_codes(values)
    if spec.key == "forecasts":  # -1 and -9 are temperatures.
        is_code = np.where(values < 0, (values <= -99) & is_usual_code(np.ceil(values)), is_code)
    is_code = is_code if spec.missing is None else np.isin(values, spec.missing)
    for first in np.flatnonzero(is_code)[:1]:
        findings.append(
            note(
                "issued_missing_code",
                "{place}: {code:g} is taken for a missing value. If it is real, set `missing: none` under `{key}`.",
                table.cells(name, is_code),
                place=table.place(first, name),
                code=values[first],
                key=spec.key,
            )
        )
    return np.where(is_code, np.nan, values)


def without_repeats(table: Table[IssuedSpec], entries: pd.DataFrame, findings: list[Finding]) -> pd.DataFrame:
    """Return the entries that have a value, less those that repeat an earlier one, as where exports overlap.

    The last level of their index gives their records in the table. Adds to `findings`.
    """
    entries = entries.dropna(subset=entries.columns.drop(PLACE), how="all")
    records = entries.index.get_level_values(-1)
    # Rows that differ only in a label, such as a channel, are no repeats. Nor are one file's rows under `aggregate`.
    rows = entries.assign(labels=table.keys(table.labels)[records])
    if table.options.aggregate:
        rows["nth"] = rows.groupby([*rows, table.source_of[records]], dropna=False).cumcount()
    is_repeat = rows.duplicated().to_numpy()
    if len(repeats := records[is_repeat].difference(records[~is_repeat])):
        findings.append(
            detail(
                "repeated_rows",
                "{place} repeats an earlier row, and counts once.",
                table.cells_under(table.measures, repeats),
                place=table.place(repeats[0]),
            )
        )
    return entries[~is_repeat]


def one_for_each_place(table: Table[IssuedSpec], entries: pd.DataFrame) -> pd.DataFrame:
    """Return the entries with those of one series, date and issue combined by `aggregate`, or raise an error."""
    spec = table.options
    if spec.aggregate:
        return entries.groupby(PLACE, dropna=False, as_index=False).agg(spec.aggregate)
    for record, date in entries["date"][entries.duplicated(PLACE)].items():
        raise refusal(
            "repeated_issue",
            "{place}: a second row for {date:%Y-%m-%d} in the same issue. Under `{key}`, choose rows with "
            "`where`, combine them with `aggregate`, or name the column of `series`. For a list of "
            "reservations, name the column `booked_on`.",
            place=table.place(record),
            date=date,
            key=spec.key,
        )
    return entries
