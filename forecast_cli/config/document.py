"""A YAML file as a tree of text, with the place that each value came from.

Scalars are never converted here. YAML would read `9:1` as 541, `NO` as false and `2019.10` as 2019.1.
"""

import copy
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel

from forecast_cli.core.errors import InputError
from forecast_cli.core.files import as_unicode
from forecast_cli.core.options import Options, as_list, type_name
from forecast_cli.core.secrets import without_secrets
from forecast_cli.core.text import N_, _, follow

MAX_BYTES = 256 * 1024
MAX_VALUES = 50_000
MAX_DEPTH = 20

Key = tuple[str | int, ...]
Source = str | os.PathLike[str] | Mapping[str, Any]
"""The path of a config, or its keys."""

_LANGUAGE = re.compile(r"""^language\s*[:：]\s*["']?(\w+)""", re.MULTILINE)

_HINTS = {
    "\t": N_("Indent with spaces, not tabs."),
    "：": N_("Use an ASCII colon and a space (`: `), not `：`."),
    "\u00a0": N_("The line holds a no-break space, as pasted text may. Type its spaces again."),
    "\\": N_("Write a path with / or without double quotes."),
    "*": N_("Put quotes around a value that starts with *."),
    "": N_("Check indents, quotes and brackets."),
}
"""Advice on a fault in the YAML, by the first of these characters that is near it. The last is for any other."""


