"""Series that seem to have changed their names."""

from difflib import SequenceMatcher

import numpy as np

from forecast_cli.data.dataset import Dataset

_MOST = 10_000
"""Pairs to compare. With more, a whole network has been replaced."""


def likely_renames(datasets: list[Dataset]) -> dict[str, str]:
    """One stops just as another starts, under a like name or at a like level."""
    if len(datasets) < 2:
        return {}
    frequency = datasets[0].frequency
    spans = np.array([frequency.numbers(each.target.index.to_numpy()[[0, -1]]) for each in datasets])
    ended, begun = (np.flatnonzero(spans[:, 1] < spans.max()), np.flatnonzero(spans[:, 0] > spans.min()))
    pause = spans[begun, 0] - spans[ended, 1][:, None]
    pairs = []
    for old, new in np.argwhere((pause > 0) & (pause <= frequency.short_gap + 1))[:_MOST]:
        before, after = datasets[ended[old]], datasets[begun[new]]
        names = str(before.series), str(after.series)
        periods = frequency.cycle if frequency.by_day else 1
        levels = before.target.iloc[-periods:].mean(), after.target.iloc[:periods].mean()
        like_level = min(levels) / max(levels) if min(levels) > 0 else 0
        like_name = SequenceMatcher(None, *names).ratio()
        if like_name > 0.7 or like_level > 0.6:
            pairs.append((like_name + like_level, *names))
    found: dict[str, str] = {}
    for _likeness, old_name, new_name in sorted(pairs, reverse=True):
        if old_name not in found and new_name not in found.values():
            found[old_name] = new_name
    return found
