"""From a file to a checked Config, with errors that name the file, line and key."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from forecast_cli.config.document import Document, Key
from forecast_cli.config.lineup import lineup
from forecast_cli.config.spec import Config
from forecast_cli.core.errors import InputError, nearest


def load_config(path: Path, overrides: Sequence[str] = ()) -> Config:
    return validated(Document.read(path).overridden(overrides))


def validated(document: Document) -> Config:
    # A key with nothing under it, such as `keywords:` with its stages commented out, takes its default.
    given = {
        key: value
        for key, value in document.tree.items()
        if value is not None or key not in Config.model_fields
    }
    tree = {"name": document.path.stem} | given
    try:
        config = Config.model_validate(tree, context={"folder": document.path.resolve().parent})
    except ValidationError as error:
        raise InputError(_explained(error, document)) from error
    try:
        lineup(config, has_keywords=True)
    except InputError as error:
        raise InputError(f"{document.place(('compare',))}: {error}") from error
    return config


def default_config() -> Path:
    """The config meant when none is named: forecast.yaml, or the only one in this folder."""
    found = sorted([*Path().glob("*.yaml"), *Path().glob("*.yml")])
    if Path("forecast.yaml") in found:
        return Path("forecast.yaml")
    if len(found) == 1:
        return found[0]
    choices = (
        f"This folder has {', '.join(map(str, found))}." if found else "`forecast init FILE...` writes one."
    )
    raise InputError(f"name a config. {choices}")


def _explained(error: ValidationError, document: Document) -> str:
    # A value that fits no branch of a union fails once per branch; those belong on one line.
    reasons: dict[Key, dict[str, None]] = {}
    for problem in error.errors():
        reasons.setdefault(_key(problem, document.tree), {})[_reason(problem)] = None
    lines = [
        f"{document.place(key)}: {'.'.join(map(str, key)) or 'config'}: {'; or '.join(texts)}"
        for key, texts in reasons.items()
    ]
    return "\n".join(lines[:10])


def _key(problem: ErrorDetails, tree: Any) -> Key:
    """The problem's location, less the names that pydantic adds for unions."""
    parts = [*problem["loc"], *([problem["ctx"]["key"]] if problem["type"] == "unknown_key" else [])]
    key: Key = ()
    for part in parts:
        in_mapping = isinstance(tree, dict) and part in tree
        if in_mapping or (isinstance(tree, list) and isinstance(part, int) and part < len(tree)):
            key, tree = (*key, part), tree[part]
    return (*key, parts[-1]) if problem["type"] == "missing" else key


def _reason(problem: ErrorDetails) -> str:
    typed, context = problem["input"], problem.get("ctx", {})
    if problem["type"] == "missing":
        return "this key is required"
    if problem["type"] == "union_tag_invalid":
        known = re.findall(r"\w+", context["expected_tags"])
        return f"unknown type `{context['tag']}`; the nearest is `{nearest(context['tag'], known)[0]}`"
    if problem["type"] == "union_tag_not_found":
        return "add `type:` (`forecast list` shows the choices)"
    if problem["type"] in ("unknown_key", "value_error"):
        return problem["msg"].removeprefix("Value error, ")
    if problem["type"] in ("model_type", "model_attributes_type"):
        return "expected `key: value` entries here, each with a space after the colon"
    if problem["type"] == "int_parsing" and (span := re.fullmatch(r"\d+[:-](\d+)", typed)):
        return f"write one number, as in {span[1]}, or a list of candidates under `tune:`, not {typed}"
    shown = "an empty value" if typed is None else repr(typed)[:60]
    return f"{problem['msg'].replace('Input should', 'should').split(', unable')[0]}, not {shown}"
