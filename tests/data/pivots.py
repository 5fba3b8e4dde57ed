"""One long table, written in a random layout, with the `layout` key that describes it."""

import random
from dataclasses import dataclass

import pandas as pd
from openpyxl.utils import get_column_letter

SPANS = [
    (pd.date_range("2019-01", periods=36, freq="MS"), ["year", "month"]),
    (pd.date_range("2019-04", periods=18, freq="MS"), ["date"]),
    (pd.date_range("2019-01", periods=12, freq="QS"), ["year", "quarter"]),
    (pd.date_range("2019-12-30", periods=60, freq="W-MON"), ["year", "week"]),
    (pd.date_range("2023-12-01", "2024-02-29"), ["year", "month", "day"]),
    (pd.date_range("2024-03-04", periods=20), ["date"]),
    (pd.date_range("2024-03-04", periods=72, freq="h"), ["date", "hour"]),
]
GERMAN = ["Jan", "Feb", "Mrz", "Apr", "Mai", "Jun", "Jul", "Aug", "Sep", "Okt", "Nov", "Dez"]
LANGUAGES = [
    {
        "Site": ("Site", ["Old Mill", "Castle", "Zoo"]),
        "number": "Visitors",
        "total": "Total",
        "date": ("Date", "{d:%Y-%m-%d}"),
        "year": ("Year", "{year}"),
        "quarter": ("Quarter", "Q{d.quarter}"),
        "month": ("Month", "{d:%B}"),
        "week": ("Week", "W{d.week}"),
        "day": ("Day", "{d.day}"),
        "hour": ("Hour", "{d:%H:%M}"),
    },
    {
        "Site": ("景区", ["西湖", "灵隐寺", "千岛湖"]),
        "number": "游客量",
        "total": "合计",
        "date": ("日期", "{d.year}年{d.month}月{d.day}日"),
        "year": ("年份", "{year}年"),
        "quarter": ("季度", "第{d.quarter}季度"),
        "month": ("月份", "{d.month}月"),
        "week": ("周次", "第{d.week}周"),
        "day": ("日", "{d.day}日"),
        "hour": ("时段", "{d.hour}时"),
    },
    {
        "Site": ("Ort", ["Burg", "Hafen", "Tierpark"]),
        "number": "Besucher",
        "total": "Summe",
        "date": ("Datum", "{d:%Y/%m/%d}"),
        "year": ("Jahr", "{year}"),
        "quarter": ("Quartal", "{d.quarter}. Quartal"),
        "month": ("Monat", "{month}"),
        "week": ("KW", "{d.week}"),
        "day": ("Tag", "{d.day}"),
        "hour": ("Uhrzeit", "{d.hour}-{next} Uhr"),
    },
]
TREACHEROUS = ["Total Wine", "Annual pass", "Group rate", "北门总数"]
"""Real parts, whose names sound like summaries."""


@dataclass
class Pivot:
    rows: list[list]
    layout: list[dict]
    target: str | None
    expected: dict[pd.Timestamp, int]
    sum_of_parts: int
    sum_of_totals: int


def random_pivot(rng: random.Random, labels: list[str] | None = None) -> Pivot:
    (dates, parts), words = rng.choice(SPANS), rng.choice(LANGUAGES)
    sites = (labels or words["Site"][1])[: rng.choice([1, 2, 3])]
    roles = parts + ["Site"] * (len(sites) > 1)

    def spelt(role, site, d):
        fields = {"year": d.isocalendar().year if "week" in parts else d.year, "month": GERMAN[d.month - 1]}
        return site if role == "Site" else words[role][1].format(d=d, next=d.hour + 1, **fields)

    records = [
        {role: spelt(role, site, d) for role in roles} | {"n": rng.randrange(3000, 9000), "key": (site, d)}
        for site in sites
        for d in dates
    ]
    # A title may hold the label and the coarsest parts of the date, as long as one part is left.
    titled = parts[: min(rng.choice([0, 0, 0, 1, 2]), len(parts) - 1)]
    titled = roles[len(parts) :] * (rng.random() < 0.25) + titled
    others = [role for role in roles if role not in titled]
    if rng.random() < 0.5:
        rng.shuffle(others)
    down = [role for role in others if rng.random() < 0.6]
    across = [role for role in others if role not in down]

    cells, layout, top, left = {}, [], 0, 0
    in_totals = 0
    side_by_side, once, totals, gap = (rng.random() < share for share in (0.3, 0.4, 0.3, 0.7))
    for title, block in _grouped(records, titled).items():
        first_row, first_column = top + bool(title) + max(len(across), 1), left + max(len(down), 1)
        rows, columns = (
            {key: at for at, key in enumerate(_grouped(block, own), first)}
            for own, first in ((down, first_row), (across, first_column))
        )
        headings = {get_column_letter(left + at + 1): role for at, role in enumerate(down)}
        headings |= {first_row - len(across) + at + 1: role for at, role in enumerate(across)}
        if title:
            cells[top, left] = " ".join(title)
            headings[f"{get_column_letter(left + 1)}{top + 1}"] = titled
        for at, role in enumerate(down):
            cells[first_row - 1, left + at] = words[role][0]
        if not across:
            cells[first_row - 1, first_column] = words["number"]
        if not down:
            cells[first_row, left] = words["number"]
        for row, at, text in _labels(rows, once):
            cells[row, left + at] = text
        for column, at, text in _labels(columns, once):
            cells[first_row - len(across) + at, column] = text
        for record in block:
            cells[rows[_key(record, down)], columns[_key(record, across)]] = record["n"]
        bottom, right = first_row + len(rows), first_column + len(columns)
        span = f"{get_column_letter(first_column + 1)}{first_row + 1}:{get_column_letter(right)}{bottom}"
        layout.append({"cells": span, "headings": headings})
        if totals and down:
            cells[bottom, left] = words["total"]
            for column in columns.values():
                cells[bottom, column] = sum(cells.get((row, column), 0) for row in rows.values())
                in_totals += cells[bottom, column]
            bottom += 1
        top, left = (0, right + gap) if side_by_side else (bottom + gap, 0)

    height, width = (max(own) + 1 for own in zip(*cells, strict=True))
    grid = [[cells.get((row, column), "") for column in range(width)] for row in range(height)]
    site = rng.choice(sites)
    expected = {record["key"][1]: record["n"] for record in records if record["key"][0] == site}
    in_parts = sum(record["n"] for record in records)
    return Pivot(grid, layout, site if len(sites) > 1 else None, expected, in_parts, in_totals)


def _key(record, roles):
    return tuple(record[role] for role in roles)


def _grouped(records, roles):
    """Sorted by the first role, then the second, each in the order in which its values first come."""
    ranks = {role: list(dict.fromkeys(record[role] for record in records)) for role in roles}
    groups = {}
    for record in sorted(records, key=lambda record: [ranks[role].index(record[role]) for role in roles]):
        groups.setdefault(_key(record, roles), []).append(record)
    return groups


def _labels(positions, once):
    """With `once`, a heading that several lines share stands only in the first, as in merged cells."""
    before = ()
    for key, position in positions.items():
        for at, text in enumerate(key):
            if not (once and key[: at + 1] == before[: at + 1]):
                yield position, at, text
        before = key
