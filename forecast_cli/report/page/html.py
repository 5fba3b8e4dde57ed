"""One HTML page that holds all it needs, and opens offline. Every string in it is shown as text."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

from forecast_cli.core import files
from forecast_cli.core.text import _, current_language
from forecast_cli.report.labels import SHORT_MONTHS, SHORT_WEEKDAYS, shown_label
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
    answer: Sequence[str]
    """In sentences. The first is the headline."""
    sections: Sequence[Section]
    subtitle: str = ""
    assumptions: Sequence[str] = ()
    """Said before the answer."""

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
        body = environment.get_template("body.html").render(page=self, sections=sections, words=_words())
        tag = {"zh": "zh-Hans"}.get(current_language(), "en")
        parts = {"body": body, "font": cjk_subset(body), "plotly": has_chart and _plotly()}
        files.write_text(environment.get_template("page.html").render(page=self, language=tag, **parts), path)


def _words() -> dict[str, Any]:
    """What the templates and Plotly say for themselves."""
    buttons = {
        "Zoom": _("Zoom"),
        "Pan": _("Pan"),
        "Autoscale": _("Autoscale"),
        "Reset axes": _("Reset axes"),
        "Download plot as a PNG": _("Download plot as a PNG"),
    }
    names = {"shortDays": [SHORT_WEEKDAYS[-1], *SHORT_WEEKDAYS[:-1]], "shortMonths": list(SHORT_MONTHS)}
    dates = {key: list(map(shown_label, labels)) for key, labels in names.items()}
    return {
        "full_stop": _("."),
        "picker": _("What the chart shows"),
        "plotly": {"dictionary": buttons, "format": dates},
    }


def _plotly() -> str:
    return (resources.files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
