"""The series of a run that share their dates, and so their origins."""

from dataclasses import replace

import pandas as pd

from forecast_cli.data.dataset import Data, Dataset

GROUP = 24
"""The most series that one unit of work forecasts."""
REFERENCE_SERIES = 4
"""Every group also sees this many of the oldest series, so that a group of new ones has some to learn from."""


def on_shared_dates(data: Data, is_network: bool) -> list[Dataset]:
    """Return each series, carried on with gaps to the last date of any, or an empty list if they make no panel.

    They make none if their dates do not line up or, outside a network, if half or more have retired.
    """
    if len(data.datasets) < 2 or not data.has_real_dates:
        return []
    newest = max(data.datasets, key=lambda dataset: dataset.target.index[-1]).target.index
    firsts = [each.target.index[0] for each in data.datasets]
    dates = pd.date_range(min(firsts), newest[-1], freq=newest.freq)
    starts = dates.get_indexer(pd.DatetimeIndex(firsts))
    if (starts < 0).any():
        return []  # Such as weeks that begin on different days.
    padded = [
        replace(each, target=each.target.reindex(dates[start:]), is_part=is_network)
        for start, each in zip(starts, data.datasets, strict=True)
    ]
    return padded if is_network or 2 * sum(map(has_retired, padded)) < len(padded) else []


def _silence(dataset: Dataset) -> int:
    """Return how many periods have passed since the series' last value."""
    return len(dataset) - 1 - dataset.last_observed


def is_silent(dataset: Dataset) -> bool:
    """Return whether the series ends in more missing periods than a short gap has."""
    return _silence(dataset) > dataset.frequency.short_gap


def has_retired(dataset: Dataset) -> bool:
    """Return whether the series has had no value for so long that it no longer counts as open."""
    return _silence(dataset) > dataset.longest_silence


def is_long_gone(dataset: Dataset) -> bool:
    """Return whether the series has had no value for over a quarter of `frequency.memory`: for days, 13 weeks."""
    return _silence(dataset) > dataset.frequency.memory // 4


def groups(panel: list[Dataset]) -> dict[str | None, tuple[Dataset, ...]]:
    """Return, by name, the group of series that each is forecast with.

    Groups go by age, so that a series that opens later changes no earlier group.
    """
    by_age = sorted(panel, key=lambda dataset: (-len(dataset), str(dataset.series)))
    found: dict[str | None, tuple[Dataset, ...]] = {}
    for start in range(0, len(by_age), GROUP):
        own = by_age[start : start + GROUP]
        seen = tuple(dict.fromkeys([*by_age[:REFERENCE_SERIES], *own]))
        found |= {dataset.series: seen for dataset in own}
    return found
