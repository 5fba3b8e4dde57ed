"""The details of a wrapper's several fits, as one set of tables."""

from collections.abc import Mapping

import pandas as pd

from forecast_cli.core.forecaster import Details, Fitted, merged

SAID_ONCE = ("notes", "assumptions")


def labelled(fits: Mapping[str, Fitted]) -> Details:
    """Each row names its fit under `component`, before any name that it had inside that fit."""

    def own(name: str, table: pd.DataFrame) -> pd.DataFrame:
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
