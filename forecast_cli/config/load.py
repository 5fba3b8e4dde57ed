"""From a file to a checked Config, with errors that name the file, line and key."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from forecast_cli.config.document import Document, Key, Source
from forecast_cli.config.lineup import lineup
from forecast_cli.config.spec import Config
from forecast_cli.core.errors import InputError
from forecast_cli.core.options import Options
from forecast_cli.core.secrets import without_secrets
from forecast_cli.core.text import N_, _

Checked = TypeVar("Checked", bound=Options)
_EXPECTATIONS = {
    "int": N_("should be a valid integer, not {typed}"),
    "float": N_("should be a valid number, not {typed}"),
    "finite_number": N_("should be a valid number, not {typed}"),
    "bool": N_("should be true or false, not {typed}"),
    "string": N_("should be text, not {typed}"),
    "path": N_("should be text, not {typed}"),
    "list": N_("should be a list, not {typed}"),
    "tuple": N_("should be a list, not {typed}"),
    "too_short": N_("should have a length of at least {min_length}, not {typed}"),
    "too_long": N_("should have a length of at most {max_length}, not {typed}"),
    "pattern_mismatch": N_("should match the pattern {pattern}, not {typed}"),
    "dict": N_("should be `key: value` entries, not {typed}"),
    "literal_error": N_("should be {expected}, not {typed}"),
    "greater_than": N_("should be greater than {gt}, not {typed}"),
    "greater_than_equal": N_("should be greater than or equal to {ge}, not {typed}"),
    "less_than": N_("should be less than {lt}, not {typed}"),
    "less_than_equal": N_("should be less than or equal to {le}, not {typed}"),
}
"""The usual faults, by pydantic's names for them, as sentences of our own."""
_VARIANT = r"_type|_parsing|_from_float|string_(?!type)"
"""The part of such a name that makes no difference to the user."""


def load_config(source: Source, overrides: Sequence[str] = ()) -> Config:
    """Return the checked config of a file or a mapping, with any `--set` overrides applied."""
    return validated(Document.of(source).overridden(overrides))


def validated(document: Document) -> Config:
    """Return the config that a document holds, or raise an error that says where it is wrong."""
    # A key with nothing under it, such as `keywords:` with its stages commented out, takes its default.
    given = {
        key: value
        for key, value in document.tree.items()
        if value is not None or key not in Config.model_fields
    }
    if "datasets" in given:
        raise InputError(
            _(
                "{place}: `datasets` makes a study, which only `run`, `check` and `audit` take. Give one `dataset`.",
                place=document.place(("datasets",)),
            )
        )
    config = checked(Config, replace(document, tree={"name": document.path.stem} | given))
    try:
        lineup(config, has_keywords=True)
    except InputError as error:
        raise InputError(f"{document.place(('compare',))}: {error}") from error
    return config


def default_config() -> Path:
    """Return the config that is meant when none is named: forecast.yaml, or the only one in this folder."""
    found = sorted([*Path().glob("*.yaml"), *Path().glob("*.yml")])
    if (usual := Path("forecast.yaml")) in found:
        return usual
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(_("name a config. This folder has {files}.", files=_(", ").join(map(str, found))))
    raise InputError(_("name a config. `forecast init FILE...` writes one."))


def checked(kind: type[Checked], document: Document) -> Checked:
    """Return the document as options of this kind, or raise an error with a line for each key that is wrong."""
    try:
        return kind.model_validate(document.tree, context={"folder": document.path.resolve().parent})
    except ValidationError as error:
        problems = error.errors()  # The error itself is not passed on, since it quotes passwords.
    # A value that fits no branch of a union fails once per branch; those belong on one line.
    reasons: dict[Key, dict[str, None]] = {}
    for problem in problems:
        reasons.setdefault(_key(problem, document.tree), {})[_reason(problem)] = None
    lines = [
        _(
            "{place}: {key}: {reason}",
            place=document.place(key),
            key=".".join(map(str, key)) or "config",
            reason=_("; or ").join(texts),
        )
        for key, texts in reasons.items()
    ]
    raise InputError("\n".join(lines[:10]))


def _key(problem: ErrorDetails, tree: Any) -> Key:
    """Return the key at which a problem lies: its location, less the names that pydantic adds for unions."""
    parts = problem["loc"]
    key: Key = ()
    if problem["type"] == "unknown_key":
        parts += (problem["ctx"]["key"],)
    for part in parts:
        inner = dict(enumerate(tree)) if isinstance(tree, list) else tree
        if isinstance(inner, dict) and part in inner:
            key, tree = (*key, part), inner[part]
    return (*key, parts[-1]) if problem["type"] == "missing" else key


def _reason(problem: ErrorDetails) -> str:
    """Return one of pydantic's problems in our own words, with any password left out."""
    kind, typed = problem["type"], problem["input"]
    if kind == "missing":
        return _("this key is required")
    if kind in ("unknown_key", "value_error"):
        return problem["msg"].removeprefix("Value error, ")
    if kind in ("model_type", "model_attributes_type"):
        return _("expected `key: value` entries here, each with a space after the colon")
    if kind == "int_parsing" and (span := re.fullmatch(r"\d+[:-](\d+)", typed)):
        return _(
            "write one number, as in {number}, or a list of candidates under `tune:`, not {typed}",
            number=span[1],
            typed=typed,
        )
    shown = _("an empty value") if typed is None else without_secrets(repr(typed))[:60]
    fields = problem.get("ctx", {})
    if "expected" in fields:
        fields["expected"] = fields["expected"].replace(" or ", _(" or ")).replace(", ", _(", "))
    template = _EXPECTATIONS.get(re.sub(_VARIANT, "", kind), N_("{expectation}, not {typed}"))
    return _(template, expectation=problem["msg"].removeprefix("Input "), typed=shown, **fields)
