"""The JSON Schema admits what the loader does."""

import pytest
from jsonschema import Draft202012Validator
from pydantic import Field, create_model

from forecast_cli.config.schema import schema
from forecast_cli.config.spec import Config
from forecast_cli.models import MODELS
from forecast_cli.models.naive import Naive


@pytest.mark.parametrize(
    "keys",
    [
        {"dataset": {"path": "a.csv", "layout": {"cells": "A2:B9", "headings": {"A": "date"}}}},
        {"dataset": {"path": "a.csv", "confirmed": "2020-01-01", "missing": -999}},
        {"by": "month", "figures": "svg", "compare": "naive"},
        {"by": "none"},
        {"keywords": {"type": "list", "include": "tickets"}},
    ],
)
def test_a_lone_item_may_stand_for_its_list(keys):
    tree = {"dataset": {"path": "a.csv"}} | keys
    Config.model_validate(tree)
    Draft202012Validator(schema()).validate(tree)


def test_a_lone_item_is_still_checked():
    assert not Draft202012Validator(schema()).is_valid({"dataset": {"path": "a.csv"}, "figures": "gif"})


def test_a_key_is_described_by_the_class_that_declares_it():
    described = schema()
    assert described["properties"]["seed"]["description"] == "The same seed gives the same forecasts."
    own, inherited = (described["$defs"][name]["properties"] for name in ("DatasetSpec", "StudyDataset"))
    assert inherited["holidays"]["description"] == own["holidays"]["description"]


def test_a_plug_in_without_a_source_file_has_a_schema(monkeypatch):
    kind = create_model(
        "Typed", __base__=Naive, type=(str, "typed"), depth=(int, Field(1, description="Own."))
    )
    monkeypatch.setitem(MODELS.kinds, "typed", kind)
    keys = schema()["$defs"]["Typed"]["properties"]
    assert keys["depth"]["description"] == "Own."
    assert keys["label"]["description"]
