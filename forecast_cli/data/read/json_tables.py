"""Finding the tables in a JSON file."""

import json
from collections.abc import Iterator
from typing import Any

from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _
from forecast_cli.data import limits
from forecast_cli.data.read.cells import Grid
from forecast_cli.data.read.typed import typed_cells


def json_grids(where: str, text: str, by_line: bool) -> dict[str, Grid]:
    """By the keys that lead to each, as in `result.days`."""
    if by_line:
        text = "[" + ",\n".join(line for line in text.splitlines() if line.strip()) + "]"
    try:
        document = json.loads(text, parse_int=float)
        tables = dict(_tables(where, document, ""))
    except json.JSONDecodeError as error:
        raise InputError(
            _(
                "{where}, line {line}: not valid JSON ({cause}).",
                where=where,
                line=error.lineno,
                cause=error.msg,
            )
        ) from None
    except RecursionError:
        raise InputError(_("{where} is nested too deeply to be a table.", where=where)) from None
    example = '[{"date": ..., "n": ...}]'
    if not tables:
        raise InputError(
            _("{where} holds no table. Give one list of records: {example}.", where=where, example=example)
        )
    limits.enforce_shape(where, sum(len(rows) * max(map(len, rows)) for rows in tables.values()), 1)
    places = {key: _("{where}, {position}", where=where, position=key) for key in tables if len(tables) > 1}
    return {key: Grid(places.get(key, where), typed_cells(where, rows)) for key, rows in tables.items()}


def _tables(where: str, node: Any, key: str) -> Iterator[tuple[str, list[list[Any]]]]:
    def flat(values: Any) -> bool:
        return not any(isinstance(value, list | dict) for value in values)

    if isinstance(node, list) and node:
        if all(isinstance(item, dict) for item in node) and (len(node) > 1 or flat(node[0].values())):
            names = list(dict.fromkeys(name for item in node for name in item))
            limits.enforce_shape(where, len(node), len(names))
            yield key, [names, *([item.get(name) for name in names] for item in node)]
        elif all(isinstance(item, list) for item in node):
            yield key, node
        else:
            for at, item in enumerate(node):
                yield from _tables(where, item, f"{key}[{at}]")
    elif isinstance(node, dict) and node:
        values = list(node.values())
        if isinstance(node.get("columns"), list) and isinstance(node.get("data"), list):
            rows = [node["columns"], *node["data"]]
            if isinstance(node.get("index"), list) and all(isinstance(row, list) for row in rows):
                rows = [[label, *row] for label, row in zip(["", *node["index"]], rows, strict=False)]
            yield from _tables(where, rows, key)
        elif all(isinstance(v, dict) and flat(v.values()) for v in values):
            yield from _tables(where, [{"": name, **row} for name, row in node.items()], key)
        elif flat(values) and all(name[:1].isdigit() for name in node):
            yield key, [["date", "value"], *map(list, node.items())]
        else:
            # The longest lists are the columns of a table, if there are several.
            lists = {name: value for name, value in node.items() if isinstance(value, list) and flat(value)}
            length = max(map(len, lists.values()), default=0)
            columns = {name: value for name, value in lists.items() if len(value) == length}
            if len(columns) > 1 or len(columns) == len(node):
                yield key, [list(columns), *map(list, zip(*columns.values(), strict=True))]
            for name, value in node.items():
                yield from _tables(where, value, f"{key}.{name}" if key else name)
