"""A document as one LaTeX file: its sentences and its tables."""

from forecast_cli.core.text import _
from forecast_cli.report.document import Bullets, Document
from forecast_cli.report.tables.latex import escape, latex, preamble
from forecast_cli.report.tables.table import Table


def report(document: Document, most: int) -> str:
    """No table has more than `most` rows."""
    document = document.to_share()
    opening = [*(mark.note for mark in document.marks), *document.assumptions, *document.answer]
    opening += [*document.warnings, *document.failures, *document.credits]
    parts = [rf"\section*{{{escape(document.title)}}}", *map(escape, opening)]
    for section in document.sections:
        own = []
        for block in section.blocks:
            if isinstance(block, Table) and not block.is_rearranged:
                own.append(latex(block.cut(most)))
            elif isinstance(block, str | Bullets):
                own += map(escape, [block] if isinstance(block, str) else block.lines)
        parts += [rf"\subsection*{{{escape(section.title)}}}", *own] if own else []
    body = "\n\n".join(parts)
    return "\n".join([*preamble(_("Table") + body), body, r"\end{document}"]) + "\n"
