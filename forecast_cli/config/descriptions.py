"""The docstrings of a config's keys. They are read only where they are shown, since that parses the source."""

import ast
import inspect
from contextlib import suppress
from functools import cache
from itertools import pairwise
from textwrap import dedent

from forecast_cli.core.options import Options


def description(kind: type[Options], key: str) -> str | None:
    """Return the docstring under a key, in the class that declares it."""
    owner = next((base for base in kind.__mro__ if key in inspect.get_annotations(base)), kind)
    return _docstrings(owner).get(key)


@cache
def _docstrings(owner: type) -> dict[str, str]:
    """Return the docstring under each attribute of a class. One that has no source file has none."""
    found = {}
    with suppress(OSError, TypeError, SyntaxError):
        (source,) = ast.parse(dedent(inspect.getsource(owner))).body
        for pair in pairwise(ast.iter_child_nodes(source)):
            match pair:
                case ast.AnnAssign(ast.Name(key)), ast.Expr(ast.Constant(str(text))):
                    found[key] = inspect.cleandoc(text)
    return found
