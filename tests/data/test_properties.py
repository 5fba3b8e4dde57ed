import csv
import io
import json

import numpy as np
import pandas as pd
from hypothesis import example, given, settings
from hypothesis import strategies as st

from forecast_cli.core.errors import InputError
from tests.data.rows import dated

DATES = [
    "{d:%Y-%m-%d}",
    "{d.year}/{d.month}/{d.day}",
    "{d.year}年{d.month}月{d.day}日",
    "{d:%Y%m%d}",
    "{d:%d %b %Y}",
]
NAMES = ["游客量", "West Lake", "=cmd()", "<b>x</b>", "a, b", 'say "hi"', "on", "../x", "[red]"]


@st.composite
def tables(draw):
    start = draw(st.dates(pd.Timestamp("1990-01-01").date(), pd.Timestamp("2015-01-01").date()))
    freq = draw(st.sampled_from(["D", "W-MON", "W-SUN", "MS", "ME", "QS", "QE"]))
    dates = pd.date_range(start, periods=draw(st.integers(4, 30)), freq=freq)
    names = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=3, unique=True))
    cents = st.lists(st.integers(-(10**4), 10**9), min_size=len(dates), max_size=len(dates))
    return pd.DataFrame({name: np.array(draw(cents)) / 100 for name in names}, dates)


def laid_out(table, layout, date, number, order):
    rows = [[date.format(d=d), *map(number.format, values)] for d, *values in table.itertuples()][::order]
    if layout == "long":
        return [["keyword", "date", "index"]] + [
            [n, r[0], r[at]] for at, n in enumerate(table, 1) for r in rows
        ]
    rows = [["日期", *table], *rows]
    return [list(row) for row in zip(*rows, strict=True)] if layout == "across" else rows


def as_csv(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


@settings(max_examples=120)
@given(
    table=tables(),
    layout=st.sampled_from(["wide", "long", "across"]),
    kind=st.sampled_from([",", ";", "\t", "xlsx", "json"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gbk"]),
    date=st.sampled_from(DATES),
    number=st.sampled_from(["{:.2f}", "{:,.2f}", "{:.12e}"]),
    order=st.sampled_from([1, -1]),
    framed=st.booleans(),
)
def test_a_regular_table_reads_back_the_same_from_any_layout(
    write, read, table, layout, kind, encoding, date, number, order, framed
):
    rows = laid_out(table, layout, date, number, order)
    if framed and kind != "json":
        rows = [["客流统计表"], [], *rows, [], ["数据来源：统计局"]]
    if kind == "xlsx":
        path = write(
            [[f" {cell}" for cell in row] for row in rows], "t.xlsx"
        )  # A leading = would be a formula.
    elif kind == "json":
        path = write(json.dumps([dict(zip(rows[0], row, strict=True)) for row in rows[1:]]), "t.json")
    else:
        path = write(as_csv(rows, kind), encoding=encoding)
    as_typed = {"cumulative": "none", "confirmed": list(map(str, table.index.year.unique()))}
    dataset = read(path, **as_typed, target=table.columns[0], search=[{}] if table.shape[1] > 1 else [])
    found = pd.concat([dataset.target, dataset.search], axis=1)
    assert found.to_dict() == table.to_dict()


CELLS = st.one_of(
    st.text(max_size=12),
    st.text('0123456789-/.,: 年月日万e%<Q²٣"', max_size=12),
    st.sampled_from(
        ["", "合计", "date", "keyword", "pc", "2024-01-03", "9999-12-31 24:00", "45413", "0001-01-01"]
    ),
)


@settings(max_examples=300)
@example(changes={(4, 0): "", (5, 0): "0", (5, 1): ":", (5, 2): ""}, turned=False)
@given(st.dictionaries(st.tuples(st.integers(0, 6), st.integers(0, 2)), CELLS, max_size=14), st.booleans())
def test_any_cell_text_ends_in_a_result_or_a_clear_error(write, read, changes, turned):
    rows = [["date", "n", "k"], *dated(range(6), range(6))]
    for (row, column), text in changes.items():
        rows[row][column] = text
    path = write(as_csv(zip(*rows, strict=True) if turned else rows))
    try:
        target = read(path, target="n", search=[{}]).target
    except InputError as error:
        assert "table.csv" in str(error) or "keyword" in str(error)
    else:
        assert target.index.freq is not None and np.isfinite(target.iloc[[0, -1]]).all()
