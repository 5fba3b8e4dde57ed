"""The base of everything that a config can set.

The config loader hands over every scalar as the text that was typed, and these types convert it.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)
from pydantic_core import PydanticCustomError

from forecast_cli.core.errors import nearest
from forecast_cli.core.periods import typed_period
from forecast_cli.core.text import _


class Options(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _only_known_keys(cls, given: Any) -> Any:
        """Return the options as given, or raise an error for an unknown key that names the nearest known one."""
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                message = _("unknown key; the nearest is `{key}`", key=nearest(str(key), cls.model_fields)[0])
                raise PydanticCustomError("unknown_key", "{message}", {"key": key, "message": message})
        return given

    def changed(self, changes: dict[str, Any]) -> Self:
        """Return a checked copy with other values for these keys, which may be dotted to reach into its parts."""
        own = {key: getattr(self, key) for key in self.model_fields_set}
        for dotted, value in changes.items():
            key, _dot, rest = dotted.partition(".")
            if rest and isinstance(own.get(key), Options):
                own[key] = own[key].changed({rest: value})
            else:
                own[dotted] = value
        return self.model_validate(own)

    def parts(self) -> Iterator["Options"]:
        """Yield itself, and every part among its options, however deep."""
        yield self
        for _key, value in self:
            for each in value.values() if isinstance(value, dict) else as_list(value):
                if isinstance(each, Options):
                    yield from each.parts()


def beside_config(path: Path, info: ValidationInfo) -> Path:
    """Return the absolute path that a config means. A relative one starts from the config's folder."""
    folder = (info.context or {}).get("folder", Path.cwd())
    # A config written on Windows should work elsewhere too.
    return (folder / Path(str(path).replace("\\", "/")).expanduser()).resolve()


def _checked_date(text: str) -> str:
    """Return the text as it is, or raise ValueError if it is no date."""
    typed_period(text)
    return text


class _OneOrMany(BeforeValidator):
    def __get_pydantic_json_schema__(self, checks: Any, describe: Any) -> dict[str, Any]:
        """Return the schema of a list that admits a lone item too, so that editors accept what the loader does."""
        many = describe(checks)
        return {"anyOf": [many, many["items"]]}


def as_list(value: Any) -> Any:
    """Return a list or a tuple as it is, an empty list for None, and any other value as a list of one."""
    if value is None:
        return []
    return value if isinstance(value, list | tuple) else [value]


ConfigPath = Annotated[Path, AfterValidator(beside_config)]
DateText = Annotated[str, AfterValidator(_checked_date)]
Device = Annotated[str, Field(pattern=r"^(cpu|cuda(:(0|[1-9][0-9]?))?)$")]
OneOrMany = _OneOrMany(as_list)
NoneAsEmpty = BeforeValidator(
    lambda given: [] if isinstance(given, str) and given.lower() == "none" else given
)


def type_name(kind: type[Options]) -> str:
    """Return the `type` by which a config chooses this class."""
    return kind.model_fields["type"].default
