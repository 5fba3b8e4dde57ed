"""The keys that read rows from a database, in place of a file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, PlainSerializer, ValidationInfo, field_validator, model_validator

from forecast_cli.core.options import Options, beside_config
from forecast_cli.core.secrets import without_secrets
from forecast_cli.core.text import _
from forecast_cli.data.file_spec import FileOptions
from forecast_cli.data.query import Query

_SQLITE = "sqlite:///"
_ONE_SELECT = re.compile(r"(?:[\s(]|--[^\r\n]*\r?\n)*+(?:select|with)\b[^;]*+[;\s]*", re.IGNORECASE)


def _url_or_variable(database: str, info: ValidationInfo) -> str:
    """Return the URL or the variable. A SQLite file is relative to the config, as any other is."""
    if database.startswith(_SQLITE):
        return f"{_SQLITE}{beside_config(Path(database.removeprefix(_SQLITE)), info)}"
    if not re.fullmatch(r"\$\w+|[\w+]+://.*", database):
        raise ValueError(_("write a URL such as postgresql://user@host/name, or $NAME for a variable"))
    return database


class QueryOptions(FileOptions):
    """The keys of a table that may come from a file or from a database."""

    database: Annotated[str, AfterValidator(_url_or_variable), PlainSerializer(without_secrets)] | None = (
        Field(None, repr=False)
    )
    """SQLAlchemy's URL, or $NAME for an environment variable that holds it. Its password is never saved."""
    query: str | None = None
    """One SELECT, run read-only on `database`, in place of `path`. The run folder keeps its rows."""
    _query: Query | None = None

    @model_validator(mode="before")
    @classmethod
    def _with_shared_database(cls, given: Any) -> Any:
        """Return the keys, with `database` handed on to each query under them that names none."""
        if not isinstance(given, dict) or "database" not in given:
            return given
        queried = {key: part for key, part in given.items() if isinstance(part, dict) and "query" in part}
        return given | {key: {"database": given["database"]} | part for key, part in queried.items()}

    @field_validator("path", mode="before")
    @classmethod
    def _no_url(cls, path: Any) -> Any:
        """Return the path, unless it is a URL, whose password the error for a missing file would show."""
        if "://" in str(path):
            raise ValueError(_("this takes a file. Give a database's URL as `database`, with a `query`"))
        return path

    @model_validator(mode="after")
    def _with_query(self, info: ValidationInfo) -> Self:
        """Return the keys, if their query is one SELECT that has a database and no file beside it."""
        if self.query is None:
            return self
        if self.path or not self.database:
            raise ValueError(_("`query` needs `database`, and takes the place of `path`"))
        if not _ONE_SELECT.fullmatch(self.query):
            raise ValueError(
                _("`query` should be one statement that begins with SELECT or WITH, with no ; in it")
            )
        self._query = Query(self.database, self.query, (info.context or {}).get("folder"))
        return self

    def queries(self) -> list[Query]:
        """Return this table's query and those under `bookings` and `forecasts`, where they have one."""
        return [part._query for part in self.parts() if isinstance(part, QueryOptions) and part._query]

    @contextmanager
    def as_files(self) -> Iterator[Self]:
        """Yield the same keys with each query's rows as its `path`, a file that lasts as long as the block."""
        if not self.queries():
            yield self
            return
        with TemporaryDirectory() as folder:
            yield self._with_files(Path(folder), "dataset")

    def _with_files(self, folder: Path, key: str) -> Self:
        """Return the keys with each query's rows written to the folder, and named after its key for messages."""
        update: dict[str, Options | Path | str] = {
            name: part._with_files(folder, name) for name, part in self if isinstance(part, QueryOptions)
        }
        if self._query:
            path = folder / f"{key}.query"
            path.write_bytes(self._query.parquet)
            update |= {"path": path, "decimal": self.decimal or "."}
        return self.model_copy(update=update)
