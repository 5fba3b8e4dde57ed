"""One HTML page that holds all it needs, and opens offline. Every string in it is shown as text."""

import base64
from functools import partial
from importlib import resources
from pathlib import Path
from typing import Any

import pandas as pd

from forecast_cli.core import files
from forecast_cli.core.text import _, current_language
from forecast_cli.report.document import Bullets, Chart, Document, HeatMap
from forecast_cli.report.labels import weekday_name
from forecast_cli.report.marks import LOOK_AHEAD, stamp
from forecast_cli.report.page.font import cjk_subset
from forecast_cli.report.page.plotly_json import figures
from forecast_cli.report.run_tables import MOST_ROWS


def page(document: Document) -> str:
    """Return the document as HTML, without the author's folders, and with its pictures, font and scripts inside."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    corner = stamp(mark for mark in document.marks if mark != LOOK_AHEAD)
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "figures": partial(figures, stamp=corner),
        "base64": lambda content: base64.b64encode(content).decode("ascii"),
    }
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    document = document.to_share()
    problems = [*document.warnings, *document.failures]
    shown = ({_("Warnings"): [Bullets(problems)]} if problems else {}) | document.sections
    body = environment.get_template("body.html").render(
        page=document, sections=shown, words=_words(), most=MOST_ROWS["page"]
    )
    has_chart = any(isinstance(block, Chart | HeatMap) for block in document.blocks)
    parts = {"body": body, "font": cjk_subset(body), "plotly": has_chart and _plotly()}
    tag = {"zh": "zh-Hans"}.get(current_language(), "en")
    return environment.get_template("page.html").render(page=document, language=tag, **parts)


def write_page(document: Document, folder: Path) -> None:
    """Write the document as the folder's report.html."""
    files.write_text(page(document), folder / "report.html")


def _words() -> dict[str, Any]:
    """Return the words and date formats of the templates and of Plotly itself, in the reader's language."""
    buttons = {
        "Zoom": _("Zoom"),
        "Pan": _("Pan"),
        "Autoscale": _("Autoscale"),
        "Reset axes": _("Reset axes"),
        "Download plot as a PNG": _("Download plot as a PNG"),
    }
    from_sunday = pd.date_range("2023-01-01", periods=7)
    dates = {"shortDays": [weekday_name(day, short=True) for day in from_sunday]}
    formats = {"month": _("%b %Y"), "dayMonth": _("%b %-d"), "dayMonthYear": _("%b %-d, %Y")}
    return {
        "full_stop": _("."),
        "picker": _("What the chart shows"),
        "how_to_use": _("Drag to zoom, double-click to zoom out, and click a name to show or hide it."),
        "plotly": {"dictionary": buttons, "format": dates | formats},
    }


def _plotly() -> str:
    """Return the source of plotly.js, as the Python package ships it."""
    return (resources.files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
