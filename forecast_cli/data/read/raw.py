"""The series that a config names, parsed but still at the frequency of their files."""

import hashlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from forecast_cli.core.errors import InputError
from forecast_cli.core.files import sha256
from forecast_cli.core.notices import fields_of, notice
from forecast_cli.core.options import as_list
from forecast_cli.core.periods import Frequency
from forecast_cli.core.text import _, listed, ngettext
from forecast_cli.data import catalog
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.parts import Parts
from forecast_cli.data.rates import says_rate
from forecast_cli.data.read.cells import shown
from forecast_cli.data.read.coarser import held_once_published, require_one_frequency
from forecast_cli.data.read.formats import content_of, matching_files
from forecast_cli.data.read.joining import continue_one_another, join_tables
from forecast_cli.data.read.rows import Pick, frame_of, selected, whole
from forecast_cli.data.read.searches import (
    Keywords,
    Wanted,
    chosen_keywords,
    keyword_frame,
    keywords_in,
    mostly_text,
    named_columns,
)
from forecast_cli.data.read.sheets import read_tables
from forecast_cli.data.read.sums import target_of
from forecast_cli.data.read.table import Table
from forecast_cli.data.read.targets import targets_in
from forecast_cli.data.read.trends import on_one_scale, peaks_at_100
from forecast_cli.data.simulated import is_simulated
from forecast_cli.data.spec import DatasetSpec, SearchSpec, with_defaults


@dataclass(frozen=True, eq=False)
class RawTable:
    frame: pd.DataFrame
    """Float columns on sorted dates. A target has one column."""
    frequency: Frequency
    role: Literal["target", "search", "known"]
    runs_ahead: bool = False
    """True for searches that do not share the target's `delay`."""
    series: str | None = None
    """With many series: the one that it belongs to, or None for a table that they share."""
    where: str = ""
    parts: Parts = field(default_factory=Parts)
    labels: dict[str, str] = field(default_factory=dict)
    is_rate: bool = False


