"""Reading `dataset.forecasts`: others' forecasts, as they were issued."""

from forecast_cli.data.issued.entries import (
    PLACE,
    Entries,
    dated,
    lacks,
    one_for_each_issue,
    selected,
    series_of,
)
from forecast_cli.data.issued.roles import roles_in
from forecast_cli.data.issued.sheet import Sheet
from forecast_cli.data.spec import DatasetSpec, ForecastsSpec


def read_forecasts(spec: ForecastsSpec, main: DatasetSpec, target: str, names: list[str]) -> Entries:
    """A row with no date of issue has NaT for it."""
    sheet = selected(Sheet.read("forecasts", spec), main)
    roles = roles_in(sheet)
    places = dated(sheet, roles, series_of(sheet, main, names))
    if places["date"].isna().any():
        raise lacks(sheet, "date")
    taken = {name for own in roles.values() for name in own} | {*PLACE, *sheet.spec.where}
    # Undated rows are visible at every origin, so they must never bring the target with them.
    targets = {target, *names} if places["as_of"].isna().any() else set()
    columns = spec.columns or [name for name in sheet.cells if sheet.holds(name) == "numbers"]
    if not (columns := [name for name in columns if name not in taken | targets]):
        raise lacks(sheet, "columns")
    table = places.assign(**{name: sheet.numbers(name) for name in columns})
    return Entries(one_for_each_issue(sheet, table), sheet.where, roles | {"columns": columns}, sheet.hashes)
