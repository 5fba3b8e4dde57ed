"""Which of a table's variables a `search` entry asks for."""

import re
from collections.abc import Collection

from forecast_cli.core.errors import refusal
from forecast_cli.core.options import as_list
from forecast_cli.core.text import N_, listed
from forecast_cli.data.read.cells import letter, no_column, position_of
from forecast_cli.data.read.table import Table
from forecast_cli.data.series.variables import Cells, Variables, full_name
from forecast_cli.data.spec import SearchSpec

Summands = dict[str, list[Cells]]
"""Variables by name, each as the cells that add up to it: a keyword's total may be its PC and mobile searches."""
_RANGE = re.compile(r"[A-Za-z]{1,3}:[A-Za-z]{1,3}")


def chosen_keywords(offered: Variables, entry: SearchSpec, taken: Collection[Cells]) -> Summands:
    """Return the keywords that `entry` asks for and this table has. `taken` are the target and the known columns."""
    table, by_name = offered.table, offered.by_name

    def is_free(cells: Cells) -> bool:
        """Return whether these cells are neither the target's nor a known column's."""
        return not any(column == cells.column and cells.records[0] in records for column, records in taken)

    chosen: Summands = {}
    if (names := _named_columns(entry, table)) is None:
        inside = table.columns if entry.columns == "all" else _in_range(table, str(entry.columns))
        for keyword, terminals in offered.by_terminal.items():
            if all(cells.column in inside and is_free(cells) for cells in terminals.values()):
                chosen |= _on_terminals(table, keyword, terminals, entry)
        return chosen
    for name in names:
        if name in offered.by_terminal:
            chosen |= _on_terminals(table, name, offered.by_terminal[name], entry)
        elif name in by_name or name in table.columns:
            chosen[name] = [by_name.get(name, Cells(name, table.records))]
    if clashes := [name for name, summands in chosen.items() if not all(map(is_free, summands))]:
        raise refusal(
            "target_as_keyword",
            "search: {names} is the target or a known column, so it is no keyword.",
            names=listed(clashes),
        )
    return chosen


def require_keywords(entry: SearchSpec, offers: list[Variables], any_chosen: bool) -> None:
    """Raise an error if `entry` names a keyword that none of its tables has, or finds none at all."""
    table = offers[0].table
    names = {name for each in offers for name in (*each.by_terminal, *each.by_name, *each.table.columns)}
    for name in _named_columns(entry, table) or ():
        if name not in names:
            raise no_column(table.where, name, "search", sorted(names))
    if entry.columns and not any_chosen:
        raise refusal(
            "no_keywords",
            N_("search: {where} has no column of numbers to use as a keyword.")
            if entry.path
            else N_(
                "search: {where} has no column of numbers to use as a keyword. The target and `known` "
                "columns do not count. Remove this `search` entry."
            ),
            where=table.where,
        )


def _named_columns(entry: SearchSpec, table: Table) -> list[str] | None:
    """Return the names under the entry's `columns`, or None if that is `all` or a range such as HF:IX."""
    is_range = str(entry.columns) not in table.columns and _RANGE.fullmatch(str(entry.columns))
    return None if entry.columns == "all" or is_range else as_list(entry.columns)


def _in_range(table: Table, span: str) -> set[str]:
    """Return the headings of the columns in a spreadsheet range."""
    first, last = sorted(map(position_of, span.split(":")))
    end = max((column.positions[0] for column in table.columns.values()), default=0)
    if not table.is_plain:
        raise refusal(
            "range_of_rows",
            "columns: the keywords of {where} are in rows, so list them by name.",
            where=table.where,
        )
    if last > end:
        raise refusal(
            "range_too_wide",
            "columns: {columns} runs past {column}, the last column of {where}.",
            columns=span,
            column=letter(end),
            where=table.where,
        )
    return {name for name, column in table.columns.items() if first <= column.positions[0] <= last}


def _on_terminals(table: Table, keyword: str, terminals: dict[str, Cells], entry: SearchSpec) -> Summands:
    """Return one keyword's searches on each device that the entry asks for."""
    chosen = {}
    for terminal in entry.terminals:
        if terminal in terminals:
            chosen[full_name(keyword, terminal)] = [terminals[terminal]]
        elif terminal == "total" and len(terminals) == 2:
            chosen[keyword] = list(terminals.values())
        elif entry.terminals == ["total"]:
            chosen |= {full_name(keyword, only): [cells] for only, cells in terminals.items()}
        else:
            raise refusal(
                "no_such_terminal",
                "terminals: {where} has no {terminal} series for {keyword}, only {names}.",
                where=table.where,
                terminal=terminal,
                keyword=keyword,
                names=listed(terminals),
            )
    return chosen
