"""The `split:` section that fits a user's series."""

from statistics import median_high

from forecast_cli.core.errors import refusal
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import _
from forecast_cli.data.dataset import Dataset

_SPLITS = {
    Frequency.DAILY: (7, 7, 364, 28),
    Frequency.WEEKLY: (4, 1, 52, 4),
    Frequency.MONTHLY: (3, 1, 24, 1),
    Frequency.QUARTERLY: (2, 1, 8, 1),
    Frequency.YEARLY: (1, 1, 5, 1),
}
"""The horizon, the step, the longest test and the refit."""
_DAYS_WITHIN_DAY = (1, 1, 28, 7)
"""The same for hours and minutes, in days."""


def proposed_split(datasets: list[Dataset], reasons: list[str]) -> dict[str, int]:
    """Return a split that tests on the last fifth, up to a year or two, but leaves a season. Adds to `reasons`."""
    rows = median_high(map(len, datasets))
    frequency = datasets[0].frequency
    horizon, step, longest, refit = _SPLITS.get(frequency) or map(frequency.periods, _DAYS_WITHIN_DAY)
    if rows < 5:
        raise refusal("too_few_rows", "too few rows: 5 needed, {rows} given.", rows=rows)
    test = min(rows // 5, longest)
    if rows > frequency.season:
        test = min(test, rows - frequency.season)
    else:
        reasons.append(
            _(
                "seasonal_naive, the baseline of every run, needs {length} before the test, so it will be "
                "reported as failed.",
                length=frequency.counted(frequency.season),
            )
        )
    if test < horizon:
        horizon = step = 1
    return {"test": test - (test - horizon) % step, "horizon": horizon, "step": step, "refit": refit}
