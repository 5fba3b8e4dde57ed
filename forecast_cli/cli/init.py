"""`forecast init`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from forecast_cli.config.document import Document
from forecast_cli.core import bundled, console
from forecast_cli.core.errors import InputError
from forecast_cli.core.files import cannot_write
from forecast_cli.core.options import as_list
from forecast_cli.core.text import _, current_language, follow, listed
from forecast_cli.data.gaps import span_text
from forecast_cli.data.issued.recognise import issued_among
from forecast_cli.data.places import is_place
from forecast_cli.data.read.formats import matching_files
from forecast_cli.proposal.config_text import config_text
from forecast_cli.proposal.dataset import Proposal, propose

_OWN_OPTIONS = ("target", "sheet", "where", "aggregate", "series")
_SETTABLE = (
    "date_format",
    "date",
    "layout",
    "encoding",
    "decimal",
    "week_dated_by",
    "year_named_by",
    "era",
    "timezone",
    "frequency",
    "start",
    "end",
    "cumulative",
    "missing",
    "confirmed",
    "rename",
    "holidays",
)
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
    given: dict[str, Any] = {"target": target, "sheet": sheet, "aggregate": aggregate, "series": series}
    given = {key: value for key, value in given.items() if value is not None}
    for column, value in _pairs("--where", where):
        given.setdefault("where", {}).setdefault(column, []).append(value)
    for key, value in _pairs("--set", settings):
        if key.removeprefix("dataset.") not in _SETTABLE:
            raise InputError(
                _(
                    "--set {key}: init takes {keys}. Set other keys in the config.",
                    key=key,
                    keys=_(", ").join(_SETTABLE),
                )
            )
        given[key.removeprefix("dataset.")] = value
    if "layout" in given:
        given |= Document(Path(), {}).overridden([f"layout={given['layout']}"]).tree
    if "rename" in given:
        old, _colon, new = given["rename"].strip("{}").rpartition(":")
        if not old:
            raise InputError(_("--set rename: write OLD:NEW. Add further names in the config."))
        given["rename"] = {old.strip(" '"): new.strip(" '")}
    if "holidays" in given:
        given["holidays"] = re.findall(r"[^\s,，\[\]]+", re.sub("(?i)^none$", "", given["holidays"]))
        if not all(map(is_place, given["holidays"])):
            raise InputError(
                _("--set holidays: init takes codes, such as CN, MY-KUL or HK,CN. Add files in the config.")
            )

    if example is not None:
        if files or given:
            raise InputError(_("--example takes no files, and no option but --output."))
        _copy_example(example, output)
    elif files:
        _write_config(files, given, output or Path("forecast.yaml"))
    else:
        raise InputError(
            _("name your files, as in `forecast init visitors.xlsx baidu/*.xlsx`, or use --example.")
        )


def _pairs(option: str, texts: Sequence[str]) -> list[tuple[str, str]]:
    if wrong := [text for text in texts if "=" not in text]:
        raise InputError(_("{option} {text}: write NAME=VALUE.", option=option, text=wrong[0]))
    return [(name.strip(), value.strip()) for name, value in (text.split("=", 1) for text in texts)]


def _refuse_existing(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise InputError(
            _("{path} already exists, and is left as it is. Move it, or choose another --output.", path=path)
        )


def _create(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise cannot_write(path, error) from error


def _say_next(config: Path) -> None:
    name = "" if config == Path("forecast.yaml") else f' "{config}"' if " " in str(config) else f" {config}"
    console.say(
        _(
            "Wrote {config}. Next: `forecast check{name}`, then `forecast run{name}`.",
            config=config,
            name=name,
        )
    )


def _copy_example(name: str, output: Path | None) -> None:
    root = bundled.root()
    examples = {path.stem: path for path in sorted((root / "configs").glob("*.yaml"))}
    if (source := examples.get(name.removesuffix(".yaml"))) is None:
        raise InputError(
            _("there is no example {name!r}. Choose from: {names}.", name=name, names=_(", ").join(examples))
        )
    config, text = output or Path(source.name), source.read_text(encoding="utf-8")
    if current_language() != "en":
        text += f"language: {current_language()}\n"
    _refuse_existing(config)
    needed = [
        file
        for path in _EXAMPLE_DATA.findall(re.sub("#.*", "", text))
        for file in matching_files(root / path)
    ]
    copies = {config.parent / file.relative_to(root): file.read_bytes() for file in needed}
    # Two examples of one study share their data.
    copies = {
        path: data for path, data in copies.items() if not (path.is_file() and path.read_bytes() == data)
    }
    for path in copies:
        _refuse_existing(path)
    for path, content in {**copies, config: _EXAMPLE_DATA.sub(r"\1", text).encode("utf-8")}.items():
        _create(path, content)
    if copies:
        console.say(_("Copied its simulated data: {names}.", names=listed(map(str, copies))))
    _say_next(config)


def _write_config(patterns: list[Path], given: dict[str, Any], output: Path) -> None:
    _refuse_existing(output)
    # Windows shells hand over *.xlsx as it was typed.
    files = dict.fromkeys(path.resolve() for pattern in patterns for path in matching_files(pattern))
    if not files:
        raise InputError(_("{file} is Excel's lock file. Name the workbook itself.", file=patterns[0].name))
    try:
        issued, others = issued_among(list(files))
        proposal = _proposal(others, given | issued)
    except InputError as error:
        if options := _as_options(error):
            raise InputError("\n".join([str(error), *options])) from None
        raise
    dataset = proposal.data.datasets[0]
    split = proposal.split
    _create(output, config_text(proposal, output.resolve().parent).encode("utf-8"))

    frequency, keywords = dataset.frequency, list(dataset.search)
    console.say(
        _(
            "Target: {target}, from {file}, dated by {date_column}.",
            target=listed(dict.fromkeys(str(each.target.name) for each in proposal.data.datasets), 5),
            file=listed(path.name for path in as_list(proposal.keys["path"])),
            date_column=proposal.date_column,
        )
    )
    if dataset.series is not None:
        labels = [str(each.series) for each in proposal.data.datasets]
        console.say(
            _(
                "Series: {count:,} ({names}). The span below is the first one's.",
                count=len(labels),
                names=listed(labels, 5),
            )
        )
    if rejected := proposal.data.rejected:
        console.say(_("Not usable: {names}. `forecast check` says why.", names=listed(rejected)))
    span = span_text(dataset.target.index, dataset.frequency)
    console.say(
        _(
            "Span: {span}, {frequency}, {length}.",
            span=span,
            frequency=dataset.frequency.adjective,
            length=frequency.counted(len(dataset)),
        )
    )
    console.say(
        _("Keywords: {count} ({names}).", count=len(keywords), names=listed(keywords))
        if keywords
        else _("Keywords: none.")
    )
    console.say(
        _(
            "Test: the last {test}, {horizon} at a time.",
            test=frequency.counted(split["test"]),
            horizon=frequency.counted(split["horizon"]),
        )
    )
    console.say(proposal.holidays)
    console.say(_("Model: auto, a pretrained network, averaged with a calendar model."))
    for sentence in (*proposal.reasons, *proposal.data.notes):
        console.say(sentence)
    for warning in proposal.data.warnings:
        console.warn(warning)
    _say_next(output)


def _proposal(files: list[Path], given: dict[str, Any]) -> Proposal:
    """Worded in Chinese if the files are, by their names or by their headings and series."""
    named = [*(path.name for path in files), *given.values()]
    follow(_language_of(named))
    proposal = propose(files, given)
    language, datasets = current_language(), proposal.data.datasets
    follow(
        _language_of(
            [*named, proposal.date_column, datasets[0].target.name, *(each.series for each in datasets)]
        )
    )
    return proposal if current_language() == language else propose(files, given)


def _language_of(names: list[Any]) -> str:
    """Japanese and Korean write Han characters too, but seldom without their own scripts."""
    text = "".join(map(str, names))
    return "zh" if re.search("[一-鿿]", text) and not re.search("[ぁ-ヺ가-힣]", text) else "en"


def _as_options(error: InputError) -> list[str]:
    """Errors name config keys, and there is no config yet."""
    options = [
        f"--{key} {'COLUMN=VALUE' if key == 'where' else '...'}" for key in _OWN_OPTIONS if key in error.keys
    ]
    options += [f"--set {key}=..." for key in _SETTABLE if key in error.keys]
    if not options:
        return []
    if error.search_file is not None:
        entry = f"search: [{{path: {error.search_file.name}, KEY: VALUE}}]"
        return [
            _("Run init without this file, then add it to the config with that key: `{entry}`.", entry=entry)
        ]
    return [_("Give init {options}", options=_(" or ").join(options))]
