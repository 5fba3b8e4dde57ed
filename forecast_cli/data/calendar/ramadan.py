"""The Islamic year, counted from Eid al-Fitr as each place sighted it."""

import re

import numpy as np
import pandas as pd

from forecast_cli.data.calendar.names import USUAL_YEARS
from forecast_cli.data.calendar.official import schedule

_EID = re.compile(r"fit[ae]?r|ramadan|puasa", re.IGNORECASE)


def keeps_ramadan(place: str) -> bool:
    """Return whether the end of Ramadan is a holiday of the place."""
    return not ends_of_ramadan(place, USUAL_YEARS).empty


def ends_of_ramadan(place: str, years: range) -> pd.DatetimeIndex:
    """Return the first day of each Eid al-Fitr. The days off around it have longer names than its own."""
    known = schedule(place, years)
    own_name = min(
        filter(_EID.search, set().union(*known.names.values())),
        key=lambda name: (len(name), name),
        default="",
    )
    rows = np.array(sorted(row for row, names in known.names.items() if own_name in names), int)
    return known.days[rows[np.diff(rows, prepend=-np.inf) > 30]]
