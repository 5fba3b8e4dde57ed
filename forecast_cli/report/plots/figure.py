"""One look for every figure. Importing this imports matplotlib, which is slow.

A plot is a function that returns a `Canvas` with its data drawn, or None if it does not apply. `finish` gives it its
ticks, legend, title, marks and credit, and `save` writes it in every format.
"""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import matplotlib.style
import numpy as np
import PIL.Image
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.rcsetup import cycler
from rich.cells import cell_len

from forecast_cli.core import files
from forecast_cli.report.colours import INK, MARKED, MUTED, PALETTE
from forecast_cli.report.document import Image
from forecast_cli.report.marks import Mark, stamp
from forecast_cli.report.plots.axes import Look, label, set_ticks
from forecast_cli.report.plots.font import FAMILY, in_truetype, load_font
from forecast_cli.report.run import Run, credits_of, marks_of
from forecast_cli.report.tables.formats import one_line

WIDTH = 8.0
"""In inches, as all lengths here are."""
DPI = 200
_MARGIN = 0.12
_TALLEST_COLUMN = 7
T = TypeVar("T")

_STYLE: dict[str, Any] = {
    "figure.figsize": (WIDTH, 3),
    "figure.dpi": DPI,
    "figure.subplot.left": 0,
    "font.family": [FAMILY, "DejaVu Sans"],
    "font.size": 8.5,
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
    "axes.xmargin": 0.02,
    "grid.color": "#e6e8eb",
    "lines.linewidth": 1.2,
    "lines.markersize": 3,
    "legend.frameon": False,
    "legend.handlelength": 3.2,  # Long enough to show a dash and a marker.
    "legend.columnspacing": 1.2,
    "legend.borderaxespad": 0,
}
_IN_A_COLUMN: dict[str, Any] = {
    "figure.figsize": (3.5, 3),  # One column of a journal.
    "font.size": 7,
    "axes.titlesize": 7.5,
    "pdf.fonttype": 42,
    "svg.hashsalt": "forecast",
}


def is_narrow() -> bool:
    """Return whether the figure in hand is for one column."""
    return rcParams["figure.figsize"][0] < WIDTH


@dataclass
class Canvas:
    """A figure, with the words that go above it."""

    title: str
    about: Sequence[str] = ()
    """Sentences for under the title."""
    has_look_ahead: bool = False
    figure: Figure = field(default_factory=Figure)

    def grid(self, rows: int, columns: int, height: float, **options: Any) -> Any:
        """Return rows of panels, each row about so high. The `options` are those of `subplots`."""
        whole = 0.5 + rows * height
        self.figure.set_figheight(min(0.8 * whole, _TALLEST_COLUMN) if is_narrow() else whole)
        return self.figure.subplots(rows, columns, squeeze=False, **options)

    def axes(self, height: float = 2.4) -> Axes:
        """Return the axes of a figure that has only one panel."""
        return self.grid(1, 1, height).item()

    def panels(
        self, items: Collection[T], columns: int, height: float = 2, narrow: int = 1, **options: Any
    ) -> Iterator[tuple[Axes, T]]:
        """Return each item with a panel of its own. In one column of a paper, only `narrow` stand side by side."""
        columns = min(len(items), narrow if is_narrow() else columns)
        grid = self.grid(math.ceil(len(items) / columns), columns, height, **options).flatten()
        for spare in grid[len(items) :]:
            spare.remove()
        return zip(grid, items, strict=False)


def save(
    plot: Callable[[], Canvas | None],
    path: Path,
    runs: Collection[Run],
    caption: str = "",
    vector: Sequence[str] = (),
) -> Image | None:
    """Write a plot of these runs as a PNG, and one column wide in their configs' formats and in the `vector` ones."""

    def finished(canvas: Canvas) -> Figure:
        """Return the canvas as a drawn figure, with the runs' marks and credits."""
        return finish(canvas, marks_of(runs, canvas.has_look_ahead), credits_of(runs), caption)

    with styled():
        if not (canvas := plot()):
            return None
        path.parent.mkdir(exist_ok=True)
        files.write_bytes(png_of(finished(canvas)), path)
    if kinds := {*vector, *(kind for run in runs for kind in run.config.get("figures", ()))} - {"png"}:
        with styled(_IN_A_COLUMN), in_truetype(figure := finished(plot() or canvas)):
            for kind in kinds:
                figure.savefig(content := io.BytesIO(), format=kind)
                files.write_bytes(content.getvalue(), path.with_suffix(f".{kind}"))
    return Image(path, f"{caption} {canvas.title}".strip())


