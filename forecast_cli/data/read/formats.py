"""From a CSV, TSV, Excel or JSON file to grids of cells."""

import csv
import glob
import io
import itertools
import re
import zipfile
import zlib
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from forecast_cli.core.errors import InputError
from forecast_cli.core.files import as_unicode
from forecast_cli.core.options import as_list
from forecast_cli.core.text import N_, _, listed
from forecast_cli.data import limits
from forecast_cli.data.read.cells import UNSAVED, Grid, each, position_of, trim_cell
from forecast_cli.data.read.indents import ROWS, indents_in_sheet, indents_in_text
from forecast_cli.data.read.json_tables import json_grids
from forecast_cli.data.read.typed import typed_cells

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".json", ".jsonl")
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_UNSAVED_FORMULA = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>(?:[^<]*</f>)?(?:<v ?/>|<v></v>)?</c>')
_CHINESE = re.compile(
    "日期|时间|年[份度]|季度|[游旅乘]客|客流|人[次数流]|入[口境]|景[区点]|公园|博物|[东西南北大]门|合计|关键词"
)
"""Words that Chinese tables have. Korean (CP949) and EUC-JP pass for common characters, but not for these."""


def matching_files(path: Path) -> list[Path]:
    """The file itself, the tables in a folder, or those that match a pattern with * or ?."""
    if path.is_file():
        return [] if _is_lock(path) else [path]
    if path.is_dir():
        path /= "*"
    # Brackets are common in folder names, so only * and ? are wildcards.
    pattern = glob.escape(str(path)).replace("[*]", "*").replace("[?]", "?")
    matches = [Path(name) for name in itertools.islice(glob.iglob(pattern), limits.FILES + 1)]  # noqa: PTH207
    amount = _("{count:,} files", count=len(matches))
    limits.enforce(str(path), len(matches), limits.FILES, amount, _("Use a narrower pattern."))
    files = [f for f in matches if f.suffix.lower() in SUFFIXES and f.is_file() and not _is_lock(f)]
    if not files:
        raise InputError(
            _("{path}: no such file. A path in a config is relative to the config's folder.", path=path)
        )
    return sorted(files)


def _is_lock(path: Path) -> bool:
    """Excel keeps one beside each open workbook, and a shell's pattern matches it."""
    return path.name.startswith("~$")


def content_of(path: Path) -> bytes:
    try:
        size = path.stat().st_size
        limits.enforce(
            path.name, size, limits.FILE_BYTES, _("{count:,} bytes", count=size), _("Export a smaller table.")
        )
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_grids(
    path: Path,
    sheet: str | list[str] | None = None,
    encoding: str | None = None,
    content: bytes | None = None,
) -> dict[str, Grid]:
    """By sheet name: the named sheets, or else all that are visible. The lists of a JSON file count as sheets."""
    content = content_of(path) if content is None else content
    if content.startswith((_ZIP, _OLD_EXCEL)):
        sheets = _sheets(path.name, content, sheet)
        return {name: replace(grid, names=(name, path.stem)) for name, grid in sheets.items()}
    is_json = path.suffix.lower() in (".json", ".jsonl")
    if sheet not in (None, "all") and not is_json:
        raise InputError(_("{file} is not a workbook; remove `sheet`.", file=path.name))
    # Counted in the bytes, since the text would take several times their memory.
    limits.enforce_shape(path.name, max(map(content.count, b"\n\r\t,;|")), 1)
    text = _decode(path.name, content, encoding).lstrip("\ufeff")
    start = text[:1000].lstrip()
    if not text.strip():
        raise InputError(_("{file} is empty.", file=path.name))
    if start.lower().startswith(("<html", "<!doctype", "<table", "<?xml", "<meta")):
        raise InputError(
            _("{file} holds HTML or XML. Open it in Excel and save it as .xlsx or .csv.", file=path.name)
        )
    if is_json:
        grids = json_grids(path.name, text, path.suffix.lower() == ".jsonl")
        return {key: grids[key] for key in _named(path.name, list(grids), sheet) or grids}
    grid = _parse_delimited(path.name, text)
    indents = partial(indents_in_text, text[: 100 * ROWS], str(grid.separator))
    return {"": replace(grid, names=(path.stem,), indents=indents)}


