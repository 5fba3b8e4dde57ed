"""Thirty months of inbound visitors to China: large, nearly flat, and mildly seasonal."""

import numpy as np
import pandas as pd

from forecast_cli.simulation.shapes import ar1_noise, log_level

MONTHS = pd.date_range("2011-11", "2014-04", freq="MS")
_SEASON = np.array([-0.05, -0.05, 0.02, 0.08, 0.0, 0.0, 0.01, 0.02, 0.0, 0.04, 0.02, 0.01])


def tables(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """Return the monthly visitors, by their file's path."""
    level = log_level(MONTHS, {"2011-11-01": 36.5, "2014-04-01": 34.5})
    per_day = np.exp(level + _SEASON[MONTHS.month - 1] + ar1_noise(rng, len(MONTHS), 0.3, 0.02))
    visitors = (per_day * MONTHS.days_in_month.to_numpy()).round(2)
    return {"visitors.csv": pd.DataFrame({"月份": MONTHS.strftime("%Y-%m"), "入境游客(万人次)": visitors})}
