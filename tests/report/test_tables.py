import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from forecast_cli.report.paper.write import write_tables
from forecast_cli.report.tables import export, formats, latex
from forecast_cli.report.tables.table import Table
from tests.typesetting import typeset

NAMES = st.text("a1 _*`$\\|<>[]()!&#%{}^~;\n景", min_size=1).filter(str.strip)


@given(NAMES)
def test_a_markdown_parser_reads_any_name_back_as_plain_text(name):
    tokens = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .parse(export.markdown(Table(pd.DataFrame({"x": [name]}))))
    )
    _, cell = (token.children for token in tokens if token.type == "inline")
    assert [(part.type, part.content) for part in cell] == [("text", " ".join(name.split()))]


@given(NAMES)
def test_a_name_leaves_no_special_character_of_latex_unescaped(name):
    escapes = r"\\text(backslash|asciitilde|asciicircum|less|greater|bar)\{\}|\\[&%$#_{}]|\{[\[\]*]\}"
    assert not set(re.sub(escapes, "", latex.escape(name))) & set("\\&%$#_{}^~\n")


@given(st.floats(1e-12, 1e18), st.sampled_from([1, -1]))
def test_a_number_keeps_four_digits_in_any_unit(size, sign):
    assert float(formats.numbers([sign * size])[0].replace(",", "")) == pytest.approx(
        sign * size, rel=6e-4, abs=0
    )


def test_long_wide_and_wordy_tables_fit_the_page(tmp_path):
    frames = {
        "long": pd.DataFrame({"step": np.arange(200) // 70, "model": "西湖", "MAE": -1.5}),
        "wide": pd.DataFrame({f"a long heading {number}": [123456.0] for number in range(20)}),
        "wordy": pd.DataFrame(
            {"words": ["杭州旅游 攻略 " * 30] * 30, "name": "W_" * 40, "more": "some words " * 20}
        ),
    }
    tables = {name: Table(frame, "标题", ["A note. " * 40], grouped=True) for name, frame in frames.items()}
    typeset(write_tables(tables, "fit", tmp_path, None))


def test_a_continued_table_has_every_row_once_and_its_best_in_bold():
    table = Table(pd.DataFrame({"name": [f"row{number}" for number in range(150)]}), "Rows", bold=[(120, 0)])
    text = latex.latex(table)
    assert re.findall(r"row\d+", text) == list(table.frame["name"])
    assert text.count("(continued)") == 2
    assert re.findall(r"\\textbf\{(.*?)\}", text) == ["row120"]
    assert "| **row120** |" in export.markdown(table)
