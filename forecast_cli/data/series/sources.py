"""The keywords and known columns that go with each target."""

from collections.abc import Callable
from itertools import chain

from forecast_cli.core.errors import refusal
from forecast_cli.data.series.keywords import Summands, chosen_keywords, require_keywords
from forecast_cli.data.series.observations import Observer
from forecast_cli.data.series.reading import Role
from forecast_cli.data.series.regressors import (
    Regressors,
    is_in_main_table,
    joined_exports,
    regressors_of,
    searches_elsewhere,
    without_copy,
)
from forecast_cli.data.series.sums import Target
from forecast_cli.data.series.targets import Choice, series_columns
from forecast_cli.data.series.variables import Cells, Variables


def regressors_by_series(
    offered: Variables, choices: list[Choice], targets: list[Target], observer: Observer
) -> Callable[[Target], list[Regressors]]:
    """Return a function that gives one series' keywords and known columns. Those that all share are read now.

    Where labels name the series, each has its own rows of the main file's.
    """
    table, reading = offered.table, observer.reading
    spec, labelled_by = reading.spec, series_columns(table, reading.spec)
    taken = [choice.cells for choice in choices]
    for name in spec.known:
        table.column(name, "known")
        if name in dict(taken):
            raise refusal(
                "target_as_known", "known: {name} is the target, which is not known in advance.", name=name
            )
    if labelled_by:
        taken = [Cells(name, table.records) for name in (taken[0].column, *labelled_by)]
    known = {name: [Cells(name, table.records)] for name in spec.known}
    taken += chain(*known.values())

    beside: list[tuple[Summands, Role, int]] = [(known, "known", 1)]
    elsewhere: list[Regressors] = []
    for entry in spec.search:
        if is_in_main_table(entry, reading):
            chosen = chosen_keywords(offered, entry, taken)
            require_keywords(entry, [offered], bool(chosen))
            beside.append((chosen, "search" if entry.columns == "all" else "early_search", entry.split))
        else:
            elsewhere += searches_elsewhere(entry, taken, reading)
    for target in targets:
        elsewhere = [without_copy(table, target) for table in elsewhere]
    beside = [each for each in beside if each[0]]
    shared = [regressors_of(observer, *each) for each in beside if not labelled_by]
    shared += joined_exports(elsewhere)

    def regressors(target: Target) -> list[Regressors]:
        """Return one series' regressors."""
        own = []
        for variables, role, split in beside if labelled_by else ():
            narrowed = {
                name: [Cells(cells.column, target.cells.records) for cells in each]
                for name, each in variables.items()
            }
            own.append(regressors_of(observer, narrowed, role, split))
        return own + shared

    return regressors
