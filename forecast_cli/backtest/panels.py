"""The series of a run that share their dates, and so their origins."""

from dataclasses import replace

import pandas as pd

from forecast_cli.data.dataset import Data, Dataset

GROUP = 24
"""The most series that one unit of work forecasts."""
ELDERS = 4
"""Every group also sees this many of the oldest series, so that a group of new ones has some to learn from."""


def on_shared_dates(data: Data, is_network: bool = False) -> list[Dataset] | None:
    """Each series, carried on with gaps to the last date of any. None if they have no dates in common."""
    if len(data.datasets) < 2 or not data.has_real_dates:
        return None
    newest = max(data.datasets, key=lambda dataset: dataset.target.index[-1]).target.index
    firsts = [each.target.index[0] for each in data.datasets]
    dates = pd.date_range(min(firsts), newest[-1], freq=newest.freq)
    starts = dates.get_indexer(pd.DatetimeIndex(firsts))
    if (starts < 0).any():
        return None  # Such as weeks that begin on different days.
    padded = [
        replace(each, target=each.target.reindex(dates[start:]), is_part=is_network)
        for start, each in zip(starts, data.datasets, strict=True)
    ]
    return padded if is_network or 2 * sum(map(has_retired, padded)) < len(padded) else None


def is_silent(dataset: Dataset) -> bool:
    return len(dataset) - 1 - dataset.last_observed > dataset.frequency.short_gap


def has_retired(dataset: Dataset) -> bool:
    return len(dataset) - 1 - dataset.last_observed > dataset.longest_silence


def is_long_gone(dataset: Dataset) -> bool:
    return len(dataset) - 1 - dataset.last_observed > dataset.frequency.memory // 4


def groups(panel: list[Dataset]) -> dict[str | None, tuple[Dataset, ...]]:
    """The series that each is forecast with. By age, so that one that opens later changes no earlier group."""
    by_age = sorted(panel, key=lambda dataset: (-len(dataset), str(dataset.series)))
    found: dict[str | None, tuple[Dataset, ...]] = {}
    for start in range(0, len(by_age), GROUP):
        own = by_age[start : start + GROUP]
        seen = tuple(dict.fromkeys([*by_age[:ELDERS], *own]))
        found |= {dataset.series: seen for dataset in own}
    return found
