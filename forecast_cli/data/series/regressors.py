"""Keywords and known columns, read from the main file or from others, each at the frequency of its file."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError, refusal
from forecast_cli.core.notices import coded
from forecast_cli.core.options import as_list
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import listed, ngettext
from forecast_cli.data import limits
from forecast_cli.data.clock import Clock
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.findings import detail
from forecast_cli.data.read.cells import shown
from forecast_cli.data.read.joining import continue_one_another, join_tables
from forecast_cli.data.read.sheets import read_tables
from forecast_cli.data.read.trends import on_one_scale, peaks_at_100
from forecast_cli.data.series.coarser import held_once_published
from forecast_cli.data.series.keywords import Summands, chosen_keywords, require_keywords
from forecast_cli.data.series.observations import Observer
from forecast_cli.data.series.reading import Reading, Role
from forecast_cli.data.series.resampling import averaged, stretch_means
from forecast_cli.data.series.select import selected
from forecast_cli.data.series.sums import Target
from forecast_cli.data.series.variables import Cells, Variables, variables_in
from forecast_cli.data.spec import SearchSpec

_READING_KEYS = FileOptions.model_fields.keys() - {"path"}


@dataclass(frozen=True, eq=False)
class Regressors:
    """Keywords or known columns that come from one table."""

    frame: pd.DataFrame
    """A column for each, on the dates that have a value."""
    frequency: Frequency
    role: Role
    where: str
    split: int = 1
    """How many columns each keyword gives, for as many stretches of the target's period."""
    is_scaled: bool = False
    """Whether its file peaks at 100, as each export of Google Trends does."""
    _means: dict[Clock, pd.DataFrame] = field(default_factory=dict, init=False)

    def on(self, clock: Clock) -> pd.DataFrame:
        """Return its columns by the period numbers of a target's clock."""
        if clock not in self._means:
            own = Clock(self.frequency, self.frame.index[0])
            given = self.frame.set_axis(own.numbers(self.frame.index.to_numpy())), own, clock
            means = averaged(*given) if self.split == 1 else stretch_means(*given, self.split)
            self._means[clock] = means.dropna(how="all")
        return self._means[clock]


def regressors_of(observer: Observer, variables: Summands, role: Role, split: int) -> Regressors:
    """Return these variables of a table side by side, with the rows of each period combined."""
    table, reading = observer.table, observer.reading
    clock = observer.clock({name: summands[0] for name, summands in variables.items()})
    records = pd.unique(np.concatenate([own[0].records for own in variables.values()]))
    periods = np.unique(clock.numbers(table.dates[records]))
    limits.enforce_shape(table.where, len(periods), len(variables))
    columns = [sum(_values(observer, cells, clock, periods) for cells in own) for own in variables.values()]
    values = np.column_stack(columns)
    dates = clock.dates(periods[0], np.ptp(periods) + 1)[periods - periods[0]]
    if reading.edits:
        values = reading.edits.values(values, clock.frequency.ends(dates), role)
    frame = pd.DataFrame(values, dates, list(variables)).dropna(how="all")
    if role != "known" and clock.frequency.unit == "day":
        frame = held_once_published(frame, clock.frequency, table, reading)
    is_scaled = not (values > 100).any() and peaks_at_100(table)
    return Regressors(frame, clock.frequency, role, table.where, split, is_scaled)


def _values(observer: Observer, cells: Cells, clock: Clock, periods: np.ndarray) -> np.ndarray:
    """Return one variable's value in each of these periods. A sum that lacks a part has none."""
    table, rows = observer.table, observer.observations(cells, clock)
    how = table.options.aggregate
    if not len(rows.values):
        return np.full(len(periods), np.nan)
    is_blank = np.isnan(rows.values)
    if how not in (None, "count"):
        observer.name_parts(rows)
        observer.drop_subtotals(rows, cells)
    if len(totals := rows.records[rows.reasons != ""]) and isinstance(table.options, SearchSpec):
        left_out = table.cells(rows.column, totals)
        observer.reading.findings.append(
            detail("sums_left_out", "Ignored in {where}: rows of totals.", left_out, where=table.where)
        )
    values = rows.combined("", "mean" if how == "count" else how).at(periods)
    if how == "sum":
        values[np.isin(periods, rows.periods[is_blank])] = np.nan
    return values


def is_in_main_table(entry: SearchSpec, reading: Reading) -> bool:
    """Return whether a `search` entry reads the main file just as the target does."""
    return _has_main_path(entry, reading) and all(
        value == getattr(reading.spec, key) for key, value in entry if key in _READING_KEYS and value
    )


def _has_main_path(entry: SearchSpec, reading: Reading) -> bool:
    """Return whether a `search` entry names no file, or the main one."""
    return entry.path in (None, reading.spec.path) or as_list(entry.path) == reading.paths(reading.spec)


