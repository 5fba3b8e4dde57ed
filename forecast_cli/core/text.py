"""What a person reads: whole sentences with named fields, so that a translator can reorder them.

The template is always a literal, which is how Babel finds it. Fields are users' text or numbers, never
pieces of a sentence.
"""

from collections.abc import Iterable


def _(template: str, /, **fields: object) -> str:
    """As in `_("{name} has no values for {span}.", name=name, span=span)`."""
    return template.format(**fields)


def ngettext(one: str, many: str, count: int, /, **fields: object) -> str:
    """A sentence whose form depends on `{count}`."""
    return (one if count == 1 else many).format(count=count, **fields)


def N_(template: str) -> str:
    """Marks a constant, which `_` puts into the reader's language where it is shown."""
    return template


def listed(names: Iterable[str], most: int = 8) -> str:
    """As in "a, b, c and 12 more"."""
    names = list(names)
    first = _(", ").join(names[:most])
    return (
        _("{names} and {count:,} more", names=first, count=len(names) - most) if len(names) > most else first
    )
