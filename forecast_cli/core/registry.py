"""The parts that a config chooses by `type`: our own, and those that plug-ins add."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any, Generic, TypeVar

from pydantic import BeforeValidator, SerializeAsAny, ValidationInfo, WithJsonSchema
from pydantic_core import PydanticCustomError

from forecast_cli.core.errors import nearest
from forecast_cli.core.options import Options, type_name
from forecast_cli.core.text import _

Part = TypeVar("Part", bound=Options)
CHOICE = "$choice"
"""In a JSON Schema, stands for every type of the named role until the schema is printed."""


class Registry(Generic[Part]):
    def __init__(self, role: str, base: Any) -> None:
        self.role, self.base = role, base
        self.kinds: dict[str, type[Part]] = {}
        REGISTRIES[role] = self

    def __iter__(self) -> Iterator[type[Part]]:
        return iter(self.kinds.values())

    def add(self, *kinds: type[Part]) -> None:
        """Register these classes, each under its `type`."""
        self.kinds |= {type_name(kind): kind for kind in kinds}

    def annotation(self) -> Any:
        """Return the type of a field that holds one of these parts."""
        return one_of(self.role, self.base)


def one_of(role: str, base: Any = Options) -> Any:
    """Return the type of a field that holds one part. The choices are looked up when a config is read."""
    return Annotated[
        SerializeAsAny[base],  # type: ignore[misc]
        BeforeValidator(partial(_chosen, role)),
        WithJsonSchema({CHOICE: role}),
    ]


REGISTRIES: dict[str, Registry] = {}
SOURCES: dict[type, str] = {}
"""Where each plug-in came from. Our own parts are not here."""
FILES: dict[type, tuple[str, bytes]] = {}
"""The name and content of each plug-in that came from `--plugin`."""
UNLOADED: dict[str, str] = {}
"""The installed plug-ins that failed to load, and why."""


def unloaded() -> list[str]:
    """Return a sentence on each installed plug-in that failed to load."""
    return [
        _("The plug-in {name} failed to load: {cause}", name=name, cause=cause)
        for name, cause in UNLOADED.items()
    ]


def _chosen(role: str, given: Any, info: ValidationInfo) -> Any:
    """Return the checked part that a config's value chooses by `type`. `lstm` is short for `{type: lstm}`."""
    kinds = REGISTRIES[role].kinds
    options = {"type": given} if isinstance(given, str) else given
    if not isinstance(options, dict):
        return options
    if options.get("type") is None:
        raise ValueError(_("add `type:` (`forecast list` shows the choices)"))
    if (name := str(options["type"])) not in kinds:
        message = _(
            "unknown type `{name}`; the nearest is `{nearest}`. The types are: {types}. "
            "For a plug-in's type, install its package or give --plugin FILE",
            name=name,
            nearest=nearest(name, kinds)[0],
            types=_(", ").join(kinds),
        )
        raise PydanticCustomError("value_error", "{message}", {"message": ". ".join([message, *unloaded()])})
    return kinds[name].model_validate(options, context=info.context)
