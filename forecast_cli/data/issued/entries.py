"""From a sheet in any layout to one row for each value: its series, its date, and when it was issued."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.options import as_list
from forecast_cli.core.text import _, listed
from forecast_cli.data import limits
from forecast_cli.data.issued.roles import Roles, is_dated, lead_in
from forecast_cli.data.issued.sheet import Sheet
from forecast_cli.data.read.cells import map_distinct
from forecast_cli.data.read.dates import read_dates
from forecast_cli.data.spec import DatasetSpec

DAY = np.timedelta64(1, "D")
ANY_SERIES = ""
PLACE = ["series", "date", "as_of"]


@dataclass(frozen=True)
class Entries:
    table: pd.DataFrame
    """The columns of PLACE, and then the values."""
    where: str
    roles: Roles
    hashes: dict[str, str]
    are_changes: bool = False
    """Whether each value is added to what was on hand, as a reservation or a cancellation is."""

    @cached_property
    def newest(self) -> pd.Timestamp:
        """The last date of issue, or NaT. What is entered after its own date, perhaps by a slip, does not count."""
        return self.table["as_of"][self.table["as_of"] < self.table["date"] + DAY].max()


def selected(sheet: Sheet, main: DatasetSpec) -> Sheet:
    """Return the rows that `where` keeps. The main file's `where` holds for the columns that this one has too."""
    shared = {name: values for name, values in main.where.items() if name in sheet.cells}
    for name, values in (shared | sheet.spec.where).items():
        texts = pd.Series(sheet.texts(name))
        if not (is_kept := texts.isin(values).to_numpy()).any():
            raise InputError(
                _(
                    "{key}: no row of {where} has {wanted} under {heading}. It has: {found}.",
                    key=sheet.key,
                    where=sheet.where,
                    wanted=listed(values),
                    heading=name,
                    found=listed(texts.unique()),
                )
            )
        sheet = sheet.keep(is_kept)
    return sheet


def series_of(sheet: Sheet, main: DatasetSpec, names: list[str]) -> np.ndarray:
    """Return each row's series, from the columns that the config names or the one that holds most of `names`."""
    columns = as_list(sheet.spec.series)
    if not columns and main.series and all(name in sheet.cells for name in as_list(main.series)):
        columns = [name for name in as_list(main.series) if name not in names]
    if not columns:
        labels = [name for name in sheet.cells if sheet.holds(name) == "labels"]
        found = {name: len({*pd.unique(sheet.column(name))} & {*names, *main.rename}) for name in labels}
        columns = [name for name in labels if found[name] == max(found.values()) > 0][:1]
    if not columns:
        return np.full(len(sheet.cells), ANY_SERIES, object)
    joined = sheet.texts(columns[0])
    for name in columns[1:]:
        joined = joined + " / " + sheet.texts(name)
    return map_distinct(joined, lambda name: main.rename.get(name, name), object)


def dated(sheet: Sheet, roles: Roles, series: np.ndarray) -> pd.DataFrame:
    """Return PLACE for each row, with NaT for what the row does not say."""
    none = np.full(len(series), np.datetime64("NaT", "s"))
    date = sheet.dates(roles["date"][0]) if "date" in roles else none
    as_of = sheet.dates(roles["as_of"][0], sheet.key == "forecasts") if "as_of" in roles else none
    if "as_of" not in roles and "lead" not in roles and not _is_a_record(sheet, date):
        as_of = np.array([source.date for source in sheet.sources])[sheet.source_of]
    table = pd.DataFrame({"series": pd.Series(series, dtype=object), "date": date, "as_of": as_of})
    if "lead" in roles and not {"date", "as_of"} <= set(roles):
        leads = np.abs(sheet.numbers(roles["lead"][0]))
        sheet.refuse(~(leads < 4000), lambda _at: _("its lead is not a number of days."))
        return _at_lead(table, leads, roles)
    return table


def _is_a_record(sheet: Sheet, dates: np.ndarray) -> bool:
    """Whether the files give each date once, over months. A date in their names is then no date of issue."""
    by_date = pd.Series(sheet.source_of).groupby(dates)
    spans = pd.Series(dates).groupby(sheet.source_of).agg(np.ptp)
    return by_date.nunique().max() == 1 and spans.max() >= 27 * DAY


def _at_lead(table: pd.DataFrame, leads: np.ndarray | int, roles: Roles) -> pd.DataFrame:
    days = np.asarray(leads, int) * DAY
    if "date" in roles:
        return table.assign(as_of=table["date"].dt.normalize() - days)
    return table.assign(date=table["as_of"].dt.normalize() + days)


def across(sheet: Sheet, roles: Roles, table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return PLACE for each column, where the headings are the leads or the dates that the rows lack."""
    if {"date", "as_of"} <= set(roles):
        return {}
    leads = {name: lead for name in sheet.cells if (lead := lead_in(name)) is not None}
    if leads:
        return {name: _at_lead(table, lead, roles) for name, lead in leads.items()}
    headings = np.array([name for name in sheet.cells if is_dated(name)], object)
    if not len(headings):
        return {}
    limits.enforce_shape(sheet.where, len(table), len(headings))
    dates = read_dates(headings, lambda _at: sheet.where, sheet.spec)
    lacking = "as_of" if "date" in roles else "date"
    return {name: table.assign(**{lacking: date}) for name, date in zip(headings, dates, strict=True)}


def one_for_each_issue(sheet: Sheet, table: pd.DataFrame) -> pd.DataFrame:
    """Return the entries that have a value, with no place twice. The index gives their rows in the sheet."""
    values = list(table.columns.drop(PLACE))
    table = table.dropna(subset=values, how="all")
    if how := sheet.spec.aggregate:
        return table.groupby(PLACE, dropna=False, as_index=False)[values].agg(how)
    # Exports overlap. Rows that differ only in a label, such as a channel, are no repeats.
    labels = [name for name in sheet.cells if sheet.holds(name) == "labels"]
    table = table[~table.assign(rest=_keys(sheet.cells[labels])[table.index]).duplicated().to_numpy()]
    if (twice := table.duplicated(PLACE).to_numpy()).any():
        raise InputError(
            _(
                "{place}: a second row for {date:%Y-%m-%d} in the same issue. Under `{key}`, choose rows with "
                "`where`, combine them with `aggregate`, or name the column of `series`. For a list of "
                "reservations, name the column `booked_on`.",
                place=sheet.place(table.index[twice][0]),
                date=table["date"][twice].iloc[0],
                key=sheet.key,
            )
        )
    return table


def _keys(cells: pd.DataFrame) -> np.ndarray:
    return cells.groupby(list(cells)).ngroup().to_numpy() if cells.shape[1] else np.zeros(len(cells))


def lacks(sheet: Sheet, role: str) -> InputError:
    """Return the error for a column that could not be found."""
    what = {
        "date": _("the dates that its rows are for"),
        "as_of": _("the date on which each row was issued, and none is in its name"),
        "cancelled_on": _("the dates of cancellation, which is empty for the reservations that stand"),
        "nights": _("the lengths of stay"),
    }
    return InputError(
        _(
            "{key}: {where} has no clear column of {what}. Name it with `{role}` under `{key}`. It has: {names}.",
            key=sheet.key,
            where=sheet.where,
            what=what.get(role) or _("values"),
            role=role,
            names=listed(sheet.cells, 12),
        )
    )
