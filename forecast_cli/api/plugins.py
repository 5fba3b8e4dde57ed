"""Other people's models, stages and decompositions: from a call, a file or an installed package."""

import importlib.util
import inspect
import re
import sys
import traceback
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import TypeVar

import forecast_cli.models  # noqa: F401  Our own parts take their names first.
from forecast_cli.core import files
from forecast_cli.core.errors import InputError
from forecast_cli.core.options import Options, type_name
from forecast_cli.core.registry import FILES, REGISTRIES, SOURCES, UNLOADED
from forecast_cli.core.text import _

ENTRY_POINTS = "forecast_cli.plugins"
Kind = TypeVar("Kind", bound=type[Options])


def register(kind: Kind) -> Kind:
    """Make a Model, Stage, Decomposition or Optimiser available to configs, under its `type`.

    It returns the class, and so serves as a decorator too.
    """
    registry = next(
        (r for r in REGISTRIES.values() if isinstance(kind, type) and issubclass(kind, r.base)), None
    )
    if registry is None:
        raise InputError(
            _(
                "register takes a subclass of Model, Stage, Decomposition or Optimiser, not {given!r}.",
                given=kind,
            )
        )
    name = type_name(kind)
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w-]*", name):
        raise InputError(
            _(
                '{kind} needs a name of letters, digits and _, as in: type: str = "my_model"',
                kind=kind.__name__,
            )
        )
    if missing := sorted(kind.__abstractmethods__):
        raise InputError(_("{kind} needs a method `{method}`.", kind=kind.__name__, method=missing[0]))
    taken = registry.kinds.get(name, kind)
    # A notebook's cell that is run again defines the same class anew.
    is_same = taken in SOURCES and (taken.__module__, taken.__qualname__) == (
        kind.__module__,
        kind.__qualname__,
    )
    if name in registry.kinds and not is_same:
        raise InputError(_("the type `{name}` is taken. Give {kind} another.", name=name, kind=kind.__name__))
    registry.add(kind)
    SOURCES[kind] = _source(kind)
    return kind


def _source(kind: type) -> str:
    """Return where a plug-in's class comes from: its file's name and hash, or else its qualified name."""
    with suppress(OSError, TypeError):
        path = Path(inspect.getfile(kind))
        return f"{path.name}, SHA-256 {files.sha256(path.read_bytes())}"
    return f"{kind.__module__}.{kind.__qualname__}"


def load_file(path: Path) -> None:
    """Run a Python file that the user named, and raise an error unless it calls `register`."""
    import cloudpickle

    spec = importlib.util.spec_from_file_location(f"forecast_plugin_{files.file_name(path.stem)}", path)
    if spec is None or spec.loader is None or not path.is_file():
        raise InputError(_("--plugin {path}: name a Python file.", path=path))
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    before = set(SOURCES)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename == spec.origin
        ]
        place = _("{path}, line {line}", path=path, line=lines[-1]) if lines else path
        raise InputError(f"--plugin {place}: {type(error).__name__}: {error}") from error
    if not (added := SOURCES.keys() - before):
        raise InputError(
            _("--plugin {path} registers nothing. End it with fc.register(YourClass).", path=path)
        )
    FILES.update(dict.fromkeys(added, (path.name, path.read_bytes())))
    # Workers then get the code with the work, and need not have the file.
    cloudpickle.register_pickle_by_value(module)


@cache
def load_installed() -> None:
    """Register the plug-ins of installed packages, once, and record those that fail to load.

    An entry point names a class, a function that calls `register`, or a module that does.
    """
    for entry in metadata.entry_points(group=ENTRY_POINTS):
        before = set(SOURCES)
        try:
            found = entry.load()
            if isinstance(found, type):
                register(found)
            elif callable(found):
                found()
        except (Exception, SystemExit) as error:
            # One broken package must not stop the runs that do not use it.
            UNLOADED[entry.name] = f"{type(error).__name__}: {error}"
            continue
        for kind in SOURCES:
            if entry.dist and (kind not in before or kind.__module__ == entry.module):
                SOURCES[kind] = f"{entry.dist.name} {entry.dist.version}, {SOURCES[kind]}"
