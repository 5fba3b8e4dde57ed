"""Rewrite the manual's references from help texts, keys' docstrings and messages. `make reference` calls this."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from typer.main import get_command

import forecast_cli.models  # noqa: F401  Fills the registries.
from forecast_cli.cli.app import app
from forecast_cli.config.descriptions import description
from forecast_cli.config.spec import Config
from forecast_cli.core.notices import keys_in
from forecast_cli.core.options import Options, type_name
from forecast_cli.core.registry import REGISTRIES, SOURCES
from forecast_cli.core.text import in_yaml

ROOT = Path(__file__).resolve().parents[1]
MARK = "<!-- Generated below by `make reference`. -->\n"
"""What stands above it in a page is written by hand."""
_CODED_BY = {"notice", "refusal", "detail", "note", "warning", "coded"}
"""The functions that take a code and then a message."""
_AREAS = {
    "data/read": "Reading a file",
    "data": "Making the series",
    "data/series": "Making the series",
    "data/checks": "Checking the series",
    "data/calendar": "The calendar",
    "data/issued": "Bookings and weather",
    "models": "Models and keywords",
    "keywords": "Models and keywords",
}
"""The heading for the codes of each folder."""
_OTHER_AREA = "Commands and results"


def _sentence(text: str | None) -> str:
    """Return a docstring's first paragraph on one line."""
    return " ".join((text or "").partition("\n\n")[0].split())


def _quoted(names: Any) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _parameter_line(parameter: Any) -> str:
    is_option = parameter.param_type_name == "option"
    name = (
        " ".join([parameter.opts[0], parameter.metavar or ""]).strip()
        if is_option
        else parameter.name.upper()
    )
    # The default number of workers depends on the machine.
    has_default = (
        parameter.default not in (None, "") and parameter.default is not False and parameter.name != "jobs"
    )
    return f"- `{name}`{f' ({parameter.default})' if has_default else ''}: {_sentence(parameter.help)}"


def commands() -> Iterator[str]:
    """Yield a section for each command. Options that three or more share are described once."""
    every = get_command(app).commands
    lines = {name: {_parameter_line(p): p for p in command.params} for name, command in every.items()}
    uses = Counter(line for own in lines.values() for line, p in own.items() if p.param_type_name == "option")
    shared = [line for line, count in uses.items() if count >= 3]
    for name, command in every.items():
        yield from (f"## {name}", _sentence(command.help))
        yield "\n".join(line for line in lines[name] if line not in shared)
        common = [
            p.opts[0] for line, p in lines[name].items() if line in shared and uses[line] < len(every) - 1
        ]
        yield f"Also {_quoted(common)}." if common else ""
    yield from ("## Shared options", "\n".join(shared))


def _within(annotation: Any) -> Iterator[Any]:
    """Yield a type and every type that it is made of."""
    yield annotation
    for inner in get_args(annotation):
        yield from _within(inner)


def _key_line(kind: type[Options], name: str) -> str:
    field, text = kind.model_fields[name], _sentence(description(kind, name))
    literals = [each for each in _within(field.annotation) if get_origin(each) is Literal]
    choices = [choice for literal in literals for choice in get_args(literal)]
    if len(choices) > 1 and not all(str(choice) in text or choice == field.default for choice in choices):
        text += f" Takes {_quoted(choices)}."
    if field.is_required():
        return f"- `{name}` (required): {text}"
    has_default = (
        isinstance(field.default, str | int | float | list) and field.default != [] and "Default:" not in text
    )
    return f"- `{name}`{f' (`{in_yaml(field.default)}`)' if has_default else ''}: {text}".rstrip(": ")