@contextmanager
def styled(*more: dict[str, Any]) -> Iterator[None]:
    """Draw in our style inside the block, whatever a user's matplotlibrc says."""
    load_font()
    with matplotlib.style.context(["default", _STYLE, *more]), warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "Glyph .* missing|Tight layout not applied|AutoDateLocator was unable"
        )
        yield


def finish(canvas: Canvas, marks: Sequence[Mark], credits: Sequence[str] = (), caption: str = "") -> Figure:
    """Return the figure, drawn. From the bottom up it has the credits, the panels, one legend, and the words."""
    figure, size = canvas.figure, rcParams["font.size"]
    surface, room = FigureCanvasAgg(figure), figure.get_figwidth() - 2 * _MARGIN

    def write(text: str, height: float, colour: str, points: float = size) -> float:
        """Return the height of the text's top."""
        lines = _lines(one_line(text), room, points)
        place: Look = {"va": "bottom", "transform": figure.dpi_scale_trans}
        figure.text(_MARGIN, height, "\n".join(lines), size=points, color=colour, **place)
        return height + len(lines) * points / 50

    for axes in figure.axes:
        set_ticks(axes)
        # Names on the left may yet take some of the width.
        width = 0.85 * axes.bbox.width / DPI
        axes.set_title("\n".join(_lines(axes.get_title("left"), width, size)))
        axes.set_xlabel("\n".join(_lines(axes.get_xlabel(), width, size)))
    bottom = write(" ".join(credits), 0.05, MUTED, 7)
    top = bottom + figure.get_figheight()
    height = _add_legend(figure, top, room)
    if not is_narrow():  # A journal sets the caption itself.
        height = write(" ".join([caption, *canvas.about]), height, MUTED)
        height = write(label(canvas.title, 180), height, INK, 11.5)
    height = write(stamp(marks), height, MARKED) + _MARGIN / 2
    figure.set_figheight(height := round(height, 2))
    TightLayoutEngine(pad=0.9, rect=(0, bottom / height, 1, top / height)).execute(figure)
    surface.draw()
    return figure


def png_of(figure: Figure) -> bytes:
    """Return the pixels that `finish` drew as a PNG, since `savefig` would draw them all again."""
    picture, png = PIL.Image.fromarray(np.asarray(figure.canvas.buffer_rgba())), io.BytesIO()  # type: ignore[attr-defined]
    picture.convert("RGB").save(png, "png", dpi=(DPI, DPI), compress_level=3)
    return png.getvalue()


def _lines(text: str, inches: float, points: float) -> list[str]:
    """Return the text in lines that fit. A Latin letter is half as wide as it is high, and a Chinese one square."""
    letters = inches * 138 / points
    return textwrap.wrap(text, 1 + int(letters * len(text) / max(cell_len(text), 1)))


def _add_legend(figure: Figure, height: float, room: float) -> float:
    """Add one legend of all that has a label, standing at that height. Return the height of its top."""
    named = {
        name: handle
        for axes in figure.axes
        for handle, name in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if not named:
        return height
    widths = [(5.2 + 0.52 * cell_len(name)) * rcParams["font.size"] / 72 for name in named]
    columns = len(named) if sum(widths) < room else max(1, int(room / max(widths)))
    place: Look = {
        "loc": "lower left",
        "bbox_to_anchor": (0.08, height),
        "bbox_transform": figure.dpi_scale_trans,
    }
    return figure.legend(named.values(), named, ncols=columns, **place).get_window_extent().y1 / DPI
