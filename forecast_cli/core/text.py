"""What a person reads: whole sentences with named fields, so that a translator can reorder them.

The template is always a literal, which is how Babel finds it. Fields are users' text or numbers, never
pieces of a sentence.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, wraps
from pathlib import Path
from typing import Any, Literal, ParamSpec, Self, TypeVar, get_args

Language = Literal["en", "zh"]
LANGUAGES = get_args(Language)
LOCALE = Path(__file__).with_name("locale")
_LIST = "{names}"

P = ParamSpec("P")
R = TypeVar("R")


@dataclass
class _Reader:
    chosen: str | None
    """By `--language` or `language=`, which outrank a config."""
    configured: str = "en"


_reader: ContextVar[_Reader] = ContextVar("reader")


def _current() -> _Reader:
    """Return the reader of this command or call. Outside any, it is a new one, so that no choice lasts."""
    return _reader.get(_Reader(None))


def current_language() -> str:
    """Return the reader's language: the chosen one, or else the config's."""
    reader = _current()
    return reader.chosen or reader.configured


def chosen_language() -> str | None:
    """Return the language that `--language` or `language=` chose, if either did."""
    return _current().chosen


@contextmanager
def speaking(language: str | None = None) -> Iterator[None]:
    """Run the block as one command or call, with which its language ends.

    With no language given, it joins the one around it.
    """
    if language not in (None, *LANGUAGES):
        raise ValueError(f"language should be 'en' or 'zh', not {language!r}")
    token = _reader.set(_Reader(language) if language else _current())
    try:
        yield
    finally:
        _reader.reset(token)


def takes_language(function: Callable[P, R]) -> Callable[P, R]:
    """Return a public function wrapped so that it runs in the language that its `language=` names."""

    @wraps(function)
    def spoken(*args: P.args, **kwargs: P.kwargs) -> R:
        with speaking(kwargs.get("language")):  # type: ignore[arg-type]
            return function(*args, **kwargs)

    return spoken


def choose(language: str) -> None:
    """Set the language for the rest of this command."""
    _current().chosen = language


def follow(configured: object) -> None:
    """Take up a config's `language` for the rest of this command or call, unless one was chosen."""
    _current().configured = str(configured) if configured in LANGUAGES else "en"


@cache
def _catalogue(language: str) -> dict[tuple[str | None, str], str]:
    """Return a language's translations, by context and English template. Chinese has one form for any count.

    They are read from the .po file itself, so that no compiled copy can go stale.
    """
    if language == "en":
        return {}
    from babel.messages.pofile import read_po

    with (LOCALE / f"{language}.po").open("rb") as file:
        return {
            (each.context, _first(each.id)): _first(each.string or "")
            for each in read_po(file)
            if not each.fuzzy and each.id
        }


def _first(forms: str | tuple[str, ...] | list[str]) -> str:
    """Return a message's only form, or the first of its plural forms."""
    return forms if isinstance(forms, str) else forms[0]


def _translated(template: str, context: str | None = None) -> str | None:
    """Return the template's translation into the reader's language, if there is one."""
    return _catalogue(current_language()).get((context, template))


class Phrase(str):
    """Text that remembers its wording, so that it can be said again in another language."""

    language: str
    template: str
    fields: dict[str, Any]
    plural: str | None = None
    """The English template for a `count` other than one."""
    code: str | None = None
    """Only a notice has one."""

    @classmethod
    def of(cls, text: str, wording: dict[str, Any]) -> Self:
        """Return the text with these attributes."""
        phrase = cls(text)
        vars(phrase).update(wording)
        return phrase


def _phrase(
    template: str, fields: dict[str, Any], plural: str | None = None, code: str | None = None
) -> Phrase:
    """Return a template in the reader's language, with its fields filled in."""
    # An exception would hold on to its frames, and might not reach another process.
    fields = {name: str(value) if isinstance(value, Exception) else value for name, value in fields.items()}
    if template == _LIST:
        text = _(", ").join(map(worded, fields["names"]))
    else:
        english = plural if plural and fields["count"] != 1 else template
        text = (_translated(template) or english).format_map(
            {name: worded(value) for name, value in fields.items()}
        )
    wording = {
        "code": code,
        "language": current_language(),
        "template": template,
        "plural": plural,
        "fields": fields,
    }
    return Phrase.of(text, wording)


def worded(text: R) -> R | Phrase:
    """Return a phrase in the reader's language. Anything else is left as it is."""
    if isinstance(text, Phrase) and text.language != current_language():
        # A run folder may have been edited since.
        with suppress(LookupError, ValueError, TypeError, AttributeError):
            return _phrase(text.template, text.fields, text.plural, text.code)
    return text


def _(template: str, /, **fields: object) -> str:
    """Return a sentence in the reader's language, as in `_("{name} has no values.", name=name)`."""
    return _phrase(template, fields)


def ngettext(one: str, many: str, count: int, /, **fields: object) -> str:
    """Return a sentence in the reader's language, in the singular or the plural as `{count}` requires."""
    return _phrase(one, fields | {"count": count}, many)


def pgettext(context: str, word: str, /) -> str:
    """Return the translation of a word that English also uses in another sense."""
    return _translated(word, context) or word


def N_(template: str) -> str:
    """Return a constant as it is, marked for translation. `_` puts it into the reader's language where it is shown."""
    return template


def in_yaml(value: object) -> str:
    """Return a value on one line, as a config would write it."""
    import yaml  # `--help` imports this module.

    return yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=1e9).strip()[1:-1]


def listed(names: Iterable[str], most: int | None = 8) -> str:
    """Return the names in one phrase, as in "a, b, c and 12 more"."""
    names = list(names)
    first = _phrase(_LIST, {"names": names[:most]})
    if most is None or len(names) <= most:
        return first
    return _("{names} and {count:,} more", names=first, count=len(names) - most)
