import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from forecast_cli.report.tables import formats

NAMES = st.text("a1 _*`$\\|<>[]()!&#%{}^~;\n景", min_size=1).filter(str.strip)


@given(NAMES)
def test_a_markdown_parser_reads_any_name_back_as_plain_text(name):
    tokens = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .parse(formats.markdown(pd.DataFrame({"x": [name]})))
    )
    _, cell = (token.children for token in tokens if token.type == "inline")
    assert [(part.type, part.content) for part in cell] == [("text", " ".join(name.split()))]


@given(NAMES)
def test_a_name_leaves_no_special_character_of_latex_unescaped(name):
    escapes = r"\\text(backslash|asciitilde|asciicircum|less|greater|bar)\{\}|\\[&%$#_{}]|\{[\[\]*]\}"
    assert not set(re.sub(escapes, "", formats.escape_latex(name))) & set("\\&%$#_{}^~\n")


@given(st.floats(1e-12, 1e18), st.sampled_from([1, -1]))
def test_a_number_keeps_four_digits_in_any_unit(size, sign):
    assert float(formats.number(sign * size).replace(",", "")) == pytest.approx(sign * size, rel=6e-4, abs=0)
