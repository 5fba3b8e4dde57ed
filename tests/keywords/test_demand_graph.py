import pickle

import numpy as np
import pandas as pd
import pytest

from forecast_cli.core.errors import InputError
from forecast_cli.data.read.records import parse_dates
from forecast_cli.keywords import DemandGraph
from tests.samples import dataset_of

HEADER = ["种子词", "相关词", "周", "热度"]
ROWS = [
    ["美食", "醋鱼", "2021-01-04", "1.2万"],
    ["美食", "特产", "2021-01-04", "9,000"],
    ["美食", "青团", "2021-01-04", "８００"],
    ["住宿", "天气", "2021-01-04", "50"],
    ["美食", "青团", "2021-01-11", "700"],
]


def graph(rows=ROWS, header=HEADER, **options):
    records = pd.DataFrame(rows, columns=header, index=range(2, len(rows) + 2))
    return DemandGraph(path="graph.csv", **{"top": 2} | options).with_table(records, parse_dates)


def select(stage, day=20):
    names = ["美食", "醋鱼@pc", "醋鱼@mobile", "青团", "天气", "无关"]
    data = dataset_of(np.arange(30), dict.fromkeys(names, np.arange(30)), start="2021-01-01")
    return stage.select(data.as_of(day - 1, 7), np.random.default_rng(0))


def kept(stage, day=20):
    return " ".join(keyword.name for keyword in select(stage, day).kept)


@pytest.mark.parametrize(
    ("day", "expected"),
    [
        (9, "美食"),
        (10, "美食 醋鱼@pc 醋鱼@mobile 天气"),
        (16, "美食 醋鱼@pc 醋鱼@mobile 天气"),
        (17, "美食 醋鱼@pc 醋鱼@mobile 青团 天气"),
    ],
)
def test_the_seeds_and_the_hottest_words_of_weeks_that_have_ended_are_kept(day, expected):
    assert kept(graph(), day) == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"seeds": "住宿"}, "天气"),
        ({"weeks": "2021-01-17"}, "美食 青团"),
        ({"exclude": ["天气", "醋鱼@pc"]}, "美食 醋鱼@mobile 青团"),
        ({"exclude": "醋鱼", "weeks": "2021-01-10"}, "美食 天气"),
    ],
)
def test_options_narrow_the_graph(options, expected):
    assert kept(graph(**options)) == expected


def test_words_with_no_search_series_are_reported():
    scores = select(graph()).scores.set_index("keyword")
    assert scores.index[scores["reason"] == "no search series"].tolist() == ["特产", "住宿"]
    assert scores.loc[["醋鱼@pc", "特产", "青团"], "score"].tolist() == [12_000, 9_000, 700]


@pytest.mark.parametrize(
    "week", ["20210104|20210110", "2021-01-04 ~ 2021-01-10", "2021年1月4日至2021年1月10日"]
)
def test_english_headers_and_a_week_written_as_a_range_read_the_same(week):
    stage = graph([["美食", "青团", week, "5"], [""] * 4], ["Seed", "related_word", "Week ", "heat"])
    assert (kept(stage, 9), kept(stage, 10)) == ("美食", "美食 青团")


def test_the_table_survives_pickling():
    assert kept(pickle.loads(pickle.dumps(graph()))) == kept(graph())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rows": [*ROWS, ["美食", "藕粉", "2021-01-11", "很高"]]}, "graph.csv, row 7: the heat '很高'"),
        ({"rows": [*ROWS, ["", "藕粉", "2021-01-11", "1"]]}, "graph.csv, row 7: the seed is empty"),
        ({"rows": [*ROWS, ["美食", "藕粉", "上周", "1"]]}, "graph.csv, row 7"),
        ({"rows": []}, "no rows"),
        ({"header": [*HEADER[:3], "x"]}, "head it heat or 热度"),
        ({"seeds": "美味"}, "no seed '美味'. Nearest: 美食"),
        ({"weeks": "2021-01-18"}, "no week that holds 2021-01-18"),
    ],
)
def test_a_wrong_table_or_option_is_an_error_that_says_where(arguments, message):
    with pytest.raises(InputError, match=message):
        graph(**arguments)
