"""The details of a wrapper's several fits, as one set of tables."""

from collections.abc import Mapping

import pandas as pd

from forecast_cli.core.forecaster import Details, Fitted, merged

SAID_ONCE = ("notes", "assumptions")


def labelled(fits: Mapping[str, Fitted]) -> Details:
    """Return the fits' details as one set of tables, in which each row names its fit under `component`.

    That name comes before any that the row had inside its fit. Notes and assumptions get none, and are said once.
    """

    def own(name: str, table: pd.DataFrame) -> pd.DataFrame:
        """Return the table with this fit's name under `component`, before any name that is already there."""
        inner = (f"{name}: " + table["component"]).fillna(name) if "component" in table else name
        return table.assign(component=inner)

    tables = merged(
        *(
            {key: table if key in SAID_ONCE else own(name, table) for key, table in fit.details().items()}
            for name, fit in fits.items()
        )
    )
    return tables | {
        key: tables[key].drop_duplicates(ignore_index=True) for key in SAID_ONCE if key in tables
    }
