"""Which targets are rates, such as a hotel's occupancy. A rate is averaged, and never summed."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import _, listed
from forecast_cli.data.spec import DatasetSpec

_RATE = re.compile(
    r"(?<![\d.,])(?<!\d )%|\b(per ?cent(age)?|pct)\b|(\brate|[率율률]|占比|佔比|比重)\s*(\(.*\))?$"
)
_MAYBE_RATE = re.compile(
    r"\b(occ|occupancy|ratio|rate|load factor|utili[sz]ation|tau?xa?|tas(a|so)|oc+upa[cçtz]\w+)\b"
    r"|auslastung|quote\b|(?<!bike )(?<!cycle )(?<!ride )(?<!car )\bshare$|率"
)
"""Counts have such names too: the occupancy of a car park, or full rate tickets."""
_FULL = 105
"""Per cent. A hotel may sell a room twice in a day."""


def says_rate(
    spec: DatasetSpec, names: Iterable[str], cells: np.ndarray, values: pd.Series, frequency: Frequency
) -> bool:
    """Judged by its headings and first values, so that later rows never change how earlier ones are read."""
    if spec.rate is not None or spec.aggregate == "count":
        return bool(spec.rate)
    picked = [labels[0] for labels in spec.where.values() if len(labels) == 1]
    names = [unicodedata.normalize("NFKC", name).lower().replace("_", " ") for name in (*names, *picked)]
    if any(str(cell).endswith(("%", "％")) for cell in cells[: frequency.season]):
        return True
    if any(map(_RATE.search, names)):
        return True
    return any(map(_MAYBE_RATE.search, names)) and bool(values.iloc[: max(frequency.cycle, 8)].max() <= _FULL)


def require_no_sum_of_rates(spec: DatasetSpec, rates: list[str]) -> None:
    if spec.total and rates:
        raise InputError(
            _(
                "total: rates do not add up, and these are rates: {names}. Remove `total`, or forecast the counts "
                "behind them. If they are counts, set `rate: false`.",
                names=listed(rates, 3),
            )
        )
