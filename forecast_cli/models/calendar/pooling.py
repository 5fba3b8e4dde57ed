"""What a young series of a panel borrows from the older ones: the holidays and the seasons that it has not seen."""

from dataclasses import replace

import numpy as np

from forecast_cli.core.periods import YEAR
from forecast_cli.core.snapshot import Snapshot

HEAD_START_DAYS = 90


def longest_series(snapshot: Snapshot) -> Snapshot | None:
    """The panel's oldest series as one, in which each weighs the same. None unless they know more than this one."""
    if (panel := snapshot.panel) is None or snapshot.target.min() < 0:
        return None
    oldest, days = max(panel.snapshots, key=len), snapshot.frequency.days
    # A year of its own months says more than other series' do, but holidays need a second look.
    grown = (2 if snapshot.frequency.by_day else 1) * YEAR
    if len(snapshot) * days >= grown or (len(oldest) - len(snapshot)) * days < HEAD_START_DAYS:
        return None

    def joined() -> Snapshot | None:
        old = [
            each
            for each in panel.snapshots
            if len(each) == len(oldest) and each.target.min() >= 0 and each.target.any()
        ]
        if not old:
            return None
        mean = np.mean([each.target / each.target.mean() for each in old], axis=0)
        return replace(oldest, target=mean, observed=np.mean([each.observed for each in old], axis=0) > 0.5)

    return panel.once("longest series", joined)
