"""JSON Schema for editors. It admits the short forms that the loader expands."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from forecast_cli.config.descriptions import description
from forecast_cli.config.spec import Config
from forecast_cli.core.registry import CHOICE, REGISTRIES

_WORDS = {"keywords": ["all", "none"], "decomposition": ["none"], "by": ["none"]}
"""What these keys take besides their own type."""
_SHORT_FORMS = {
    "#/$defs/SearchSpec": "string",
    "#/$defs/BookingsSpec": ["string", "array"],
    "#/$defs/ForecastsSpec": ["string", "array"],
}
"""The sections that may be written as their paths alone."""


class _Described(GenerateJsonSchema):
    def model_schema(self, schema: Any) -> dict[str, Any]:
        """Return the schema of a section, with each key's description."""
        section, kind = super().model_schema(schema), schema["cls"]
        for key, field in section.get("properties", {}).items():
            text = description(kind, key)
            if text and text != kind.model_fields[key].annotation.__doc__:  # Or its `$ref` says the same.
                field.setdefault("description", text)
        return section


def schema() -> dict[str, Any]:
    """Return the JSON Schema of a config, with every type that is registered."""
    kinds: list[Any] = [Config, *(kind for registry in REGISTRIES.values() for kind in registry)]
    references, shared = models_json_schema(
        [(kind, "validation") for kind in kinds], schema_generator=_Described
    )
    choices = {
        role: {
            "anyOf": [{"enum": list(registry.kinds)}, *(references[kind, "validation"] for kind in registry)]
        }
        for role, registry in REGISTRIES.items()
    }
    top = shared["$defs"].pop(Config.__name__)
    top["anyOf"] = [{"required": top.pop("required")}, {"required": ["datasets"]}]
    shared["$defs"] |= choices
    widened = json.loads(json.dumps(shared | top), object_hook=_widened)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | widened


def _widened(node: dict[str, Any]) -> dict[str, Any]:
    """Return one object of the schema with its short forms. The objects inside it have theirs already."""
    if short := _SHORT_FORMS.get(node.get("$ref", "")):
        return {"anyOf": [node, {"type": short}]}
    if CHOICE in node:
        node["anyOf"] = [{"$ref": f"#/$defs/{node.pop(CHOICE)}"}]
    elif node.get("type") == "string" and node.keys().isdisjoint(["const", "enum"]):
        node["type"] = ["string", "number", "boolean"]  # `2019` and `NO` are read as typed.
    for key, words in _WORDS.items():
        if choices := node.get("properties", {}).get(key, {}).get("anyOf"):
            if key == "keywords":
                choices.append(choices[0]["items"])  # A lone stage.
            choices.append({"enum": words})
    return node
