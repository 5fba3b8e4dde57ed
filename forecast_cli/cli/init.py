"""`forecast init`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from forecast_cli.cli.describing import keywords_sentence, say_findings, span_sentence
from forecast_cli.config.document import Document
from forecast_cli.core import bundled, console
from forecast_cli.core.errors import InputError, refusal
from forecast_cli.core.files import cannot_write
from forecast_cli.core.notices import coded
from forecast_cli.core.text import _, current_language, follow, listed, worded
from forecast_cli.data.issued_spec import BookingsSpec
from forecast_cli.data.places import is_place
from forecast_cli.data.read.formats import matching_files
from forecast_cli.data.read.words import is_chinese
from forecast_cli.data.spec import DatasetSpec
from forecast_cli.proposal.config_text import config_text
from forecast_cli.proposal.dataset import Proposal, propose

_OWN_OPTIONS = ("target", "sheet", "where", "aggregate", "series")
_SECTIONS = ("bookings", "forecasts")
_SETTABLE = DatasetSpec.model_fields.keys() - {"path", "name", "search", *_SECTIONS}
_EXAMPLE_DATA = re.compile(r"""\.\./(data/[^\s,\]}"']+)""")


def init(
    files: list[Path],
    output: Path | None,
    target: str | None,
    example: str | None,
    sheet: str | None = None,
    where: Sequence[str] = (),
    aggregate: str | None = None,
    series: str | list[str] | None = None,
    settings: Sequence[str] = (),
) -> None:
    """Write a config for the user's files, or copy out an example, and say what was chosen."""
    given: dict[str, Any] = {"target": target, "sheet": sheet, "aggregate": aggregate, "series": series}
    given = {key: value for key, value in given.items() if value is not None}
    for column, value in _pairs("--where", where):
        given.setdefault("where", {}).setdefault(column, []).append(value)
    for key, value in _pairs("--set", settings):
        section, _dot, key = key.removeprefix("dataset.").rpartition(".")
        if section not in _SECTIONS and (section or key not in _SETTABLE):
            raise refusal(
                "bad_option",
                "--set {key}: init takes {keys}. Set other keys in the config.",
                key=section or key,
                keys=listed(sorted(_SETTABLE), None),
            )
        (given.setdefault(section, {}) if section else given)[key] = _value_of(key, value)
    if example:
        if files or given:
            raise refusal("bad_option", "--example takes no files, and no option but --output.")
        _copy_example(example, output)
    elif files:
        _write_config(files, given, output or Path("forecast.yaml"))
    else:
        raise refusal(
            "no_files", "name your files, as in `forecast init visitors.xlsx baidu/*.xlsx`, or use --example."
        )


def _pairs(option: str, texts: Sequence[str]) -> list[tuple[str, str]]:
    """Return the name and the value of each NAME=VALUE that an option was given."""
    if wrong := [text for text in texts if "=" not in text]:
        raise refusal("bad_option", "{option} {text}: write NAME=VALUE.", option=option, text=wrong[0])
    return [(name.strip(), value.strip()) for name, value in (text.split("=", 1) for text in texts)]


def _value_of(key: str, text: str) -> Any:
    """Return the value of a `--set`: a list or mapping as YAML, and all else as typed, since %d/%m/%Y is no YAML."""
    if key == "holidays":
        places = re.findall(r"[^\s,，\[\]]+", re.sub("(?i)^none$", "", text))
        if not all(map(is_place, places)):
            raise refusal(
                "bad_option",
                "--set holidays: init takes codes, such as CN, MY-KUL or HK,CN. Add files in the config.",
            )
        return places
    return (
        Document(Path(), {}).overridden([f"{key}={text}"]).tree[key] if text.startswith(("[", "{")) else text
    )


def _refuse_existing(path: Path) -> None:
    """Raise an error if something is at the path already."""
    if path.exists() or path.is_symlink():
        raise refusal(
            "file_exists",
            "{path} already exists, and is left as it is. Move it, or choose another --output.",
            path=path,
        )


