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


_reader: ContextVar[_Reader | None] = ContextVar("reader", default=None)


def current_language() -> str:
    reader = _reader.get()
    return reader.chosen or reader.configured if reader else "en"


def chosen_language() -> str | None:
    reader = _reader.get()
    return reader.chosen if reader else None


@contextmanager
def speaking(language: str | None = None) -> Iterator[None]:
    """One command or call, with which its language ends. With none given, it joins the one around it."""
    if language not in (None, *LANGUAGES):
        raise ValueError(f"language should be 'en' or 'zh', not {language!r}")
    token = _reader.set(_Reader(language) if language else _reader.get() or _Reader(None))
    try:
        yield
    finally:
        _reader.reset(token)


def takes_language(function: Callable[P, R]) -> Callable[P, R]:
    """Runs a public function in the language that its `language=` names."""

    @wraps(function)
    def spoken(*args: P.args, **kwargs: P.kwargs) -> R:
        with speaking(kwargs.get("language")):  # type: ignore[arg-type]
            return function(*args, **kwargs)

    return spoken


def choose(language: str) -> None:
    """Sets the language for the rest of this command."""
    if reader := _reader.get():
        reader.chosen = language


def follow(configured: object) -> None:
    """Takes up a config's `language` for the rest of this command or call, unless one was chosen."""
    if reader := _reader.get():
        reader.configured = str(configured) if configured in LANGUAGES else "en"


@cache
def _catalogue(language: str) -> dict[tuple[str | None, str], str]:
    """Read from the .po file itself, so that no compiled copy can go stale. Chinese has one form for any count."""
    if language == "en":
        return {}
    from babel.messages.pofile import read_po

    with (LOCALE / f"{language}.po").open("rb") as file:
        messages = [message for message in read_po(file) if message.id and not message.fuzzy]
    return {(message.context, _first(message.id)): _first(message.string or "") for message in messages}


def _first(forms: str | tuple[str, ...] | list[str]) -> str:
    return forms if isinstance(forms, str) else forms[0]


def _translated(template: str, context: str | None = None) -> str | None:
    return _catalogue(current_language()).get((context, template))


@dataclass(frozen=True)
class Wording:
    """A template and its fields, which can be put into any language."""

    template: str
    fields: dict[str, Any]
    plural: str | None = None
    """The English template for a `count` other than one."""
    code: str | None = None
    """Only a notice has one."""

    def phrase(self) -> "Phrase":
        if self.template == _LIST:
            return Phrase(_(", ").join(map(worded, self.fields["names"])), self)
        english = self.plural if self.plural and self.fields["count"] != 1 else self.template
        fields = {name: worded(value) for name, value in self.fields.items()}
        return Phrase((_translated(self.template) or english).format(**fields), self)


class Phrase(str):
    """Text that remembers its wording, so that it can be said again in another language."""

    wording: Wording
    language: str

    def __new__(cls, text: str, wording: Wording, language: str | None = None) -> Self:
        phrase = super().__new__(cls, text)
        phrase.wording, phrase.language = wording, language or current_language()
        return phrase

    def __reduce__(self) -> tuple[type[Self], tuple[str, Wording, str]]:
        return type(self), (str(self), self.wording, self.language)


def worded(text: R) -> R | Phrase:
    """A phrase in the reader's language. Anything else is left as it is."""
    if isinstance(text, Phrase) and text.language != current_language():
        # A run folder may have been edited since.
        with suppress(LookupError, ValueError, TypeError, AttributeError):
            return text.wording.phrase()
    return text


def _(template: str, /, **fields: object) -> str:
    """As in `_("{name} has no values for {span}.", name=name, span=span)`."""
    return Wording(template, _kept(fields)).phrase()


def ngettext(one: str, many: str, count: int, /, **fields: object) -> str:
    """A sentence whose form depends on `{count}`."""
    return Wording(one, _kept(fields | {"count": count}), many).phrase()


def _kept(fields: dict[str, object]) -> dict[str, object]:
    """An exception would hold on to its frames, and might not reach another process."""
    return {name: str(value) if isinstance(value, Exception) else value for name, value in fields.items()}


def pgettext(context: str, word: str, /) -> str:
    """The translation of a word that English also uses in another sense."""
    return _translated(word, context) or word


def N_(template: str) -> str:
    """Marks a constant, which `_` puts into the reader's language where it is shown."""
    return template


def in_yaml(value: object) -> str:
    """Return a value on one line, as a config would write it."""
    import yaml  # `--help` imports this module.

    return yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=1e9).strip()[1:-1]


def listed(names: Iterable[str], most: int | None = 8) -> str:
    """The names in one phrase, as in "a, b, c and 12 more"."""
    names = list(names)
    first = Wording(_LIST, {"names": names[:most]}).phrase()
    if most is None or len(names) <= most:
        return first
    return _("{names} and {count:,} more", names=first, count=len(names) - most)
