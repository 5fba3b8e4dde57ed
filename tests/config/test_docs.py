"""The manual against the schema."""

import json
import re
from pathlib import Path
from typing import get_args

import pytest
import yaml
from jsonschema import Draft202012Validator

from forecast_cli.config.document import Document
from forecast_cli.config.schema import schema
from forecast_cli.config.spec import Config, Switch
from forecast_cli.config.split import Split
from forecast_cli.config.sweep import grid
from forecast_cli.core.options import type_name
from forecast_cli.data.issued_spec import BookingsSpec, ForecastsSpec
from forecast_cli.data.spec import DatasetSpec, SearchSpec
from forecast_cli.decomposition import DECOMPOSITIONS
from forecast_cli.keywords import STAGES
from forecast_cli.models import MODELS
from forecast_cli.models.base import Model

ROOT = Path(__file__).resolve().parents[2]
PARTS = [
    *((kind, "models.md") for kind in MODELS),
    *((kind, "keywords.md") for kind in STAGES),
    *((kind, "decomposition.md") for kind in DECOMPOSITIONS),
]


def text_of(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def keys_by_heading(page):
    """The names in the first column of each table of keys or options."""
    found = {}
    for section in re.split(r"^#+ ", text_of(page), flags=re.M):
        tables = re.findall(r"^\| (?:key|option) \|.*\n((?:\|.*\n)+)", section, flags=re.M)
        cells = [row.split("|")[1] for table in tables for row in table.splitlines()]
        found[section.partition("\n")[0].strip("`")] = set(re.findall(r"`(\w+)`", " ".join(cells)))
    return found


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text_of(page), flags=re.S)


def test_the_config_reference_has_exactly_the_keys_of_each_section():
    sections = {
        "Top level": Config,
        "dataset": DatasetSpec,
        "search": SearchSpec,
        "bookings": BookingsSpec,
        "forecasts": ForecastsSpec,
        "Any model": Model,
        "split": Split,
    }
    documented = {heading: keys for heading, keys in keys_by_heading("config.md").items() if keys}
    assert documented == {heading: set(kind.model_fields) for heading, kind in sections.items()}
    assert all(f"| `{switch}` |" in text_of("scores.md") for switch in get_args(Switch))


@pytest.mark.parametrize(("kind", "page"), PARTS, ids=[type_name(kind) for kind, _ in PARTS])
def test_every_option_of_a_part_is_documented_and_no_other(kind, page):
    """Under its own heading, or under one that belongs to no single part."""
    assert re.search(rf"`{type_name(kind)}`|^#+ {type_name(kind)}$", text_of(page), flags=re.M)
    tables, neighbours = keys_by_heading(page), [other for other, where in PARTS if where == page]
    own = tables.get(type_name(kind), set())
    shared = {key for heading in set(tables) - set(map(type_name, neighbours)) for key in tables[heading]}
    options = set(kind.model_fields) - (set(Model.model_fields) if kind in MODELS else {"type"})
    assert options - own - shared == set()
    assert own - options == set()
    assert shared - {key for other in neighbours for key in other.model_fields} == set()


@pytest.mark.parametrize("text", blocks("config.md", "yaml") + blocks("scale.md", "yaml"))
def test_the_examples_are_valid_configs(text, tmp_path):
    (tmp_path / "example.yaml").write_text(text, encoding="utf-8")
    assert grid(Document.read(tmp_path / "example.yaml"))


def test_the_schema_admits_the_shipped_configs_and_no_misspelt_key():
    validator = Draft202012Validator(schema())
    shipped = [path.read_text(encoding="utf-8") for path in (ROOT / "configs").glob("*.yaml")]
    for text in shipped + blocks("config.md", "yaml"):
        validator.validate(json.loads(json.dumps(yaml.safe_load(text), default=str)))
    assert not validator.is_valid({"dataset": {"path": "a.csv"}, "model": {"type": "lstm", "hiden": 3}})