@dataclass(frozen=True, eq=False)
class Raw:
    tables: list[RawTable]
    hashes: dict[str, str] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)
    ignored: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By file: the titles, totals, notes and repeats that are not data."""
    layouts: dict[str, str] = field(default_factory=dict)
    """By file and sheet, as a config writes them."""
    notes: list[str] = field(default_factory=list)
    rejected: dict[str, InputError] = field(default_factory=dict)
    simulated: bool = False
    credit: str = ""
    has_real_dates: bool = True
    main: Table | None = None
    """All the rows of the main file, before `where` picks some."""


Edit = Callable[[Table], Table]


def read_raw(spec: DatasetSpec, content: bytes | None = None, edit: Edit | None = None) -> Raw:
    """`content` stands in for the main file. The audit may `edit` the rows of each file."""
    if spec.name == catalog.TOURISM:
        return _tourism(spec)
    raw = _Reader(with_defaults(spec), content, edit).read()
    simulated = any(is_simulated(values) for table in raw.tables for values in table.frame.to_numpy().T)
    return replace(raw, simulated=simulated, credit=catalog.credit(spec.name))


def _tourism(spec: DatasetSpec) -> Raw:
    if spec.search or spec.known or spec.where:
        raise InputError(_("{name} has targets only; remove `search`, `known` and `where`.", name=spec.name))
    series = catalog.tourism_series()
    names = spec.series if isinstance(spec.series, list) else [spec.target] if spec.target else list(series)
    if unknown := [name for name in names if name not in series]:
        raise InputError(
            _(
                "{name} has no series {names}. They are named M1 to M{count}.",
                name=spec.name,
                names=listed(unknown),
                count=len(series),
            )
        )
    tables = [
        RawTable(
            series[name].to_frame(name), Frequency.MONTHLY, "target", series=None if spec.target else name
        )
        for name in dict.fromkeys(names)
    ]
    digest = hashlib.sha256(np.concatenate(list(series.values())).tobytes()).hexdigest()
    note = notice(
        "nominal_dates",
        "The source gives no dates. These are nominal, so month names and holidays mean nothing here.",
    )
    return Raw(
        tables,
        {catalog.TOURISM: digest},
        notes=[note],
        credit=catalog.credit(spec.name),
        has_real_dates=False,
    )


class _Reader:
    def __init__(self, spec: DatasetSpec, content: bytes | None, edit: Edit | None) -> None:
        self.spec = spec
        self.edit = edit or (lambda table: table)
        self.in_memory = {} if content is None else {spec.path: content}
        self.raw = Raw([])
        self.lone_dates = bool(spec.start or spec.end)
        self.paths = self._files(spec)
        self.scaled: set[str] = set()
        """The search files that peak at 100."""

    def read(self) -> Raw:
        spec = self.spec
        main = join_tables(self._tables(self.paths, spec))
        targets = targets_in(self._prepared(main), spec)
        table = targets.main.table
        taken = [pick for _name, pick in targets.by_series.values()]
        for name in spec.known:
            table.column(name, "known")
            if any(pick.column == name for pick in taken):
                raise InputError(_("known: {name} is the target, which is not known in advance.", name=name))
        if targets.label_columns:
            taken = [whole(table, name) for name in (taken[0].column, *targets.label_columns)]
        taken += [whole(table, name) for name in spec.known]

        beside: list[tuple[Wanted, bool]] = []
        elsewhere: list[RawTable] = []
        for entry in spec.search:
            if self._is_main(entry):
                wanted = chosen_keywords(targets.main, entry, taken)
                self._require(entry, [targets.main], bool(wanted))
                beside.append((wanted, entry.columns != "all"))
            else:
                elsewhere += self._searches(entry, taken)

        for series, (name, pick) in targets.by_series.items():
            try:
                frame, frequency, parts = target_of(table, name, pick, self.lone_dates)
                values = frame[name]
                if not parts.is_log:
                    require_one_frequency(values, frequency, spec, table.where)
                own = self._beside(table, beside, series, pick.records) if targets.label_columns else []
            except InputError as error:
                if series is None:
                    raise
                self.raw.rejected[series] = error
                continue
            target = RawTable(frame, frequency, "target", False, series, table.where, parts)
            labels, cells = (
                targets.labels.get(str(series), {}),
                table.columns[pick.column].cells[pick.records],
            )
            is_rate = says_rate(spec, [name, *labels.values(), series or ""], cells, values, frequency)
            self.raw.tables.extend([replace(target, labels=labels, is_rate=is_rate), *own])
            elsewhere = [_without_copy(other, values) for other in elsewhere]
        if not targets.label_columns:
            self.raw.tables.extend(self._beside(table, beside, None, table.records))
        self.raw.tables.extend(_join_keyword_exports(elsewhere, self.scaled))
        self._keep_ignored(table)
        return replace(self.raw, main=main)

    def _files(self, options: FileOptions) -> list[Path]:
        files: list[Path] = []
        for path in as_list(options.path):
            if path in self.in_memory:
                files.append(path)
            elif path.is_absolute():
                files += matching_files(path) or [path]
            else:
                files += catalog.files(str(self.spec.name), path.name)
        return list(dict.fromkeys(files))

    def _tables(self, paths: list[Path], options: FileOptions) -> list[Table]:
        return read_tables(((path, self._content(path)) for path in paths), options)

    def _content(self, path: Path) -> bytes:
        content = self.in_memory.get(path) or content_of(path)
        digest = sha256(content)
        clash = self.raw.hashes.get(path.name, digest) != digest
        self.raw.hashes[f"{path.parent.name}/{path.name}" if clash else path.name] = digest
        self.raw.files.append(path)
        return content

    def _prepared(self, table: Table) -> Table:
        return selected(self.edit(table))

    def _keyword_frame(self, table: Table, wanted: Wanted) -> tuple[pd.DataFrame, Frequency]:
        frame, frequency = keyword_frame(table, wanted, self.lone_dates)
        frame, notes = held_once_published(
            frame, frequency, table.options.week_dated_by == "last_day", table.where
        )
        self.raw.notes.extend(note for note in notes if note not in self.raw.notes)
        return frame, frequency

    def _keep_ignored(self, table: Table) -> None:
        for finding in table.findings:
            if finding.code == "layout":
                self.raw.layouts[fields_of(finding.message)["where"]] = fields_of(finding.message)["layout"]
            elif finding.severity == "detail":
                self.raw.ignored[table.where] = (*self.raw.ignored.get(table.where, ()), finding.message)
            elif finding.message not in self.raw.notes:
                self.raw.notes.append(finding.message)
        if names := mostly_text(table):
            note = notice(
                "text_columns",
                "Not used, since most of its cells are text: {names} in {where}.",
                names=listed(names),
                where=table.where,
            )
            self.raw.notes.extend({note} - set(self.raw.notes))

    def _beside(
        self, table: Table, searches: list[tuple[Wanted, bool]], series: str | None, records: np.ndarray
    ) -> list[RawTable]:
        """The main file's searches and known columns, in the rows of one series or in all."""
        tables = []
        for wanted, runs_ahead in searches:
            if series is not None:
                wanted = {name: [Pick(p.column, records) for p in picks] for name, picks in wanted.items()}
            if wanted:
                frame, frequency = self._keyword_frame(table, wanted)
                tables.append(RawTable(frame, frequency, "search", runs_ahead, series, table.where))
        if self.spec.known:
            known = {name: Pick(name, records) for name in self.spec.known}
            frame, frequency = frame_of(table, known, self.lone_dates)
            tables.append(RawTable(frame, frequency, "known", False, series, table.where))
        return tables

    def _has_main_path(self, entry: SearchSpec) -> bool:
        return entry.path in (None, self.spec.path) or as_list(entry.path) == self.paths

    def _is_main(self, entry: SearchSpec) -> bool:
        if not self._has_main_path(entry):
            return False
        own = {key: getattr(entry, key) for key in FileOptions.model_fields if key != "path"}
        return all(value == getattr(self.spec, key) for key, value in own.items() if value)

    def _searches(self, entry: SearchSpec, taken: list[Pick]) -> list[RawTable]:
        in_main = self._has_main_path(entry)
        # A pattern may match the main file, whose target must not come back as a keyword.
        sources = (
            [self.paths] if in_main else [[path] for path in self._files(entry) if path not in self.paths]
        )
        options, same_sheet = entry, in_main and entry.sheet in (None, self.spec.sheet)
        if same_sheet:
            unset = [key for key in FileOptions.model_fields if not getattr(entry, key)]
            options = entry.model_copy(update={key: getattr(self.spec, key) for key in unset})
        same_rows = same_sheet and options.where == self.spec.where
        runs_ahead = not same_sheet or entry.columns != "all"
        tables, seen = [], []
        for paths in sources:
            try:
                for found in self._keywords(paths, options, entry):
                    seen.append(found)
                    table = found.table
                    own = [whole(table, pick.column) for pick in taken] if same_rows else []
                    if wanted := chosen_keywords(found, entry, own):
                        frame, frequency = self._keyword_frame(table, wanted)
                        tables.append(RawTable(frame, frequency, "search", runs_ahead, None, table.where))
                        if not (frame.to_numpy() > 100).any() and peaks_at_100(table):
                            self.scaled.add(table.where)
                    elif entry.columns == "all":
                        self._require(entry, [found], any_chosen=False)
                    self._keep_ignored(table)
            except InputError as error:
                error.search_file = None if in_main else paths[0]
                raise
        self._require(entry, seen, bool(tables))
        return tables

    def _keywords(self, paths: list[Path], options: FileOptions, entry: SearchSpec) -> list[Keywords]:
        """A workbook may have a sheet for each year, or one for each keyword."""
        tables = self._tables(paths, options)
        if len(paths) > 1 or continue_one_another(tables):
            return [keywords_in(self._prepared(join_tables(tables)), paths[0].stem)]
        return [
            keywords_in(self._prepared(t), t.sheet if entry.sheet and t.sheet else paths[0].stem)
            for t in tables
        ]

    def _require(self, entry: SearchSpec, seen: list[Keywords], any_chosen: bool) -> None:
        if not seen:
            raise InputError(
                _("search: {path} matches only the main file. Use `columns: all` for that.", path=entry.path)
            )
        names = {name for found in seen for name in (*found.picks, *found.by_name(), *found.table.columns)}
        for name in named_columns(entry, seen[0].table):
            if name not in names:
                raise seen[0].table.no_column(name, "search", sorted(names))
        if not any_chosen and entry.columns:
            where = seen[0].table.where
            if entry.path:
                raise InputError(
                    _("search: {where} has no column of numbers to use as a keyword.", where=where)
                )
            raise InputError(
                _(
                    "search: {where} has no column of numbers to use as a keyword. The target and `known` "
                    "columns do not count. Remove this `search` entry.",
                    where=where,
                )
            )


