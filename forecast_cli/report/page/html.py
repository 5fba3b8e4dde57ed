"""One HTML page that holds all it needs, and opens offline. Every string in it is shown as text."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

from forecast_cli.core import files
from forecast_cli.report.marks import Mark
from forecast_cli.report.page.font import cjk_subset
from forecast_cli.report.tables import formats
from forecast_cli.report.tables.table import Table


@dataclass(frozen=True)
class Image:
    """A PNG file, which is copied into the page."""

    path: Path
    description: str


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[str]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Chart:
    """Plotly figures by name, with a picker if there are several. Its library adds 5 MB to the page."""

    views: dict[str, dict[str, Any]]
    note: str = ""


Block = str | Table | Image | Bullets | Code | Chart
"""A `str` is a paragraph."""


@dataclass(frozen=True)
class Section:
    """One with no blocks is left out."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Page:
    title: str
    marks: Sequence[Mark]
    lead: Sequence[str]
    """The answer, in sentences. The first is the headline."""
    sections: Sequence[Section]
    subtitle: str = ""

    def write(self, path: Path) -> None:
        import jinja2

        environment = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__, "assets"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters |= {
            "kind": lambda block: type(block).__name__,
            "cells": formats.cells,
            "numeric": formats.numeric,
            "base64": lambda content: base64.b64encode(content).decode("ascii"),
        }
        sections = [section for section in self.sections if section.blocks]
        has_chart = any(isinstance(block, Chart) for section in sections for block in section.blocks)
        environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
        body = environment.get_template("body.html").render(page=self, sections=sections)
        parts = {"body": body, "font": cjk_subset(body), "plotly": has_chart and _plotly()}
        files.write_text(environment.get_template("page.html").render(page=self, **parts), path)


def _plotly() -> str:
    return (resources.files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
