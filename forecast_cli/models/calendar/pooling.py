"""What a young series of a panel borrows from the older ones: the holidays and the seasons that it has not seen."""

from dataclasses import replace

import numpy as np

from forecast_cli.core.periods import YEAR, Frequency
from forecast_cli.core.snapshot import Snapshot

HEAD_START_DAYS = 90


def is_young(rows: int, longest: int, frequency: Frequency) -> bool:
    """Return whether a series of this many rows has something to learn from its panel's longest."""
    # A year of its own months says more than other series' do, but holidays need a second look.
    grown = (2 if frequency.by_day else 1) * YEAR
    return rows * frequency.days < grown and (longest - rows) * frequency.days >= HEAD_START_DAYS


def oldest_series(snapshot: Snapshot) -> Snapshot | None:
    """Return the panel's oldest series as one, in which each weighs the same. None unless this one is young."""
    assert snapshot.panel is not None
    panel, oldest = snapshot.panel, max(snapshot.panel.snapshots, key=len)
    old = [
        each
        for each in panel.snapshots
        if len(each) == len(oldest) and each.target.min() >= 0 and each.target.any()
    ]
    if not old or snapshot.target.min() < 0 or not is_young(len(snapshot), len(oldest), snapshot.frequency):
        return None
    mean = np.mean([each.target / each.target.mean() for each in old], axis=0)
    return replace(oldest, target=mean, observed=np.mean([each.observed for each in old], axis=0) > 0.5)
