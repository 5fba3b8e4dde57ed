"""Monthly domestic tourists, and daily searches that move from the PC to the phone."""

import numpy as np
import pandas as pd

from forecast_cli.core.snapshot import Array
from forecast_cli.simulation.shapes import Word, ar1_noise, chinese_calendar, log_level

MONTHS = pd.date_range("2011-01", "2019-12", freq="MS")
DAYS = pd.date_range("2011-01-01", "2019-12-31")
MOBILE_OVERTAKES = pd.Timestamp("2014-01-01")

# The paper's own words are not available to us. These cover its four kinds; leads are in months.
WORDS = {
    "重庆旅游": Word(1, 0.05),
    "重庆景点": Word(1, 0.05),
    "重庆美食": Word(0, 0.05),
    "重庆轻轨": Word(0, 0.05),
    "重庆酒店": Word(2, 0.05),
    "重庆机票": Word(3, 0.05),
    "重庆房价": Word(None, 0.2),
    "重庆社保": Word(None, 0.2),
}
_SEASON = np.array([-0.2, -0.15, -0.1, 0.0, 0.05, -0.05, 0.2, 0.25, -0.05, 0.1, -0.15, -0.2])


def tables(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """Return the monthly visitors and the daily searches by terminal, each by its file's path."""
    demand = _demand(pd.date_range(MONTHS[0], periods=len(MONTHS) + 3, freq="MS"), rng)
    visitors = np.exp(demand[: len(MONTHS)] + rng.normal(0, 0.02, len(MONTHS)))
    mobile_share = 0.85 / (1 + 0.7 * np.exp(-(DAYS - MOBILE_OVERTAKES).days.to_numpy() / 400))
    searches = {"日期": DAYS}
    for name, word in WORDS.items():
        followed = word.followed(demand, len(MONTHS))
        monthly = rng.uniform(400, 1200) * np.exp(
            0.8 * followed + ar1_noise(rng, len(MONTHS), 0.5, word.noise)
        )
        daily = np.repeat(monthly, MONTHS.days_in_month)
        for terminal, share in {"pc": 1 - mobile_share, "mobile": mobile_share}.items():
            searches[f"{name}@{terminal}"] = (
                (daily * share * rng.lognormal(0, 0.1, len(DAYS))).round().astype(int)
            )
    return {
        "visitors.csv": pd.DataFrame(
            {"月份": MONTHS.strftime("%Y-%m"), "国内游客(万人次)": visitors.round(1)}
        ),
        "baidu/index.csv": pd.DataFrame(searches),
    }


def _demand(months: pd.DatetimeIndex, rng: np.random.Generator) -> Array:
    """Return the log of each month's demand: growth, a season, holiday breaks and AR(1) noise."""
    days = pd.date_range(months[0], months[-1] + pd.offsets.MonthEnd())
    break_days = chinese_calendar(days)["holiday_break"].resample("MS").sum().to_numpy()
    level = log_level(months, {"2011-01-01": 1700, "2020-03-01": 5400})
    return level + _SEASON[months.month - 1] + 0.04 * break_days + ar1_noise(rng, len(months), 0.5, 0.06)
