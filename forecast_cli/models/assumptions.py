"""What a forecast of flows rests on that its user may need to overrule."""

import numpy as np
import pandas as pd

from forecast_cli.core.closures import Closures
from forecast_cli.core.forecaster import Details, assumptions
from forecast_cli.core.notices import notice
from forecast_cli.core.robust import median
from forecast_cli.core.snapshot import Array, Snapshot
from forecast_cli.core.text import listed


def assumed_closures(closures: Closures) -> Details:
    """Return a sentence on each kind of closure that a forecast from the snapshot's own origin assumes."""
    snapshot, frequency, said = closures.snapshot, closures.snapshot.frequency, []
    if lasted := closures.open_ended.item():
        said.append(
            notice(
                "ends_closed",
                "The data ends in {periods} of zeros. They are taken for a closure that lasts as long again, and the "
                "range allows for its end. If they only mean no data, delete them. If you know when it ends, "
                "list its days as `closed` in a calendar file.",
                periods=frequency.counted(lasted),
            )
        )

    def dates(steps: np.ndarray) -> str:
        """Return the dates of the marked steps of the horizon, as a short list in words."""
        return listed(snapshot.dates[len(snapshot) :][steps[0]].strftime(frequency.iso_format), 3)

    if closures.unrecorded.any():
        said.append(
            notice(
                "closed_without_rows",
                "These are taken to be closed, since the same times have had no rows: {dates}. "
                "If it is open then, add those rows.",
                dates=dates(closures.unrecorded),
            )
        )
    # That the nights are empty goes without saying.
    is_news = closures.chance < (0.99 if frequency.within_day else np.inf)
    if (inferred := closures.expected & is_news & ~closures.unrecorded & ~closures.listed_ahead).any():
        said.append(
            notice(
                "closed_as_before",
                "These are taken to be closed, since it has been shut at such times before: {dates}.",
                dates=dates(inferred),
            )
        )
    return assumptions(*said)


def unknown_season(snapshot: Snapshot) -> Details:
    """Return a sentence if the forecast goes far into a part of the year that the series has not yet seen."""
    frequency = snapshot.frequency
    if len(snapshot) >= frequency.periods(364) or snapshot.horizon * frequency.days <= 31:
        return {}
    return assumptions(
        notice(
            "season_unknown",
            "There is under a year of data, so the season is unknown. "
            "The further ahead, the more the forecast may miss.",
        )
    )


def latest_shock(snapshot: Snapshot, values: Array, expected: Array, forecast: Array) -> Details:
    """Return a sentence on whether the last week's days that were far from their forecast are taken to last."""
    with np.errstate(divide="ignore", invalid="ignore"):
        misses = np.abs(np.log(values / expected))
    odd = np.flatnonzero(misses[-7:] > np.log(2)) + len(values) - 7
    if len(odd):
        odd = odd[~(misses[odd] <= 2 * pd.Series(misses[-98:-7]).quantile(0.9))]
    # Among counts so small that some are zero, twice the usual is no shock.
    if len(values) < 28 or not len(odd) or (values[-28:] == 0).any():
        return {}
    before, coming = median(values[: odd[0]][-28:]), np.median(forecast[:7])
    dates = listed(snapshot.dates[odd].strftime(snapshot.frequency.iso_format), 3)
    if abs(coming - before) < abs(coming - np.median(values[odd])):
        said = notice(
            "passing_shock",
            "These days were far from the usual, and are taken for a shock that passes: {dates}.",
            dates=dates,
        )
    else:
        said = notice(
            "lasting_shock",
            "These days were far from the usual, and the change is taken to last for now: {dates}.",
            dates=dates,
        )
    return assumptions(said)
