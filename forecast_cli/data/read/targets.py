"""Where in the main table the target is, for one series or for many."""

from dataclasses import dataclass

import numpy as np

from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _, listed
from forecast_cli.data.errors import NeedsKeys
from forecast_cli.data.read.parts import code_columns, without_totals
from forecast_cli.data.read.rows import Pick, groups, whole
from forecast_cli.data.read.searches import Keywords, keywords_in
from forecast_cli.data.read.table import Table
from forecast_cli.data.spec import DatasetSpec


@dataclass(frozen=True)
class Targets:
    by_series: dict[str | None, tuple[str, Pick]]
    """The name and place of each target. A lone series has no label."""
    label: str | None
    """The column whose values name the series, if there is one."""
    main: Keywords
    """The table, and all the series in it."""


def series_in(table: Table, spec: DatasetSpec) -> Keywords:
    """All that could be the target: the number columns or, in a long table, the labels."""
    if isinstance(spec.series, str) and spec.series in table.columns:
        table = without_totals(table, [spec.series])
        columns = [name for name in table.measures if name != spec.series]
        return Keywords(table, {name: {"total": whole(table, name)} for name in columns}, is_export=False)
    in_rows = not set(_named(spec)) <= set(table.columns) or (spec.series == "all" and not spec.aggregate)
    return keywords_in(table, None, by_labels=in_rows)


def _named(spec: DatasetSpec) -> list[str]:
    return spec.series if isinstance(spec.series, list) else [spec.target] if spec.target else []


def targets_in(table: Table, spec: DatasetSpec) -> Targets:
    label = spec.series if isinstance(spec.series, str) and spec.series in table.columns else None
    if isinstance(spec.series, str) and spec.series != "all":
        table.column(spec.series, "series")
    main = series_in(table, spec)
    table = main.table
    offered = {name: pick for name, pick in main.by_name().items() if name not in spec.known}
    codes = [] if _named(spec) or len(offered) < 2 else code_columns(table)
    names = _named(spec) or [name for name, pick in offered.items() if pick.column not in codes]
    if not names:
        raise NeedsKeys(
            _(
                "{where} has no column of numbers. It has: {names}. If each row is one visit, set "
                "`aggregate: count`.",
                where=table.where,
                names=listed(table.columns) or _("dates"),
            ),
            keys=["aggregate"],
        )
    if len(names) > 1 and not _named(spec) and (label or spec.series != "all"):
        raise NeedsKeys(
            _(
                "{where} has several series. Set `target` to one of: {names}.",
                where=table.where,
                names=listed(names, 30),
            ),
            keys=["target"],
        )
    offered |= {name: whole(table, name) for name in table.columns if name not in offered}
    for name in names:
        if name not in offered:
            raise table.no_column(
                name, "series" if isinstance(spec.series, list) else "target", list(offered)
            )
    if label is None:
        return Targets({name if spec.series else None: (name, offered[name]) for name in names}, None, main)

    labels = table.columns[label].texts
    if (labels == "").any():
        raise InputError(
            _("{place} is empty. Label every row.", place=table.place(int(np.argmax(labels == "")), label))
        )
    by_label = groups(labels, table.records)
    return Targets({key: (names[0], Pick(names[0], rows)) for key, rows in by_label.items()}, label, main)
