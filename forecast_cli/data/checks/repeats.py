"""Rows that were loaded twice, and differ only in something like the number of the upload."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import listed
from forecast_cli.data.findings import Finding, warning
from forecast_cli.data.read.cells import group_ids
from forecast_cli.data.series.sums import Target
from forecast_cli.data.totals import JOINER

_CHANCE, _CHANCE_IN_LOG = 0.05, 1e-5
"""How rarely rows must pair up as they do by chance. In a log, equal rows come in clusters."""
_UPLOAD = re.compile(
    r"(?i)\d|load|batch|file|cop[yi]|source|[ei][mx]port|version|批|文件|来源|导[入出]|上传|版本"
)


def require_rows_once(target: Target, confirmed: list[str]) -> Iterator[Finding]:
    """Raise an error for a stretch in which every value comes twice. Yield a warning for other extra rows."""
    flow, own, clock = target.flow, target.rows, target.flow.clock
    # A part's last label may only name an upload.
    places = group_ids(np.array([name.rpartition(JOINER)[0] for name in own.part_names]))
    rows = pd.DataFrame({"time": own.table.dates[own.records], "period": own.periods, "value": own.values})
    rows = rows.assign(part=own.parts, place=places[own.parts])
    rows = rows[~np.isnan(own.values + flow.at(own.periods))]
    words = " ".join([*own.part_headings, *own.part_names]).strip()
    # One gate may have been loaded twice, or the uploads may themselves have been taken for the parts.
    for keys in (["part", "time"], ["time"], ["place", "time"])[: 2 + places.any()]:
        for first, last in _repeated(rows, keys, _CHANCE_IN_LOG if target.is_log else _CHANCE):
            # Those who came in may be given again as those who went out.
            are_twins = words and not _UPLOAD.search(words) and last - first == np.ptp(rows["period"])
            if not (clock.is_confirmed(first, confirmed) or are_twins):
                times = rows["time"][rows["period"].between(first, last)]
                raise refusal(
                    "rows_loaded_twice",
                    "{where}: each value of {name} comes twice on {dates}, or more often, as if those rows "
                    "had been loaded again. Delete the copies. If all are real, set `confirmed: {date}`.",
                    where=own.table.where,
                    name=flow.name,
                    dates=listed(times.dt.strftime("%Y-%m-%d").unique()),
                    date=clock.text(first),
                )
    extra = [] if target.is_log else rows["period"][rows.duplicated(["time", "part"])].unique()
    if dates := [clock.text(period) for period in extra if not clock.is_confirmed(period, confirmed)]:
        yield warning(
            "extra_rows",
            "{name} has more rows than usual for {dates}, and they are added up. If one corrects another, "
            "delete the old one; or else list those dates under `confirmed`.",
            name=flow.name,
            dates=listed(dates, 5),
        )


def _repeated(rows: pd.DataFrame, keys: list[str], chance: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the first and last period of each stretch whose values all come twice or thrice, beyond such a `chance`."""
    counted = rows[rows["value"] != 0]
    if not counted.duplicated([*keys, "value"]).any():
        return
    copies = counted.groupby([*keys, "value"]).size()
    cells = rows.groupby(keys)["period"].agg(["first", "size"]).loc[copies.index.droplevel("value").unique()]
    periods, sizes = cells.to_numpy().T
    are_equal = min((counted["value"].value_counts(normalize=True) ** 2).sum(), 0.5)
    for times in (2, 3):
        paired = (copies % times == 0).groupby(level=keys).all().to_numpy()
        for start, stop in stretches(paired):
            length, others = stop - start, len(paired) - (stop - start)
            share = max((paired.sum() - length) / max(others, 1), np.mean(sizes > 1) * are_equal)
            is_unlikely = len(paired) * share**length < (chance if others else _CHANCE_IN_LOG)
            if is_unlikely and (not others or sizes[start:stop].mean() >= 1.4 * sizes[~paired].mean()):
                yield periods[start:stop].min(), periods[start:stop].max()