def _without_copy(table: RawTable, target: pd.Series) -> RawTable:
    """A search file often repeats the target's column, which would then run ahead of itself."""
    if target.name not in table.frame:
        return table
    both = pd.concat([target, table.frame[target.name]], axis=1, join="inner").dropna().to_numpy()
    is_copy = len(both) and np.mean(both[:, 0] == both[:, 1]) > 0.5
    return replace(table, frame=table.frame.drop(columns=target.name)) if is_copy else table


def _join_keyword_exports(tables: list[RawTable], scaled: set[str]) -> list[RawTable]:
    """A keyword that was exported a year at a time becomes one series."""
    counts = Counter(name for table in tables for name in table.frame)
    pieces = {name: [t for t in tables if name in t.frame] for name, count in counts.items() if count > 1}
    kept = [
        replace(t, frame=t.frame.drop(columns=[name for name in t.frame if name in pieces])) for t in tables
    ]
    for name, parts in pieces.items():
        files = listed(part.where for part in parts)
        if len({part.frequency for part in parts}) > 1:
            raise InputError(
                _(
                    "keyword {name} is in {files}, which differ in frequency. Keep one, or rename it.",
                    name=shown(name),
                    files=files,
                )
            )
        series = [(part.where, part.frame[name].dropna()) for part in parts]
        if sum(part.where in scaled for part in parts) > 1:
            values = on_one_scale(name, series)
        else:
            values = _join_if_equal(name, files, [own for _where, own in series])
        frame, runs_ahead = values.to_frame(name), all(part.runs_ahead for part in parts)
        kept.append(replace(parts[0], frame=frame, runs_ahead=runs_ahead, where=files))
    return [table for table in kept if len(table.frame.columns)]


def _join_if_equal(name: str, files: str, pieces: list[pd.Series]) -> pd.Series:
    values = pd.concat(pieces).groupby(level=0)
    differing = values.min().index[values.min() != values.max()]
    if len(differing):
        raise InputError(
            ngettext(
                "keyword {name} is in {files}, which differ on {count:,} date, from {first:%Y-%m-%d}. "
                "Keep one, or rename it.",
                "keyword {name} is in {files}, which differ on {count:,} dates, from "
                "{first:%Y-%m-%d}. Keep one, or rename it.",
                len(differing),
                name=shown(name),
                files=files,
                first=differing[0],
            )
        )
    return values.min()
