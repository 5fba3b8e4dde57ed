"""A YAML file as a tree of text, with the place that each value came from.

Scalars are never converted here. YAML would read `9:1` as 541, `NO` as false and `2019.10` as 2019.1.
"""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import charset_normalizer
import yaml

from forecast_cli.core.errors import InputError

MAX_BYTES = 256 * 1024
MAX_VALUES = 50_000
MAX_DEPTH = 20

Key = tuple[str | int, ...]

_HINTS = {
    "\t": "Indent with spaces, not tabs.",
    "：": "Use an ASCII colon and a space (`: `), not `：`.",
    "\u00a0": "The line holds a no-break space, as pasted text may. Type its spaces again.",
    "\\": "Write a path with / or without double quotes.",
    "*": "Put quotes around a value that starts with *.",
}


@dataclass
class Document:
    path: Path
    tree: Any = None
    places: dict[Key, str] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Document":
        try:
            with path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise InputError(f"cannot read the config {path}: {error.strerror}") from error
        if len(content) > MAX_BYTES:
            raise InputError(f"{path}: a config may be at most {MAX_BYTES // 1024} KB. Is this a data file?")
        text = charset_normalizer.from_bytes(
            content, cp_isolation=["utf_8", "utf_16", "gb18030"], threshold=1
        ).best()
        if text is None:
            raise InputError(f"{path} is not a text file. A config is YAML, saved as UTF-8.")
        document = cls(path)
        document.tree = document._parse(str(text), (), f"{path}, line {{line}}")
        if not isinstance(document.tree, dict):
            raise InputError(f"{path}: a config is lines of `key: value`. `forecast init` writes one.")
        return document

    def place(self, key: Key) -> str:
        while key and key not in self.places:
            key = key[:-1]
        return self.places.get(key, str(self.path))

    def overridden(self, assignments: Sequence[str]) -> "Document":
        """A copy with each `--set key=value` applied."""
        changed = copy.deepcopy(self)
        for assignment in assignments:
            dotted, equals, text = assignment.partition("=")
            if not equals or not dotted.strip():
                raise InputError(f"--set {assignment}: write key=value, as in --set model.hidden=32")
            place = f"--set {assignment}"
            changed.assign(dotted, Document(self.path)._parse(text, (), place), place)
        return changed

    def assign(self, dotted: str, value: Any, place: str) -> None:
        key: Key = ()

        def put(node: Any, parts: list[str]) -> Any:
            nonlocal key
            if not parts:
                return copy.deepcopy(value)
            part, *rest = parts
            if isinstance(node, list):
                if not part.isdecimal() or int(part) >= len(node):
                    raise InputError(
                        f"{place}: that is a list, so `{part}` must be a position below {len(node)}"
                    )
                key += (int(part),)
                node[int(part)] = put(node[int(part)], rest)
                return node
            if not isinstance(node, dict):
                node = {} if node is None else {"type": node}
            key += (part,)
            self.places.setdefault(key, place)
            node[part] = put(node.get(part), rest)
            return node

        self.tree = put(self.tree, dotted.strip().split("."))
        self.places = {k: v for k, v in self.places.items() if k[: len(key)] != key} | {key: place}

    def _parse(self, text: str, key: Key, place: str) -> Any:
        try:
            node = yaml.compose(text, yaml.BaseLoader)
        except yaml.MarkedYAMLError as error:
            marks = [mark.line for mark in (error.context_mark, error.problem_mark) if mark] or [0]
            near = "".join(text.split("\n")[max(marks[0] - 1, 0) : marks[-1] + 1])
            hint = next(
                (hint for sign, hint in _HINTS.items() if sign in near), "Check indents, quotes and brackets."
            )
            line = marks[0] if "simple key" in (error.context or "") else marks[-1]
            raise InputError(f"{place.replace('{line}', str(line + 1))}: {error.problem}. {hint}") from error
        except (yaml.YAMLError, RecursionError) as error:
            raise InputError(f"{self.path} cannot be read as YAML: {str(error).splitlines()[0]}") from error
        return None if node is None else self._plain(node, key, place)

    def _plain(self, node: yaml.Node, key: Key, place: str) -> Any:
        def at(node: yaml.Node) -> str:
            return place.replace("{line}", str(node.start_mark.line + 1))

        self.places.setdefault(key, at(node))
        if len(self.places) > MAX_VALUES or len(key) > MAX_DEPTH:
            raise InputError(
                f"{at(node)}: with its aliases expanded, the config is past the limit of "
                f"{MAX_VALUES:,} values or {MAX_DEPTH} levels."
            )
        if not node.tag.endswith((":str", ":seq", ":map")):
            raise InputError(
                f"{at(node)}: YAML tags such as {node.tag} are not supported. Write the plain value."
            )
        if isinstance(node, yaml.ScalarNode):
            return None if node.style is None and node.value in ("", "~", "null") else node.value
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*key, position), place) for position, item in enumerate(node.value)]

        inherited: dict[str, Any] = {}
        mapping: dict[str, Any] = {}
        for name, value in node.value:
            if not isinstance(name, yaml.ScalarNode):
                raise InputError(f"{at(name)}: a key must be plain text.")
            child = (*key, name.value)
            if name.value in mapping:
                raise InputError(
                    f"{at(name)}: `{name.value}` is repeated (first at {self.places[child]}). Keep one."
                )
            self.places[child] = at(name)
            mapping[name.value] = self._plain(value, child, place)
        if isinstance(mapping.get("<<"), dict):
            inherited = mapping.pop("<<")
        return inherited | mapping
