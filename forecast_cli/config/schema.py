"""JSON Schema for editors. It admits the short forms that the loader expands."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from forecast_cli.config.descriptions import description
from forecast_cli.config.spec import Config
from forecast_cli.core.registry import CHOICE, REGISTRIES

_WORDS = {"keywords": ["all", "none"], "decomposition": ["none"], "by": ["none"]}
"""What these keys take besides their own type."""


class _Described(GenerateJsonSchema):
    def model_schema(self, schema: Any) -> dict[str, Any]:
        """Return the schema of a section, with each key's description."""
        section = super().model_schema(schema)
        for key, field in section.get("properties", {}).items():
            if text := description(schema["cls"], key):
                field.setdefault("description", text)
        return section


def schema() -> dict[str, Any]:
    """Return the JSON Schema of a config, with every type that is registered."""
    kinds: list[Any] = [Config, *(kind for registry in REGISTRIES.values() for kind in registry)]
    references, shared = models_json_schema([(kind, "validation") for kind in kinds], schema_generator=_Described)
    choices = {
        role: {
            "anyOf": [{"enum": list(registry.kinds)}, *(references[kind, "validation"] for kind in registry)]
        }
        for role, registry in REGISTRIES.items()
    }
    top = shared["$defs"].pop(Config.__name__)
    top["anyOf"] = [{"required": top.pop("required")}, {"required": ["datasets"]}]
    shared["$defs"] |= choices
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | _widened(shared | top)


def _widened(node: Any, key: str = "") -> Any:
    if isinstance(node, list):
        return [_widened(item) for item in node]
    if not isinstance(node, dict):
        return node
    if key == "properties":
        return {name: _field(name, field) for name, field in node.items()}
    node = {name: _widened(value, name) for name, value in node.items()}
    if node.get("$ref", "").endswith("/SearchSpec"):
        return {"anyOf": [node, {"type": "string"}]}  # Its path alone.
    if node.get("$ref", "").endswith(("/BookingsSpec", "/ForecastsSpec")):
        return {"anyOf": [node, {"type": ["string", "array"]}]}
    if CHOICE in node:
        node["anyOf"] = [{"$ref": f"#/$defs/{node.pop(CHOICE)}"}]
    elif node.get("type") == "string" and not {"const", "enum"} & set(node):
        node["type"] = ["string", "number", "boolean"]  # `2019` and `NO` are read as typed.
    return node


def _field(name: str, field: dict[str, Any]) -> dict[str, Any]:
    field = _widened(field)
    if name == "keywords" and "anyOf" in field:
        field["anyOf"].append(field["anyOf"][0]["items"])  # A lone stage.
    if name in _WORDS and "anyOf" in field:
        field["anyOf"].append({"enum": _WORDS[name]})
    return field
