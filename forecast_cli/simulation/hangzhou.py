"""Daily overnight tourists, the Baidu Index of the paper's keywords, and their demand graph."""

import numpy as np
import pandas as pd

from forecast_cli.core.snapshot import Array
from forecast_cli.simulation.hangzhou_keywords import EXPANSIONS
from forecast_cli.simulation.shapes import Word, ar1_noise, chinese_calendar, log_level

DAYS = pd.date_range("2021-01-01", "2024-05-05")
HOLIDAY_WEEKS = ("2023-01-23", "2023-05-01", "2023-10-02")

# People look up food and the metro on the spot, tickets the day before, and beds and routes earlier.
CLOSE = {"杭州地铁线路图": 0, "杭州美食": 0, "杭州西湖": 0, "河坊街": 0}
CLOSE |= {"灵隐寺门票": 1, "杭州景点": 1, "杭州酒店": 2, "杭州游玩路线": 3}
DECOYS = ("青团", "鸡蛋灌饼", "美团", "浙江音乐学院", "杭州天气")
OUTSIDERS = ("杭州房价", "杭州招聘", "杭州社保")
"""Decoys that are not in the demand graph."""

_IN_GRAPH = dict.fromkeys([*EXPANSIONS, *" ".join(EXPANSIONS.values()).split()])
WORDS = {word: Word(0, 0.3) for word in _IN_GRAPH}
WORDS |= {word: Word(lead, 0.08) for word, lead in CLOSE.items()}
WORDS |= {word: Word(None, 0.3) for word in (*DECOYS, *OUTSIDERS)}


def tables(rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """Return the visitors, the searches and the demand graph, each by its file's path."""
    demand = _demand(pd.date_range(DAYS[0], periods=len(DAYS) + max(CLOSE.values())), rng)
    visitors = np.exp(demand[: len(DAYS)] + rng.normal(0, 0.03, len(DAYS)))
    searches = pd.DataFrame({name: _searches(word, demand, rng) for name, word in WORDS.items()}, DAYS)
    return {
        "visitors.csv": pd.DataFrame({"日期": DAYS, "过夜游客量": visitors.round().astype(int)}),
        "baidu/index.csv": searches.reset_index(names="日期"),
        "demand_graph.csv": _demand_graph(searches, rng),
    }


def _demand(days: pd.DatetimeIndex, rng: np.random.Generator) -> Array:
    """Return the log of each day's demand: a level, a yearly season, days off and AR(1) noise."""
    calendar = chinese_calendar(days)
    # The pandemic's two worst spells, and the recovery.
    level = {"2021-01-01": 190e3, "2021-10-01": 230e3, "2022-04-15": 110e3, "2022-08-01": 200e3}
    level |= {"2022-12-15": 120e3, "2023-04-01": 330e3, "2024-05-08": 400e3}
    year = 2 * np.pi * days.day_of_year.to_numpy() / 365.25
    season = -0.12 * np.cos(year) - 0.08 * np.cos(2 * year)
    # A visitor stays the night before a day off.
    free_tomorrow = calendar["day_off"].shift(-1, fill_value=0.0)
    new_year = calendar["holiday"] == "春节"
    holiday = calendar["holiday_break"] * np.where(new_year, 0.05, 0.35)
    effects = 0.16 * free_tomorrow + 0.06 * calendar["day_off"] + holiday
    return log_level(days, level) + season + effects.to_numpy() + ar1_noise(rng, len(days), 0.85, 0.1)


def _searches(word: Word, demand: Array, rng: np.random.Generator) -> np.ndarray:
    """Return a word's daily search index: the demand that it follows, at its lead, with noise of its own."""
    rows = len(DAYS)
    own = (ar1_noise(rng, rows, 0.9, word.noise) + rng.normal(0, word.noise, rows)) / np.sqrt(2)
    followed = word.followed(demand, rows)
    return (rng.uniform(150, 900) * np.exp(rng.uniform(0.6, 1.1) * followed + own)).round().astype(int)


def _demand_graph(searches: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Return a row for each holiday week, seed and related word, whose heat is a random share of its searches."""
    rows = [
        (seed, word, week, round(searches.loc[week:, word].iloc[:7].sum() * rng.uniform(0.5, 1)))
        for week in HOLIDAY_WEEKS
        for seed, words in EXPANSIONS.items()
        for word in words.split()
    ]
    return pd.DataFrame(rows, columns=["种子词", "相关词", "周", "热度"])
