"""Notes, warnings and assumptions: a code and its fields, worded again wherever they are shown.

A notice is a `str`, so it goes wherever a plain sentence does, and a plug-in may give either.
"""

import re
from datetime import date
from typing import Any

from forecast_cli.core.text import Phrase, _


def notice(code: str, template: str, /, **fields: object) -> str:
    """Return a sentence with a code, as in `notice("gap", "{name} has no values.", name=name)`."""
    return coded(code, _(template, **fields))


def coded(code: str | None, sentence: str) -> str:
    """Return what `_` or `ngettext` gave as a notice with this code. Plain text stays as it is."""
    return Phrase.of(sentence, vars(sentence) | {"code": code}) if isinstance(sentence, Phrase) else sentence


def code_of(sentence: str) -> str | None:
    """Return a notice's code, or None for a plain sentence."""
    return getattr(sentence, "code", None)


def keys_in(sentence: str) -> list[str]:
    """Return the config keys that a sentence names, as it does in `sheet` or `end: 2019`."""
    return list(dict.fromkeys(re.findall(r"`([a-z_]+)[`:]", sentence)))


def fields_of(sentence: str) -> dict[str, Any]:
    """Return the values that a sentence was filled in with, by name. Plain text has none."""
    return getattr(sentence, "fields", {})


def about(whose: str, sentence: str, series: list[str]) -> str:
    """Return the same notice, with the model or series that it concerns in front."""
    return coded(code_of(sentence), _("{whose}: {note}", whose=whose, note=sentence, series=series))


def to_record(value: object) -> Any:
    """Return a sentence, or one of its fields, as JSON holds it."""
    if isinstance(value, Phrase):
        record = {key: each for key, each in vars(value).items() if each is not None}
        return record | {
            "text": str(value),
            "fields": {name: to_record(field) for name, field in value.fields.items()},
        }
    if isinstance(value, date):
        return {"date": value.isoformat()}
    if isinstance(value, list):
        return list(map(to_record, value))
    value = value.item() if hasattr(value, "item") else value  # A number of numpy's.
    return value if isinstance(value, int | float | None) else str(value)


def from_record(record: Any) -> Any:
    """Return the sentence or the field that `to_record` was given."""
    if isinstance(record, list):
        return list(map(from_record, record))
    if not isinstance(record, dict):
        return record
    if "date" in record:
        import pandas as pd  # Errors import this module, and `--help` imports those.

        return pd.Timestamp(record["date"])
    fields = {name: from_record(field) for name, field in record["fields"].items()}
    return Phrase.of(record["text"], record | {"fields": fields})
