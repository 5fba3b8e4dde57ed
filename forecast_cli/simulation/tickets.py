"""A museum's daily visitors, its advance tickets as they stood each evening, and the weather as it was forecast."""

import numpy as np
import pandas as pd

from forecast_cli.simulation.shapes import ar1_noise, chinese_calendar, yearly_wave

DAYS = pd.date_range("2024-03-01", "2025-06-14")
LAST = pd.Timestamp("2025-05-31")
LEADS, WEATHER_LEADS = 14, 3
BOOK_AHEAD = 0.7
"""The share of visitors who book. The rest walk in, and fewer of them when it rains."""


def tables(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """Return the visitors, the bookings and the forecasts of rain, each by its file's path."""
    calendar, count = chinese_calendar(DAYS), len(DAYS)
    in_break = calendar["break_length"].to_numpy() > 0
    season = 0.2 * yearly_wave(DAYS, 200)
    demand = 1500 * np.exp(
        season + 0.5 * calendar["day_off"].to_numpy() + 0.4 * in_break + ar1_noise(rng, count, 0.5, 0.2)
    )
    # Holidays book earlier.
    days_ahead = np.where(in_break, 9, 5) * np.exp(ar1_noise(rng, count, 0.5, 0.15))
    shares = np.exp(-np.arange(LEADS + 1) / days_ahead[:, None])
    sold = rng.poisson(BOOK_AHEAD * demand[:, None] * -np.diff(shares, append=0))
    on_hand = sold[:, ::-1].cumsum(axis=1)[:, ::-1]
    wetness = ar1_noise(rng, count, 0.3, 1)[:, None] + rng.normal(0, 0.3, (count, WEATHER_LEADS + 1)).cumsum(
        axis=1
    )
    rain = (8 * (wetness - 0.4).clip(0)).round(1)
    visitors = on_hand[:, 0] + rng.poisson((1 - BOOK_AHEAD) * demand * np.exp(-0.3 * np.sqrt(rain[:, 0])))

    def as_issued(values: np.ndarray, name: str) -> pd.DataFrame:
        """Return values by (day, lead) as rows of `as_of` and `date`, as far as they were out by the last day."""
        days, leads = np.indices(values.shape).reshape(2, -1)
        dates = DAYS[days]
        table = pd.DataFrame(
            {"as_of": dates - pd.to_timedelta(leads, "D"), "date": dates, name: values.ravel()}
        )
        return table[table["as_of"] <= LAST].sort_values(["as_of", "date"])

    return {
        "visitors.csv": pd.DataFrame({"date": DAYS, "visitors": visitors})[DAYS <= LAST],
        "bookings.csv": as_issued(on_hand, "booked"),
        "weather.csv": as_issued(rain, "rain_mm"),
    }
