"""Rows that were loaded twice, and differ only in something like the number of the upload."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from forecast_cli.core.notices import notice
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import _, listed
from forecast_cli.data.checks.part import Part
from forecast_cli.data.errors import NeedsKeys

_CHANCE, _CHANCE_IN_LOG = 0.05, 1e-5
"""How rarely rows must pair up as they do by chance. In a log, equal rows come in clusters."""


def repeat_warnings(whole: Part, rows: pd.DataFrame, is_log: bool) -> Iterator[str]:
    """A stretch in which every value comes twice is refused. Other extra rows may be real."""
    extra = rows["period"][rows.duplicated(["time", "part"])]
    has_pairs = rows[rows["value"] != 0].duplicated(["time", "value"]).any()
    # One gate may have been loaded twice, or the uploads may themselves have been taken for the parts.
    for keys in (["time"], ["place", "time"], ["part", "time"]) if has_pairs else ():
        for first, last in _doubled(rows, keys, _CHANCE_IN_LOG if is_log else _CHANCE):
            if not whole.is_confirmed(first):
                days = pd.DatetimeIndex(rows["time"][rows["period"].between(first, last)]).sort_values()
                raise NeedsKeys(
                    _(
                        "{where}: each value of {name} comes twice on {dates}, as if those rows had been loaded "
                        "twice. Delete one copy. If both are real, set `confirmed: {date}`.",
                        where=whole.where,
                        name=whole.name,
                        dates=listed(days.strftime("%Y-%m-%d").unique()),
                        date=whole.date(first),
                    ),
                    keys=["confirmed"],
                )
    if not is_log and (dates := [whole.date(row) for row in np.unique(extra) if not whole.is_confirmed(row)]):
        yield notice(
            "extra_rows",
            "{name} has more rows than usual for {dates}, and they are added up. If one corrects another, "
            "delete the old one; or else list those dates under `confirmed`.",
            name=whole.name,
            dates=listed(dates, 5),
        )


def _doubled(rows: pd.DataFrame, keys: list[str], chance: float) -> Iterator[tuple[int, int]]:
    """The first and last period of each stretch that has more rows than usual, all of them in pairs."""
    counted = rows[rows["value"] != 0]
    is_paired = (counted.groupby([*keys, "value"]).size() % 2 == 0).groupby(level=keys).all()
    cells = rows.groupby(keys)["period"].agg(["first", "size"]).loc[is_paired.index]
    paired, periods, sizes = is_paired.to_numpy(), cells["first"].to_numpy(), cells["size"].to_numpy()
    are_equal = min((counted["value"].value_counts(normalize=True) ** 2).sum(), 0.5)
    for start, stop in stretches(paired):
        length, others = stop - start, len(paired) - (stop - start)
        share = max((paired.sum() - length) / max(others, 1), np.mean(sizes > 1) * are_equal)
        is_unlikely = others and len(paired) * share**length < chance
        if is_unlikely and sizes[start:stop].mean() >= 1.4 * sizes[~paired].mean():
            yield periods[start:stop].min(), periods[start:stop].max()
