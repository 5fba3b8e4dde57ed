"""The details of a wrapper's several fits, as one set of tables."""

from collections.abc import Mapping

from forecast_cli.core.forecaster import Details, Fitted, merged

SAID_ONCE = ("notes", "assumptions")


def labelled(fits: Mapping[str, Fitted]) -> Details:
    """Return the fits' details as one set of tables, in which each row names its fit under `component`.

    That name comes before any that the row had inside its fit. Notes and assumptions get none, and are said once.
    """
    found = []
    for name, fit in fits.items():
        for key, table in fit.details().items():
            inner = (f"{name}: " + table["component"]).fillna(name) if "component" in table else name
            found.append({key: table if key in SAID_ONCE else table.assign(component=inner)})
    return {
        key: table.drop_duplicates(ignore_index=True) if key in SAID_ONCE else table
        for key, table in merged(*found).items()
    }
