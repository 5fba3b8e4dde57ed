"""Finding the tables in a JSON file."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from forecast_cli.core.errors import refusal
from forecast_cli.data import limits
from forecast_cli.data.read.cells import Grid, typed_cells, within


def json_grids(file: str, text: str) -> dict[str, Grid]:
    """Return each table of a JSON or JSONL file, by the keys that lead to it, as in `result.days`."""
    if file.lower().endswith(".jsonl"):
        text = "[" + ",\n".join(line for line in text.splitlines() if line.strip()) + "]"
    try:
        tables = dict(_tables_within(file, json.loads(text, parse_int=float), ""))
    except json.JSONDecodeError as error:
        raise refusal(
            "broken_json",
            "{where}, line {line}: not valid JSON ({cause}).",
            where=file,
            line=error.lineno,
            cause=error.msg,
        ) from None
    except RecursionError:
        raise refusal("broken_json", "{where} is nested too deeply to be a table.", where=file) from None
    if not tables:
        raise refusal(
            "no_table",
            "{where} holds no table. Give one list of records: {example}.",
            where=file,
            example='[{"date": ..., "n": ...}]',
        )
    limits.enforce_shape(file, sum(len(rows) * max(map(len, rows)) for rows in tables.values()))
    return {
        key: Grid(within(file, key) if len(tables) > 1 else file, typed_cells(file, rows), file, key)
        for key, rows in tables.items()
    }


def _is_flat(values: Iterable[Any]) -> bool:
    """Return whether none of the values is itself a list or a mapping."""
    return not any(isinstance(value, list | dict) for value in values)


def _tables_within(file: str, node: Any, key: str) -> Iterator[tuple[str, list[list[Any]]]]:
    """Yield the key and the rows, header first, of each table in a part of a JSON document."""
    if isinstance(node, dict) and node:
        yield from _tables_in_mapping(file, node, key)
    elif not (isinstance(node, list) and node):
        return
    elif all(isinstance(item, dict) for item in node) and (node[1:] or _is_flat(node[0].values())):
        names = list(dict.fromkeys(name for item in node for name in item))
        limits.enforce_shape(file, len(node), len(names))
        yield key, [names, *([item.get(name) for name in names] for item in node)]
    elif all(isinstance(item, list) for item in node):
        yield key, node
    else:
        for at, item in enumerate(node):
            yield from _tables_within(file, item, f"{key}[{at}]")


def _tables_in_mapping(file: str, node: dict[str, Any], key: str) -> Iterator[tuple[str, list[list[Any]]]]:
    """Yield the key and rows of each table in a JSON object: pandas' layouts, values by date, or lists as columns."""
    lists = {name: value for name, value in node.items() if isinstance(value, list)}
    if {"columns", "data"} <= lists.keys():
        rows = [node["columns"], *node["data"]]
        if "index" in lists and all(isinstance(row, list) for row in rows):
            rows = [[label, *row] for label, row in zip(["", *node["index"]], rows, strict=False)]
        yield from _tables_within(file, rows, key)
    elif all(isinstance(row, dict) and _is_flat(row.values()) for row in node.values()):
        yield from _tables_within(file, [{"": name, **row} for name, row in node.items()], key)
    elif _is_flat(node.values()) and all(name[:1].isdigit() for name in node):
        yield key, [["date", "value"], *map(list, node.items())]
    else:
        # The longest lists are the columns of a table, if there are several.
        length = max(map(len, filter(_is_flat, lists.values())), default=0)
        columns = {name: value for name, value in lists.items() if len(value) == length and _is_flat(value)}
        if len(columns) > 1 or len(columns) == len(node):
            yield key, [list(columns), *map(list, zip(*columns.values(), strict=True))]
        for name, value in node.items():
            yield from _tables_within(file, value, f"{key}.{name}" if key else name)