class Sections:
    """Sections of keys, in which a key that an earlier section described is only named."""

    def __init__(self) -> None:
        self.first_under: dict[str, str] = {}
        self.keys_under: dict[str, set[str]] = {}

    def section(self, heading: str, kind: type[Options], summary: str = "", omit: Any = ()) -> Iterator[str]:
        title, own, borrowed = heading.lstrip("# "), [], defaultdict(list)
        for name in kind.model_fields:
            if name == "type" or name in omit:
                continue
            if (line := _key_line(kind, name)) in self.first_under:
                borrowed[self.first_under[line]].append(name)
            else:
                self.first_under[line] = title
                own.append(line)
        yield from (heading, summary, "\n".join(own))
        self.keys_under[title] = set(kind.model_fields)
        yield " ".join(
            f"As under {first}: {'every key' if set(names) == self.keys_under[first] else _quoted(names)}."
            for first, names in borrowed.items()
        )


def _nested(kind: type[Options], seen: set[type]) -> Iterator[tuple[str, type[Options]]]:
    """Yield each key that holds keys of its own, with their class. Parts that go by `type` have their own page."""
    for name, field in kind.model_fields.items():
        for inner in _within(field.annotation):
            is_section = isinstance(inner, type) and issubclass(inner, Options)
            if is_section and inner not in seen and inner.model_fields and "type" not in inner.model_fields:
                seen.add(inner)
                yield name, inner
                yield from _nested(inner, seen)


def config() -> Iterator[str]:
    """Yield a section for the top level, for each mapping below it, and for what every model takes."""
    sections = Sections()
    yield from sections.section("## Top level", Config)
    for key, kind in _nested(Config, set()):
        yield from sections.section(f"## {key}", kind)
    yield from sections.section("## Any model", REGISTRIES["model"].base)


def options() -> Iterator[str]:
    """Yield a section for each built-in model, stage, decomposition and optimiser."""
    for role, registry in sorted(REGISTRIES.items(), key=lambda item: (item[0] != "model", item[0])):
        yield f"## {role.capitalize()}s"
        sections = Sections()
        described_in_config = registry.base.model_fields if role == "model" else ()
        for kind in registry:
            if kind not in SOURCES:
                heading = f"### {type_name(kind)}"
                yield from sections.section(heading, kind, _sentence(kind.__doc__), described_in_config)


def _codes(file: Path) -> Iterator[tuple[str, str]]:
    """Yield each code in a source file, with the text of its message where that stands beside it."""
    for call in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if not isinstance(call, ast.Call) or len(call.args) < 2:
            continue
        code, message = call.args[:2]
        if ast.unparse(call.func).rpartition(".")[2] in _CODED_BY and isinstance(code, ast.Constant):
            yield code.value, " ".join(str(n.value) for n in ast.walk(message) if isinstance(n, ast.Constant))


def notices() -> Iterator[str]:
    """Yield the codes of each folder of the source, with the config keys that their messages name."""
    package = ROOT / "forecast_cli"
    config_keys = {
        key for kind in [Config, *dict(_nested(Config, set())).values()] for key in kind.model_fields
    }
    areas: dict[str, str] = {}
    keys: dict[str, set[str]] = defaultdict(set)
    for file in sorted(package.rglob("*.py"), key=Path.as_posix):
        folders = file.relative_to(package).parts[:-1]
        area = "/".join(folders[: 2 if folders[:1] == ("data",) else 1])
        for code, message in _codes(file):
            areas.setdefault(code, _AREAS.get(area, _OTHER_AREA))
            keys[code] |= config_keys.intersection(keys_in(message))
    for area in dict.fromkeys([*_AREAS.values(), _OTHER_AREA]):
        codes = sorted(code for code in areas if areas[code] == area)
        yield f"## {area}"
        yield ",\n".join(
            f"`{code}`" + (f" ({', '.join(sorted(keys[code]))})" if keys[code] else "") for code in codes
        )


PAGES = {"commands.md": commands, "config.md": config, "options.md": options, "notices.md": notices}


def current_text(page: str) -> str:
    """Return the page as it should be: its own opening, and then what the source says now."""
    opening = (ROOT / "docs" / page).read_text(encoding="utf-8").partition(MARK)[0]
    return f"{opening}{MARK}\n" + "\n\n".join(filter(None, PAGES[page]())) + "\n"


if __name__ == "__main__":
    for page in PAGES:
        (ROOT / "docs" / page).write_text(current_text(page), encoding="utf-8", newline="\n")
