"""Daily visitors at the four gates of a park, with a yearly festival at one and some days of works at another."""

import numpy as np
import pandas as pd

from forecast_cli.simulation.shapes import ar1_noise, chinese_calendar, log_level, yearly_wave

DAYS = pd.date_range("2023-01-01", "2025-05-31")
GATES = {"North": (5200, 0.45), "East": (3100, 0.3), "Lake": (1400, 0.6), "Coach": (160, 0.1)}
"""Each one's visitors on a workday at the start, and its rise on a day off, on the log scale."""
OWN_DAYS = pd.DataFrame(
    [
        ("2023-05-20", "2023-05-21", "Lake Festival", "event", "Lake"),
        ("2024-03-11", "2024-03-15", "Works", "closed", "East"),
        ("2024-05-18", "2024-05-19", "Lake Festival", "event", "Lake"),
        ("2025-05-17", "2025-05-18", "Lake Festival", "event", "Lake"),
    ],
    columns=["date", "end", "name", "kind", "series"],
)


def tables(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """Return the gates' visitors and the calendar of their own days, each by its file's path."""
    calendar = chinese_calendar(DAYS)
    season = 0.2 * yearly_wave(DAYS, 190)
    growth = log_level(DAYS, {"2023-01-01": 1, "2025-05-31": 1.25})
    shared = (
        growth + season + 0.1 * calendar["break_length"].to_numpy() + ar1_noise(rng, len(DAYS), 0.7, 0.07)
    )
    visitors = pd.DataFrame(index=DAYS.rename("date"))
    for gate, (level, day_off) in GATES.items():
        own = day_off * calendar["day_off"].to_numpy() + ar1_noise(rng, len(DAYS), 0.4, 0.07)
        visitors[gate] = level * np.exp(shared + own)
    for first, last, _name, kind, gate in OWN_DAYS.to_numpy():
        visitors.loc[first:last, gate] *= 0 if kind == "closed" else 1.8
    return {"gates.csv": visitors.round().astype(int).reset_index(), "days.csv": OWN_DAYS}