@dataclass
class Document:
    path: Path
    tree: Any = None
    places: dict[Key, str] = field(default_factory=dict)
    option: str = ""
    """The option that its text was typed in, if it is no file's."""

    @classmethod
    def of(cls, source: Source) -> "Document":
        """Return the document of a config's file, or of a mapping, whose paths start from the current folder."""
        if isinstance(source, Mapping):
            if "language" in source:
                follow(source["language"])
            return cls(Path("forecast.yaml"), _as_typed(source), {(): _("the config")})
        if not isinstance(source, str | os.PathLike):
            raise InputError(_("a config is a path or a dict, not a {kind}.", kind=type(source).__name__))
        return cls.read(Path(source))

    @classmethod
    def read(cls, path: Path) -> "Document":
        """Return the document in a YAML file, or raise an error if it cannot be read as a config."""
        try:
            with path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise InputError(
                _("cannot read the config {path}: {cause}", path=path, cause=error.strerror)
            ) from error
        if len(content) > MAX_BYTES:
            raise InputError(
                _(
                    "{path}: a config may be at most {size} KB. Is this a data file?",
                    path=path,
                    size=MAX_BYTES // 1024,
                )
            )
        if (decoded := as_unicode(content)) is None:
            raise InputError(_("{path} is not a text file. A config is YAML, saved as UTF-8.", path=path))
        text = str(decoded)
        # Before parsing, so that a fault in the YAML itself is told in the config's language.
        if language := _LANGUAGE.search(text):
            follow(language[1])
        document = cls(path)
        document.tree = document._parse(text)
        if not isinstance(document.tree, dict):
            raise InputError(
                _("{path}: a config is lines of `key: value`. `forecast init` writes one.", path=path)
            )
        return document

    def place(self, key: Key) -> str:
        """Return where a key was given, for an error message, or else where the nearest key above it was."""
        while key and key not in self.places:
            key = key[:-1]
        return self.places.get(key, str(self.path))

    def overridden(self, assignments: Sequence[str]) -> "Document":
        """Return a copy with each `--set key=value` applied."""
        changed = copy.deepcopy(self)
        for assignment in as_list(assignments):
            dotted, equals, text = assignment.partition("=")
            place = f"--set {without_secrets(assignment)}"
            if not equals or not dotted.strip():
                raise InputError(_("{place}: write key=value, as in --set model.hidden=32", place=place))
            changed.assign(dotted, Document(self.path, option=place)._parse(text), place)
        return changed

    def assign(self, dotted: str, value: Any, place: str) -> None:
        """Set the value at a dotted key. A model that is only a name gains its `type`, and a list may grow by one."""
        holder: Any = vars(self)
        slot: Any = "tree"
        key: Key = ()
        for part in dotted.strip().split("."):
            if not isinstance(node := holder[slot], dict | list):
                node = holder[slot] = {} if node is None else {"type": node}
            holder, slot = node, part
            if isinstance(node, dict):
                node.setdefault(part)
            elif part.isdecimal() and (slot := int(part)) <= len(node):
                node += [None] * (slot == len(node))
            else:
                raise InputError(
                    _(
                        "{place}: that is a list, so `{part}` must be a position below {length}, "
                        "or {length} to add one",
                        place=place,
                        part=part,
                        length=len(node),
                    )
                )
            key += (slot,)
            self.places.setdefault(key, place)
        holder[slot] = copy.deepcopy(value)
        self.places = {k: v for k, v in self.places.items() if k[: len(key)] != key} | {key: place}

    def _parse(self, text: str) -> Any:
        """Return YAML as a tree of text, and note the place of each value."""
        try:
            node = yaml.compose(text, yaml.BaseLoader)
        except yaml.MarkedYAMLError as error:
            marks = [mark.line for mark in (error.context_mark, error.problem_mark) if mark] or [0]
            near = "".join(text.split("\n")[max(marks[0] - 1, 0) : marks[-1] + 1])
            hint = next(_(hint) for sign, hint in _HINTS.items() if sign in near)
            line = marks[0] if "simple key" in (error.context or "") else marks[-1]
            raise InputError(
                _("{place}: {problem}. {hint}", place=self._place_of(line), problem=error.problem, hint=hint)
            ) from None  # YAML's own error quotes the line, which may hold a password.
        except (yaml.YAMLError, RecursionError) as error:
            cause = str(error).splitlines()[0]
            raise InputError(
                _("{path} cannot be read as YAML: {cause}", path=self.path, cause=cause)
            ) from error
        return None if node is None else self._plain(node, ())

    def _place_of(self, line: int) -> str:
        """Return the file and line of a line counted from 0, or the option that the text was typed in."""
        return self.option or _("{path}, line {line}", path=self.path, line=line + 1)

    def _plain(self, node: yaml.Node, key: Key) -> Any:
        """Return a YAML node as dicts, lists and text, and note the place of each value in it."""
        here = self._place_of(node.start_mark.line)
        self.places.setdefault(key, here)
        if len(self.places) > MAX_VALUES or len(key) > MAX_DEPTH:
            raise InputError(
                _(
                    "{place}: with its aliases expanded, the config is past the limit of "
                    "{values:,} values or {levels} levels.",
                    place=here,
                    values=MAX_VALUES,
                    levels=MAX_DEPTH,
                )
            )
        if not node.tag.endswith((":str", ":seq", ":map")):
            raise InputError(
                _(
                    "{place}: YAML tags such as {tag} are not supported. Write the plain value.",
                    place=here,
                    tag=node.tag,
                )
            )
        if isinstance(node, yaml.ScalarNode):
            return None if node.style is None and node.value in ("", "~", "null") else node.value
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*key, position)) for position, item in enumerate(node.value)]

        mapping: dict[str, Any] = {}
        for name, value in node.value:
            here = self._place_of(name.start_mark.line)
            if not isinstance(name, yaml.ScalarNode):
                raise InputError(_("{place}: a key must be plain text.", place=here))
            child = (*key, name.value)
            if name.value in mapping:
                raise InputError(
                    _(
                        "{place}: `{key}` is repeated (first at {first}). Keep one.",
                        place=here,
                        key=name.value,
                        first=self.places[child],
                    )
                )
            self.places[child] = here
            mapping[name.value] = self._plain(value, child)
        return mapping.pop("<<") | mapping if isinstance(mapping.get("<<"), dict) else mapping


def _as_typed(value: Any) -> Any:
    """Return Python's values as the text that a file would hold, so that both pass through the same checks."""
    if isinstance(value, type) and issubclass(value, Options) and "type" in value.model_fields:
        return type_name(value)
    if isinstance(value, BaseModel):
        value = value.model_dump(exclude_unset=True) | value.model_dump(include={"type"})
    if isinstance(value, Mapping):
        return {str(key): _as_typed(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_as_typed(item) for item in value]
    if value is None:
        return None
    text = str(value)
    # A date at midnight means the whole day.
    return text.lower() if isinstance(value, bool) else text.removesuffix(" 00:00:00")