def searches_elsewhere(entry: SearchSpec, taken: list[Cells], reading: Reading) -> list[Regressors]:
    """Return the keywords of an entry that has tables of its own. `taken` are the target and the known columns."""
    spec, main_paths = reading.spec, reading.paths(reading.spec)
    in_main = _has_main_path(entry, reading)
    # A pattern may match the main file, whose target must not come back as a keyword.
    sources = [main_paths] if in_main else [[path] for path in reading.paths(entry) if path not in main_paths]
    if not sources:
        raise refusal(
            "search_is_main",
            "search: {path} matches only the main file. Use `columns: all` for that.",
            path=entry.path,
        )
    same_sheet = in_main and entry.sheet in (None, spec.sheet)
    unset = {
        key: value for key, value in spec if same_sheet and key in _READING_KEYS and not getattr(entry, key)
    }
    options = entry.model_copy(update=unset)
    taken = taken if same_sheet and options.where == spec.where else []
    role: Role = "search" if same_sheet and entry.columns == "all" else "early_search"
    found, offers = [], []
    for paths in sources:
        try:
            for offered in _offers(paths, options, entry, reading):
                table = offered.table
                offers.append(offered)
                chosen = chosen_keywords(
                    offered, entry, [Cells(cells.column, table.records) for cells in taken]
                )
                if chosen:
                    found.append(regressors_of(Observer(table, reading), chosen, role, entry.split))
                elif entry.columns == "all":
                    require_keywords(entry, [offered], any_chosen=False)
                reading.take_findings(table, {cells.column for own in chosen.values() for cells in own})
        except InputError as error:
            error.search_file = None if in_main else paths[0]
            raise
    require_keywords(entry, offers, bool(found))
    return found


def _offers(paths: list[Path], options: SearchSpec, entry: SearchSpec, reading: Reading) -> list[Variables]:
    """Return the variables of each table in these files. A workbook may have a sheet for each year, or each keyword."""
    tables = read_tables(paths, options, reading.opened)
    if len(paths) > 1 or continue_one_another(tables):
        named = [(paths[0].stem, join_tables(tables))]
    else:
        named = [((entry.sheet and table.grid.sheet) or paths[0].stem, table) for table in tables]
    return [variables_in(selected(reading.edited(table)), name) for name, table in named]


def joined_exports(tables: list[Regressors]) -> list[Regressors]:
    """Return the same keywords, with each that was exported a year at a time made one series."""
    counts = Counter(name for table in tables for name in table.frame)
    repeated = [name for name, count in counts.items() if count > 1]
    kept = [replace(table, frame=table.frame.drop(columns=repeated, errors="ignore")) for table in tables]
    kept += [_joined(name, [table for table in tables if name in table.frame]) for name in repeated]
    return [table for table in kept if len(table.frame.columns)]


def _joined(name: str, tables: list[Regressors]) -> Regressors:
    """Return one keyword from all the tables that have a piece of it, if those agree or can be put on one scale."""
    files = listed(table.where for table in tables)
    if len({table.frequency for table in tables}) > 1:
        raise refusal(
            "keyword_frequencies",
            "keyword {name} is in {files}, which differ in frequency. Keep one, or rename it.",
            name=shown(name),
            files=files,
        )
    pieces = [table.frame[name].dropna().rename(table.where) for table in tables]
    if sum(table.is_scaled for table in tables) > 1:
        pieces = [on_one_scale(name, pieces)]
    by_date = pd.concat(pieces).groupby(level=0)
    values = by_date.min()
    if len(differing := values.index[values != by_date.max()]):
        message = ngettext(
            "keyword {name} is in {files}, which differ on {count:,} date, from {first:%Y-%m-%d}. "
            "Keep one, or rename it.",
            "keyword {name} is in {files}, which differ on {count:,} dates, from "
            "{first:%Y-%m-%d}. Keep one, or rename it.",
            len(differing),
            name=shown(name),
            files=files,
            first=differing[0],
        )
        raise InputError(coded("keyword_differs", message))
    role: Role = "search" if any(table.role == "search" for table in tables) else "early_search"
    return Regressors(
        values.to_frame(name), tables[0].frequency, role, files, max(table.split for table in tables)
    )


def without_copy(table: Regressors, target: Target) -> Regressors:
    """Return the keywords less one that repeats the target's column, which would run ahead of itself."""
    name, flow = target.heading, target.flow
    if name not in table.frame:
        return table
    differences = (table.frame[name] - flow.at(flow.clock.numbers(table.frame.index.to_numpy()))).dropna()
    return replace(table, frame=table.frame.drop(columns=name)) if (differences == 0).mean() > 0.5 else table
