"""What a report says, apart from how it is shown. The terminal, the page, the workbook and LaTeX each render this."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self, cast

import pandas as pd

from forecast_cli.report.colours import PALETTE
from forecast_cli.report.marks import Mark
from forecast_cli.report.remarks import shareable
from forecast_cli.report.tables.table import Table


@dataclass(frozen=True)
class Line:
    name: str
    values: pd.Series
    """By date."""
    colour: str = PALETTE[0]
    style: Literal["solid", "dash", "dot", "bars"] = "solid"
    hidden: bool = False
    """Until the reader of a page asks for it."""


@dataclass(frozen=True)
class Band:
    name: str
    lower: pd.Series
    upper: pd.Series
    colour: str
    level: int = 80

    @property
    def has_area(self) -> bool:
        """Return whether it spans two dates in a row. The range of a lone point must be drawn as a thick line."""
        return (self.lower + self.lower.shift()).notna().any()


@dataclass
class Plot:
    """Values by date. Later lines lie on top, and bars are stacked."""

    axis: str
    dates: pd.DatetimeIndex
    """Those in sight at first. A page zooms out to the rest."""
    lines: Sequence[Line]
    bands: Sequence[Band] = ()
    holidays: pd.Series = field(default_factory=pd.Series)
    """The name of each date's break, or an empty text."""

    def __post_init__(self) -> None:
        self.lines = [line for line in self.lines if line.values.notna().any()]
        self.has_bars = any(line.style == "bars" for line in self.lines)
        """Then it has nothing else."""


@dataclass(frozen=True)
class Chart:
    title: str
    plots: dict[str, Plot]
    """By series. The page has a picker, and the workbook draws the first."""
    note: str = ""


@dataclass(frozen=True)
class HeatMap:
    title: str
    plots: dict[str, pd.DataFrame]
    """Percentages, by what they show. The page has a picker, and the workbook has them all."""
    note: str = ""


@dataclass(frozen=True)
class Image:
    """A PNG file, which only the page shows."""

    path: Path
    description: str


@dataclass(frozen=True)
class Code:
    """Only the page shows it."""

    caption: str
    text: str


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[str]
    brief: int = 0
    """How many of them the terminal shows."""


Block = str | Table | Chart | HeatMap | Image | Code | Bullets
"""A `str` is a paragraph."""


Blocks = Block | None | Sequence["Blocks"]
"""None is one that does not apply, and so is an empty text or list."""
Sections = dict[str, Blocks]
"""Blocks by the title that they stand under."""


def _applying(blocks: Blocks) -> list[Block]:
    """Return those of the blocks that apply, in one list."""
    if isinstance(blocks, list):
        return [block for each in blocks for block in _applying(each)]
    return [cast(Block, blocks)] if getattr(blocks, "lines", blocks) else []


@dataclass
class Document:
    title: str
    marks: Sequence[Mark]
    answer: Sequence[str]
    """In sentences. The first is the headline."""
    parts: Sections
    subtitle: str = ""
    assumptions: Sequence[str] = ()
    """Said before the answer."""
    warnings: Sequence[str] = ()
    failures: Sequence[str] = ()
    credits: Sequence[str] = ()
    config: Any = None
    """Its folders are taken out of whatever is sent to other people."""

    def __post_init__(self) -> None:
        self.sections = {title: kept for title, blocks in self.parts.items() if (kept := _applying(blocks))}
        """The parts that apply."""
        self.blocks = _applying(list(self.parts.values()))

    def to_share(self) -> Self:
        """Return the document with the author's folders taken out of its notes, warnings and failures."""
        cleaned = partial(shareable, config=self.config)
        parts: Sections = {
            title: [
                Bullets(cleaned(block.lines)) if isinstance(block, Bullets) else block for block in blocks
            ]
            for title, blocks in self.sections.items()
        }
        return replace(self, parts=parts, warnings=cleaned(self.warnings), failures=cleaned(self.failures))
