"""Rows that were loaded twice, and differ only in something like the number of the upload."""

import re
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.notices import notice
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import _, listed
from forecast_cli.data.checks.part import Part

_CHANCE, _CHANCE_IN_LOG = 0.05, 1e-5
"""How rarely rows must pair up as they do by chance. In a log, equal rows come in clusters."""
_UPLOAD = re.compile(
    r"(?i)\d|load|batch|file|cop[yi]|source|[ei][mx]port|version|批|文件|来源|导[入出]|上传|版本"
)


def repeat_warnings(whole: Part, rows: pd.DataFrame, is_log: bool, labels: str) -> Iterator[str]:
    """A stretch in which every value comes twice is refused. Other extra rows may be real.

    `labels` are the words that tell the parts apart, with their headings.
    """
    extra = rows["period"][rows.duplicated(["time", "part"])]
    has_pairs = rows[rows["value"] != 0].duplicated(["time", "value"]).any()
    # One gate may have been loaded twice, or the uploads may themselves have been taken for the parts.
    for copies, keys in product((2, 3), (["time"], ["place", "time"], ["part", "time"])) if has_pairs else ():
        for first, last in _repeated(rows, keys, copies, _CHANCE_IN_LOG if is_log else _CHANCE):
            # Those who came in may be given again as those who went out.
            are_twins = labels and not _UPLOAD.search(labels) and last - first == np.ptp(rows["period"])
            if not (whole.is_confirmed(first) or are_twins):
                days = pd.DatetimeIndex(rows["time"][rows["period"].between(first, last)]).sort_values()
                raise InputError(
                    _(
                        "{where}: each value of {name} comes twice on {dates}, or more often, as if those rows "
                        "had been loaded again. Delete the copies. If all are real, set `confirmed: {date}`.",
                        where=whole.where,
                        name=whole.name,
                        dates=listed(days.strftime("%Y-%m-%d").unique()),
                        date=whole.date(first),
                    )
                )
    if not is_log and (dates := [whole.date(row) for row in np.unique(extra) if not whole.is_confirmed(row)]):
        yield notice(
            "extra_rows",
            "{name} has more rows than usual for {dates}, and they are added up. If one corrects another, "
            "delete the old one; or else list those dates under `confirmed`.",
            name=whole.name,
            dates=listed(dates, 5),
        )


def _repeated(rows: pd.DataFrame, keys: list[str], copies: int, chance: float) -> Iterator[tuple[int, int]]:
    """The first and last period of each stretch that has extra rows, or is the whole file, all in `copies`."""
    counted = rows[rows["value"] != 0]
    is_paired = (counted.groupby([*keys, "value"]).size() % copies == 0).groupby(level=keys).all()
    cells = rows.groupby(keys)["period"].agg(["first", "size"]).loc[is_paired.index]
    paired, periods, sizes = is_paired.to_numpy(), cells["first"].to_numpy(), cells["size"].to_numpy()
    are_equal = min((counted["value"].value_counts(normalize=True) ** 2).sum(), 0.5)
    for start, stop in stretches(paired):
        length, others = stop - start, len(paired) - (stop - start)
        share = max((paired.sum() - length) / max(others, 1), np.mean(sizes > 1) * are_equal)
        is_unlikely = len(paired) * share**length < (chance if others else _CHANCE_IN_LOG)
        if is_unlikely and (not others or sizes[start:stop].mean() >= 1.4 * sizes[~paired].mean()):
            yield periods[start:stop].min(), periods[start:stop].max()
