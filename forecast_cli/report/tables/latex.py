"""Tables as LaTeX that fits the page: long text wraps, a long table continues, and a wide one shrinks."""

import math
import re
from collections.abc import Iterator, Mapping
from functools import partial
from string import Template

import numpy as np
import pandas as pd
from rich.cells import cell_len

from forecast_cli.core.text import _
from forecast_cli.report.tables.formats import one_line
from forecast_cli.report.tables.table import Table

DOCUMENT = "all_tables.tex"
"""Not main.tex, which is what people call their own."""

# In Latin letters of half an em, and in lines, on A4 at the tables' size.
_PAGE_WIDTH = 104
_PAGE_LINES = 54
_GAP = 2
_NARROWEST = 20

_ESCAPES = str.maketrans(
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
_NEEDS = r"""% Needs \usepackage{booktabs,graphicx}. For Chinese text, add \usepackage{ctex} and use XeLaTeX.
"""
_CONTINUED = Template(r"""\addtocounter{table}{-1}
\caption{$caption}""")
_FLOAT = Template(r"""\begin{table}
\centering
$caption
\linespread{1}\small\setlength{\tabcolsep}{4pt}\providecommand{\resizebox}[3]{#3}
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%
\begin{tabular}{$columns}
\toprule
$headings \\
$body
\bottomrule
\end{tabular}}\par\smallskip
$notes\end{table}
""")
_DOCUMENT = Template(r"""% xelatex $file
\documentclass{article}
\usepackage[a4paper,margin=2cm]{geometry}
\usepackage{booktabs,graphicx,float}
$ctex\floatplacement{table}{H}
\setlength{\belowcaptionskip}{4pt}
\renewcommand{\tablename}{$table}
\begin{document}
$body
\end{document}
""")


def escape(text: str) -> str:
    """Return text on one line, with LaTeX's special characters escaped."""
    # ctex would drop a plain space between two Chinese words.
    return re.sub(r"(?<=[^ -~]) (?=[^ -~])", r"\\ ", one_line(text).translate(_ESCAPES))


def latex(table: Table, label: str = "") -> str:
    """Return the table as one float or several. With a `label`, `\\ref{tab:LABEL}` gives its number."""
    widths = _widths(table)
    pages, headings = _pages(table, widths), map(_heading, table.shown, widths, table.numeric)
    columns = "".join("r" if is_number else "l" for is_number in table.numeric)
    opening = rf"\caption{{{escape(table.caption)}}}" + f"\n\\label{{tab:{label}}}" * bool(label)
    continued = escape(_("{caption} (continued)", caption=table.caption))
    notes = "".join(f"{{\\footnotesize\\raggedright {escape(note)}\\par}}\n" for note in table.notes)
    each_float = partial(_FLOAT.substitute, columns=columns, headings=" & ".join(headings))
    return _NEEDS + "".join(
        each_float(
            caption=opening if rows is pages[0] else _CONTINUED.substitute(caption=continued),
            body="\n".join(_body(table, rows, widths)),
            notes=notes if rows is pages[-1] else "",
        )
        for rows in pages
    )


def document(sections: Mapping[str, Mapping[str, str]]) -> str:
    """Return a document that inputs every table. Under each heading are the tables' paths, with their LaTeX."""
    lines, words = [], _("Table")
    for heading, tables in sections.items():
        lines += [rf"\clearpage\section*{{{escape(heading)}}}", *(rf"\input{{{path}}}" for path in tables)]
        words += heading + "".join(tables.values())
    is_chinese = cell_len(words) > len(words.replace("\n", ""))
    ctex = "\\usepackage[scheme=plain]{ctex}\n" * is_chinese
    return _DOCUMENT.substitute(file=DOCUMENT, ctex=ctex, table=escape(_("Table")), body="\n".join(lines))


def _widths(table: Table) -> np.ndarray:
    """Return each column's width. If they are too wide together, headings wrap first and then the longest text."""
    room = _PAGE_WIDTH - _GAP * len(table.numeric)
    widths = np.array(table.widths(wraps_headings=sum(table.widths()) > room))
    for most in range(room, _NARROWEST - 1, -1):
        if widths.sum() > room:
            widths = np.where(table.numeric, widths, widths.clip(max=most))
    return widths


def _wrapped(text: str, width: int, style: str = r"\raggedright", place: str = "t") -> str:
    """Return a cell's LaTeX. Text that is over `width` Latin letters wide goes in a box that wraps it."""
    if cell_len(text) <= width:
        return escape(text)
    # A long name has no space to break at, and a capital may be a whole em wide.
    pieces = re.sub(rf"([!-~]{{{max(width // 2, 8)}}})(?=[!-~])", "\\1\n", text).split("\n")
    breakable = r"\penalty100{}".join(map(escape, pieces))
    return rf"\parbox[{place}]{{{width / 2 + 1:g}em}}{{{style}\strut {breakable}\strut}}"


def _heading(name: str, width: int, is_number: bool) -> str:
    """Return a heading's LaTeX. One that wraps is aligned as its column is, and stands on its last line."""
    return _wrapped(name, width, r"\raggedleft" if is_number else r"\raggedright", "b")


def _pages(table: Table, widths: np.ndarray) -> list[list[int]]:
    """Return the rows of each float. A block of rows stays together if it can."""
    words = sum(math.ceil(cell_len(text) / _PAGE_WIDTH) for text in [table.caption, *table.notes])
    room = max(_PAGE_LINES - words, _PAGE_LINES // 4)
    lines, starts = table.shown.map(cell_len) / widths, _starts(table)
    # Words leave the ends of wrapped lines empty.
    heights = np.ceil(1.2 * lines).where(lines > 1, 1).max(axis="columns")
    blocks = heights.groupby(starts.cumsum()).transform("sum")
    pages: list[list[int]] = [[]]
    used = 0
    for row, needed in heights.mask(starts & (blocks <= room), blocks).items():
        if used and used + needed > room:
            pages, used = [*pages, []], 0
        pages[-1].append(row)
        used += heights[row] + starts[row] / 2
    return pages


def _starts(table: Table) -> pd.Series:
    """Return whether each row starts a block."""
    names = table.shown.iloc[:, 0]
    return (names != names.shift()) & table.grouped


def _body(table: Table, rows: list[int], widths: np.ndarray) -> Iterator[str]:
    """Yield the lines of these rows. A block is named once, under a rule."""
    starts = _starts(table)
    for row in rows:
        texts = list(map(_cell, table.shown.iloc[row], widths, table.numeric))
        texts = [rf"\textbf{{{text}}}" if (row, at) in table.bold else text for at, text in enumerate(texts)]
        if row == rows[0] or starts[row]:
            yield r"\midrule"
        elif table.grouped:
            texts[0] = ""
        yield " & ".join(texts) + r" \\"


def _cell(text: str, width: int, is_number: bool) -> str:
    """Return a cell's LaTeX: a number with a true minus sign, or text that may wrap."""
    return re.sub(r"^-(?=\d)", "$-$", escape(text)) if is_number else _wrapped(text, width)
