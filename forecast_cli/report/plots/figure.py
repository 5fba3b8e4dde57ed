"""One look for every PNG figure. Importing this imports matplotlib, which is slow.

with figure("Error by step", marks(simulated=True), credit="...") as canvas:
    axes = canvas.subplots()
    axes.plot(steps, errors, label=label(model))
save(canvas, path)
"""

import io
import math
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
import noto_cjk_sans_otc
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter
from PIL import Image
from rich.cells import cell_len, set_cell_size

from forecast_cli.core import files
from forecast_cli.report.colours import INK, MARKED, MUTED, PALETTE
from forecast_cli.report.marks import Mark, credit_lines
from forecast_cli.report.tables.formats import one_line

WIDTH = 8.0
"""Inches."""
DPI = 200
_MARGIN = 0.12

_STYLE: dict[Any, Any] = {
    "font.family": ["Noto Sans CJK SC", "DejaVu Sans"],
    "font.size": 9,
    "text.parse_math": False,  # A keyword may be called $x$.
    "text.color": INK,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # Searching for a free place takes a third of the drawing time.
    "axes.xmargin": 0.01,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e8eb",
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "date.converter": "concise",
    "legend.frameon": False,
    "legend.fontsize": 8.5,
}


@cache
def _load_font() -> None:
    font_manager.fontManager.addfont(str(noto_cjk_sans_otc.FONT_PATH))


def label(text: object, most: int = 36) -> str:
    """Users' text, at most `most` Latin letters wide. The middle goes, since names often differ at the end."""
    line = one_line(text)
    if cell_len(line) > most:
        line = f"{set_cell_size(line, most // 2).rstrip()}…{set_cell_size(line[::-1], most // 2 - 1)[::-1].lstrip()}"
    return f" {line}" if line.startswith("_") else line  # Or a legend would leave it out.


def plain_numbers(axis: Axis) -> None:
    """Ticks such as 20,000. A log axis needs this, since its own labels are mathtext."""
    axis.set_major_formatter(FuncFormatter(lambda value, _position: f"{round(value, 15):z,.10g}"))
    axis.set_minor_formatter("")


def sideways(axes: Axes, names: Iterable[object], most: int = 40) -> None:
    """For horizontal bars at 0, 1, 2 and so on: their names from the top down."""
    labels = [label(name, most) for name in names]
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(False, axis="y")
    axes.grid(True, axis="x")


@contextmanager
def figure(
    title: str,
    marks: Sequence[Mark] = (),
    credit: str = "",
    height: float = 3.6,
    width: float = WIDTH,
) -> Iterator[Figure]:
    """Draw inside the block. Leaving it adds one legend of all that has a label, and draws the figure."""
    _load_font()
    # The defaults are spelt out so that a user's matplotlibrc changes nothing.
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    with matplotlib.rc_context(defaults | _STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Tight layout not applied")
        canvas = Figure((width, height), DPI)
        canvas.set_label(title)
        surface = FigureCanvasAgg(canvas)
        yield canvas
        top, bottom = _header(canvas, title, marks), _footer(canvas, credit)
        TightLayoutEngine(pad=0.9, rect=(0, bottom, 1, top)).execute(canvas)
        surface.draw()


def save(canvas: Figure, path: Path) -> None:
    """The pixels that `figure` drew, as a PNG. `savefig` would draw them all again."""
    surface, png = canvas.canvas, io.BytesIO()
    assert isinstance(surface, FigureCanvasAgg)
    picture = Image.frombuffer("RGBA", surface.get_width_height(), surface.buffer_rgba()).convert("RGB")
    picture.save(png, "png", dpi=(DPI, DPI), compress_level=3)
    files.write_bytes(png.getvalue(), path)


def _header(canvas: Figure, title: str, marks: Sequence[Mark]) -> float:
    """Returns the height, as a share of the figure's, that is left below."""
    width, height = canvas.get_size_inches()
    left, top = _MARGIN / width, 1 - _MARGIN / height
    stamp = "  ·  ".join(mark.shown_label.upper() for mark in marks)
    canvas.text(left, top, label(title, int(width * 11.5) - len(stamp)), size=11.5, va="top")
    canvas.text(1 - left, top, stamp, size=8.5, color=MARKED, ha="right", va="top")
    top -= 0.22 / height

    named: dict[str, Any] = {}
    for axes in canvas.axes:
        handles, names = axes.get_legend_handles_labels()
        named |= dict(zip(names, handles, strict=True))
    if not named:
        return top
    columns = max(1, int(width / (0.62 + 0.062 * max(map(cell_len, named)))))
    if sum(0.62 + 0.062 * cell_len(name) for name in named) < width:
        columns = len(named)
    place: dict[str, Any] = {
        "loc": "upper left",
        "bbox_to_anchor": (left, top),
        "borderaxespad": 0.2,
        "borderpad": 0,
    }
    canvas.legend(named.values(), named, ncols=columns, columnspacing=1.4, **place)
    return top - (0.02 + 0.185 * math.ceil(len(named) / columns)) / height


def _footer(canvas: Figure, credit: str) -> float:
    if not credit:
        return 0
    width, height = canvas.get_size_inches()
    lines = textwrap.wrap(one_line(credit_lines(credit)[0]), int(width * 18))
    canvas.text(_MARGIN / width, 0.06 / height, "\n".join(lines), size=6.5, color=MUTED, va="bottom")
    return (0.02 + 0.12 * len(lines)) / height