def _create(path: Path, content: bytes) -> None:
    """Write a new file, and its folders. It never replaces one."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise cannot_write(path, error) from error


def _say_next(config: Path) -> None:
    """Print the commands that come next."""
    name = "" if config == Path("forecast.yaml") else f' "{config}"' if " " in str(config) else f" {config}"
    console.say(
        _(
            "Wrote {config}. Next: `forecast predict{name}`. To test it on the past: `forecast run{name}`.",
            config=config,
            name=name,
        )
    )


def _copy_example(name: str, output: Path | None) -> None:
    """Copy a bundled config and its data to the user's folder."""
    root = bundled.root()
    examples = {path.stem: path for path in sorted((root / "configs").glob("*.yaml"))}
    if not (source := examples.get(name.removesuffix(".yaml"))):
        raise refusal(
            "no_such_example",
            "there is no example {name!r}. Choose from: {names}.",
            name=name,
            names=listed(examples, None),
        )
    config, text = output or Path(source.name), source.read_text(encoding="utf-8")
    if current_language() != "en":
        text += f"language: {current_language()}\n"
    copies = {}
    for pattern in _EXAMPLE_DATA.findall(re.sub("#.*", "", text)):
        for file in matching_files(root / pattern):
            copy, content = config.parent / file.relative_to(root), file.read_bytes()
            # Two examples of one study share their data.
            if not (copy.is_file() and copy.read_bytes() == content):
                copies[copy] = content
    for path in (config, *copies):
        _refuse_existing(path)
    for path, content in {**copies, config: _EXAMPLE_DATA.sub(r"\1", text).encode()}.items():
        _create(path, content)
    if copies:
        console.say(_("Copied its simulated data: {names}.", names=listed(map(str, copies))))
    _say_next(config)


def _write_config(patterns: list[Path], given: dict[str, Any], output: Path) -> None:
    """Write the config that fits the files, and say what it holds, in Chinese if the files are."""
    _refuse_existing(output)
    # Windows shells hand over *.xlsx as it was typed.
    files = list(dict.fromkeys(path.resolve() for pattern in patterns for path in matching_files(pattern)))
    if not files:
        raise refusal(
            "lock_file", "{file} is Excel's lock file. Name the workbook itself.", file=patterns[0].name
        )
    follow("zh" if is_chinese([given, *(path.name for path in files)]) else "en")
    try:
        proposal = propose(files, given)
    except InputError as error:
        raise _with_options(error) from None
    follow("zh" if proposal.is_chinese else "en")
    _create(output, config_text(proposal, output.resolve().parent).encode())
    for sentence in (*_summary(proposal), *proposal.reasons):
        console.say(worded(sentence))
    say_findings(proposal.data)
    _say_next(output)


def _summary(proposal: Proposal) -> Iterator[str]:
    """Yield the sentences that say what will be forecast, and from what."""
    data, first = proposal.data, proposal.data.datasets[0]
    yield _(
        "Target: {target}, from {file}, dated by {date_column}.",
        target=listed(dict.fromkeys(str(each.target.name) for each in data.datasets), 5),
        file=proposal.table.where,
        date_column=proposal.table.date_column,
    )
    if first.series:
        names = [each.name for each in data.datasets]
        yield _(
            "Series: {count:,} ({names}). The span below is the first one's.",
            count=len(names),
            names=listed(names, 5),
        )
    if data.rejected:
        yield _("Not usable: {names}. `forecast check` says why.", names=listed(data.rejected))
    yield span_sentence(first)
    yield keywords_sentence(first)
    if title := proposal.config["title"]:
        yield _("Title: {title}.", title=title)
    if unit := proposal.config["dataset"].get("unit"):
        yield _("Unit: {unit}.", unit=unit)


def _with_options(error: InputError) -> InputError:
    """Return the error with the options that stand for the config keys it names, since there is no config yet."""
    section = next((key for key in _SECTIONS if key in error.keys), None)
    if section:
        options = [f"--set {section}.{key}=..." for key in error.keys if key in BookingsSpec.model_fields]
    else:
        keys = [key for key in error.keys if key in _SETTABLE]
        options = [f"--{key} ..." if key in _OWN_OPTIONS else f"--set {key}=..." for key in keys]
    if not options:
        return error
    if not error.search_file:
        advice = _(
            "Give init {options}",
            options=_(" or ").join(options),
        )
    else:
        entry = f"search: [{{path: {error.search_file.name}, KEY: VALUE}}]"
        advice = _(
            "Run init without this file, then add it to the config with that key: `{entry}`.", entry=entry
        )
    return InputError(coded(error.code, _("{cause}\n{advice}", cause=error.args[0], advice=advice)))
