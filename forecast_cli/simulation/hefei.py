"""Daily rides on a young metro, which is busier on days off than on workdays."""

import numpy as np
import pandas as pd

from forecast_cli.simulation.shapes import ar1_noise, chinese_calendar, log_level

DAYS = pd.date_range("2018-01-01", "2018-09-29")


def tables(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """Return the daily rides, by their file's path."""
    calendar = chinese_calendar(DAYS)
    level = log_level(DAYS, {"2018-01-01": 32, "2018-04-01": 39, "2018-09-29": 44})
    last_workday = (1 - calendar["day_off"]) * calendar["day_off"].shift(-1, fill_value=0.0)
    # The city empties for the new year.
    holiday = calendar["holiday_break"] * np.where(calendar["holiday"] == "春节", -0.7, 0.12)
    effects = 0.08 * calendar["day_off"] + 0.12 * last_workday + holiday
    noise = ar1_noise(rng, len(DAYS), 0.7, 0.04) + rng.normal(0, 0.025, len(DAYS))
    rides = np.exp(level + effects.to_numpy() + noise).round(2)
    return {"ridership.csv": pd.DataFrame({"日期": DAYS, "客流量(万人次)": rides})}
