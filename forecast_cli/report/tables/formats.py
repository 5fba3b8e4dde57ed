"""Numbers as text, and a DataFrame as Markdown, CSV or LaTeX."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from forecast_cli.core import console, files
from forecast_cli.core.text import _
from forecast_cli.report.labels import from_to

SUFFIXES = (".csv", ".md", ".tex")

# An underscore inside a word is not emphasis, so `seasonal_naive` stays readable.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|$~&#]|(?<![^\W_])_|_(?![^\W_])")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    # After a row's \\, these would be read as its options.
    | {character: f"{{{character}}}" for character in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
    }
)


def numbers(values: Iterable[float], decimals: int = 0, like: Iterable[float] | None = None) -> list[str]:
    """With the same decimals throughout: at least `decimals`, and enough for four digits of a typical value.

    `like` gives the typical value, so that several columns can match. A missing value is empty.
    """
    values = list(values)
    sizes = sorted(
        abs(value) for value in (values if like is None else like) if value and math.isfinite(value)
    )
    magnitude = math.floor(math.log10(sizes[len(sizes) // 2])) if sizes else 3
    style = f",.{max(decimals, 3 - magnitude)}f" if -5 < magnitude < 13 else ".3e"
    return ["" if math.isnan(value) else format(value, f"z{style}") for value in values]


def number(value: float, decimals: int = 0) -> str:
    return numbers([value], decimals)[0]


def percent(fraction: float, style: str = ".2") -> str:
    """`style` is a format without its type, such as `+.1`."""
    return "" if pd.isna(fraction) else format(fraction, f"{style}%")


def higher_or_lower(change: float) -> str:
    share = percent(abs(change), ".1")
    return _("{share} lower", share=share) if change < 0 else _("{share} higher", share=share)


def one_line(text: object) -> str:
    return " ".join(console.plain(text).split())


def cells(frame: pd.DataFrame) -> pd.DataFrame:
    """Every cell and heading as one line of text. Format a column yourself to choose how it looks."""

    def texts(column: pd.Series) -> list[str]:
        if column.dtype.kind == "f":
            return numbers(column.astype(float))
        if column.dtype.kind == "b":
            return [_("yes") if cell else _("no") for cell in column]
        if column.dtype.kind == "M":
            column = column.astype(str)
        return ["" if pd.isna(cell) else one_line(cell) for cell in column]

    shown = pd.DataFrame(
        {place: texts(column) for place, (_name, column) in enumerate(frame.items())}, dtype=object
    )
    return shown.set_axis([one_line(name) for name in frame.columns], axis="columns")


def numeric(shown: pd.DataFrame) -> list[bool]:
    """Which columns of `cells` hold numbers, and so are aligned right and sorted by value."""
    to = re.escape(from_to("", ""))
    pattern = re.compile(rf"[<+-]?\d[\d,.]*(e[+-]\d+)?%?(( [±(]|{to}-?\d).*)?|-?")
    return [all(map(pattern.fullmatch, column)) for _name, column in shown.items()]


def escape_markdown(text: str) -> str:
    return _MARKDOWN.sub(lambda found: f"\\{found[0]}", one_line(text))


def escape_latex(text: str) -> str:
    return one_line(text).translate(_LATEX)


def markdown(frame: pd.DataFrame, caption: str = "", notes: Sequence[str] = ()) -> str:
    shown = cells(frame)
    head, *body = (map(escape_markdown, row) for row in [shown.columns, *shown.to_numpy()])
    rule = ["--:" if right else ":--" for right in numeric(shown)]
    table = "\n".join(f"| {' | '.join(row)} |" for row in [head, rule, *body])
    title = [f"**{escape_markdown(caption)}**"] if caption else []
    return "\n\n".join([*title, table, *map(escape_markdown, notes)]) + "\n"


def latex(frame: pd.DataFrame, caption: str = "", notes: Sequence[str] = ()) -> str:
    shown = cells(frame)
    head, *body = (" & ".join(map(escape_latex, row)) + r" \\" for row in [shown.columns, *shown.to_numpy()])
    lines = [
        r"% Needs \usepackage{booktabs}. For Chinese text, add \usepackage{ctex} and use XeLaTeX.",
        r"\begin{table}",
        r"\centering",
        *([rf"\caption{{{escape_latex(caption)}}}"] if caption else []),
        rf"\begin{{tabular}}{{{''.join('r' if right else 'l' for right in numeric(shown))}}}",
        *[r"\toprule", head, r"\midrule", *body, r"\bottomrule"],
        r"\end{tabular}",
        *(rf"\par{{\footnotesize {escape_latex(note)}\par}}" for note in notes),
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def write_table(
    frame: pd.DataFrame,
    path: Path,
    caption: str = "",
    notes: Sequence[str] = (),
    exact: pd.DataFrame | None = None,
) -> None:
    """In the format that the suffix names, one of `SUFFIXES`.

    A CSV has no caption or notes, so give it its marks as columns. It holds `exact` if that is given:
    the numbers behind a frame that is already formatted.
    """
    if path.suffix.lower() == ".csv":
        files.write_csv(frame if exact is None else exact, path)
    else:
        files.write_text({".md": markdown, ".tex": latex}[path.suffix.lower()](frame, caption, notes), path)
