import zipfile

import openpyxl
import pytest

from forecast_cli.data import limits
from tests.data.rows import dated

TABLE = [["date", "n"], *dated(range(5))]


def test_a_huge_file_is_refused_before_it_is_read(write, refusal):
    path = write(TABLE)
    with path.open("ab") as file:
        file.truncate(limits.FILE_BYTES + 1)
    assert "bytes is over the limit" in refusal(path)


def test_a_workbook_that_unpacks_to_too_much_is_refused(write, refusal, monkeypatch):
    path = write(TABLE, "t.xlsx")
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 2_000_000)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1_000_000)
    assert "bytes unpacked is over the limit" in refusal(path)


def test_one_stray_cell_in_the_far_corner_is_refused(write, refusal):
    path = write(TABLE, "t.xlsx")
    book = openpyxl.load_workbook(path)
    book.active["ZZ1000000"] = "stray"
    book.save(path)
    assert "cells is over the limit" in refusal(path)


def test_one_very_wide_line_is_refused(write, refusal):
    assert "columns is over the limit" in refusal(write([*TABLE, [""] * (limits.COLUMNS + 1)]))


def test_too_many_periods_are_refused(write, refusal):
    rows = [*dated(range(48), start="1940-01-01", freq="h"), *dated(range(48), freq="h")]
    assert "hours is over the limit" in refusal(write([["time", "n"], *rows]))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", b"", "is empty"),
        ("t.csv", b'date,n\n2024-01-01,"1\n2024-01-02,2\n', "row 2: a quotation mark"),
        ("t.xls", b"<html><table></table></html>", "HTML"),
        ("t.xlsx", b"PK\x03\x04 cut short", "cannot be read as a workbook"),
        ("t.xls", b"\xd0\xcf\x11\xe0 cut short", "cannot be read as a workbook"),
        ("t.json", b"[" * 100_000, "nested too deeply"),
        ("t.json", b'{"a": [{"n": 1}], "b": [{"n": 1}]}', "t.json, a: found no column of dates"),
        ("t.csv", bytes(range(256)), "t.csv"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_names_its_fault(tmp_path, refusal, name, content, cause):
    (tmp_path / name).write_bytes(content)
    assert cause in refusal(tmp_path / name)


def test_a_missing_file_is_named(tmp_path, refusal):
    assert "gone.csv: no such file" in refusal(tmp_path / "gone.csv")


@pytest.mark.parametrize("name", ["t.csv", "t.json"])
def test_too_many_cells_are_refused_before_the_text_is_decoded(tmp_path, refusal, monkeypatch, name):
    monkeypatch.setattr(limits, "CELLS", 100)
    (tmp_path / name).write_bytes(b"\xff," * 101)
    assert "101 cells is over the limit" in refusal(tmp_path / name)