def _decode(where: str, content: bytes, encoding: str | None) -> str:
    if encoding is not None:
        try:
            return content.decode(encoding)
        except UnicodeError:
            raise InputError(
                _(
                    "{where} is not {encoding} text. Set `encoding` (such as big5 or cp1252), or save the "
                    "file as UTF-8 CSV or .xlsx.",
                    where=where,
                    encoding=encoding,
                )
            ) from None
    match = as_unicode(content)
    if match is None or (
        match.encoding == "gb18030" and not match.bom and not _is_chinese(str(match), where)
    ):
        raise InputError(
            _(
                "{where} is not UTF-8 or UTF-16, and does not read as Chinese in GBK. Save it as UTF-8 CSV or .xlsx, "
                "or set `encoding`: cp1252 (western Europe), big5, cp932 (Japan), cp949 (Korea) or gbk.",
                where=where,
            )
        )
    return str(match)


def _is_chinese(text: str, file: str) -> bool:
    """Most other encodings are valid GBK too, but come out as rare characters, or make no words."""
    letters = "".join(re.findall(r"[^\W\x00-\x7f]|[\ue000-\uf8ff]", text[:100_000])[:5000])
    common = [letter for letter in letters if b"\xb0" < letter.encode("gb2312", "ignore") < b"\xd8"]
    if letters and not _CHINESE.search(letters) and not {*letters} & {*file}:
        own = letters.encode("gb18030")
        if re.fullmatch("[가-힣]+", own.decode("euc_kr", "replace")):
            return False
        if max(own[::2]) < 0xD0 and re.search("[ぁ-ヺ者客数年月日]", own.decode("euc_jp", "replace")):
            return False
    return 2 * len(common) > len(letters) - (not letters) and not re.search("[\ue000-\uf8ff]", letters)


def _separator(text: str) -> str:
    lines = [line for line in text[:200_000].splitlines()[:200] if re.search(r"\d", line)]
    # A tab at the edge of a cell between commas only keeps Excel from converting it.
    unquoted = [re.sub(r'"[^"]*"|(?<![^,])\t|\t(?=,|$)', "", line) for line in lines]
    # Commas come late in the order, since they also appear inside numbers.
    counts = {mark: sum(mark in line for line in unquoted) for mark in "\t;,|，"}
    if not any(counts.values()):
        return ","
    return next(mark for mark, count in counts.items() if count >= 0.8 * max(counts.values()))


def _parse_delimited(where: str, text: str) -> Grid:
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    separator = _separator(text)
    if separator == "，":
        text, separator = text.replace("，", ","), ","
    if separator == ",":
        # Some exports put a tab after each comma to keep Excel from converting the value.
        text = text.replace("\t", " ")
    lines = text.count("\n") + 1
    content = text.encode("utf-8", "replace")
    try:
        width = _width(content, separator)
        limits.enforce_shape(where, lines, width)
        frame = pd.read_csv(
            # A first line of full width lets titles and notes be shorter than the table.
            io.BytesIO((separator * width + "\n").encode() + content),
            sep=separator,
            header=None,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except (csv.Error, pd.errors.ParserError) as error:
        row = re.search(r"starting at row (\d+)", str(error))
        place = _("{where}, row {row}", where=where, row=row[1]) if row else where
        raise InputError(
            _('{place}: a quotation mark (") is never closed, or this is not a table.', place=place)
        ) from None
    return Grid(where, each(frame.to_numpy()[:, :width].T, trim_cell, object).T[1:], separator)


def _width(content: bytes, separator: str) -> int:
    """The most cells in a row."""
    if b'"' in content:
        text = io.TextIOWrapper(io.BytesIO(content), "utf-8")
        return max(map(len, csv.reader(text, delimiter=separator, skipinitialspace=True)))
    others = bytes({*range(256)} - {ord(separator), ord("\n")})
    return max(map(len, content.translate(None, others).split(b"\n"))) + 1


def _named(file: str, names: list[str], sheet: str | list[str] | None) -> list[str]:
    """The sheets that `sheet` picks; none for `all`."""
    by_name = {name.strip(): name for name in reversed(names)}
    wanted = [] if sheet == "all" and sheet not in by_name else [name.strip() for name in as_list(sheet)]
    for name in wanted:
        if name not in by_name:
            template = N_("{file} has no sheet {sheet!r}. It has: {names}.")
            raise InputError(_(template, file=file, sheet=name, names=listed(names, 50)))
    return [by_name[name] for name in wanted]


def _sheets(file: str, content: bytes, sheet: str | list[str] | None) -> dict[str, Grid]:
    try:
        lacks_values = content.startswith(_ZIP) and _check_workbook(file, content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        names = _named(file, [s.name for s in sheets], sheet)
        names = names or [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
        grids = {}
        for name in names:
            where = _("{file}, sheet {name}", file=file, name=name) if len(sheets) > 1 else file
            page = book.get_sheet_by_name(name, load_merged_cells=True)
            rows = page.to_python(skip_empty_area=False, preserve_errors=True)
            cells = typed_cells(where, _with_formulas_marked(rows, content, name) if lacks_values else rows)
            # A label that is merged down several rows belongs to each of them; a number counts once.
            for (top, left), (bottom, _right) in page.merged_cell_ranges or []:
                if top < len(cells) and left < cells.shape[1] and isinstance(cells[top, left], str):
                    cells[top : bottom + 1, left] = cells[top, left]
            grids[name] = Grid(where, cells, indents=partial(indents_in_sheet, content, name, rows[:ROWS]))
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise InputError(
            _(
                "{file} cannot be read as a workbook ({error}). Open it in Excel and save it as .xlsx, "
                "with no password.",
                file=file,
                error=error,
            )
        ) from None
    return grids


def _with_formulas_marked(rows: list[list[Any]], content: bytes, sheet: str) -> list[list[Any]]:
    """A program that writes a formula leaves it to Excel to work out its value."""
    import openpyxl  # Slow to import, and seldom needed here.

    page = openpyxl.load_workbook(io.BytesIO(content), read_only=True)[sheet]
    page.reset_dimensions()
    return [
        [
            UNSAVED if value == "" and getattr(cell, "data_type", "") == "f" else value
            for value, cell in itertools.zip_longest(values, cells, fillvalue="")
        ]
        for values, cells in itertools.zip_longest(rows, page.rows, fillvalue=())
    ]


def _check_workbook(file: str, content: bytes) -> bool:
    """Enforces the limits on a workbook's size, and returns whether it has formulas with no saved value."""
    lacks_values = False
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        amount = _("{count:,} bytes unpacked", count=size)
        limits.enforce(file, size, limits.UNPACKED_BYTES, amount, _("Save the table as CSV."))
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(
                _("{file} is an archive but not an .xlsx workbook. Save it as .xlsx or .csv.", file=file)
            )
        # The reader allocates the whole rectangle, so one stray cell far away would take all memory.
        cells = 0
        for member in archive.infolist():
            rows, columns = 0, 0
            with archive.open(member) as xml:
                tail = b""
                while chunk := xml.read(1 << 22):
                    found = re.findall(rb""" r=["']([A-Z]{1,7})(\d{1,10})[^>/]*>""", tail + chunk)
                    rows = max(rows, *(int(row) for _column, row in found), 0)
                    columns = max(
                        columns, *(position_of(c.decode()) + 1 for c in {c for c, _row in found}), 0
                    )
                    limits.enforce_shape(file, rows, columns)
                    lacks_values |= b"<f" in chunk and bool(_UNSAVED_FORMULA.search(tail + chunk))
                    tail = chunk[-200:]
            cells += rows * columns
        limits.enforce_shape(file, cells, 1)
    return lacks_values
