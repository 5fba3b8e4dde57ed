"""A layout as plain data, and as a config writes it."""

import json
import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from forecast_cli.core.options import as_list
from forecast_cli.data.layout_spec import NAMES, LayoutSpec
from forecast_cli.data.read.cells import letter, position_of

DATE_PARTS = ("date", "year", "quarter", "month", "week", "day", "weekday", "hour", "time", "minute")
"""From the coarsest to the finest. Any other role is the name of a label."""
SERIES, BLOCK = "series", "block"
"""The labels that name columns and blocks, where the sheet has no word for them."""


class Heading(NamedTuple):
    """A whole row or column, a single cell, or else one of `NAMES`."""

    role: str
    row: int | None = None
    column: int | None = None
    name: str = ""

    @property
    def is_date(self) -> bool:
        return self.role in DATE_PARTS

    @property
    def runs_down(self) -> bool:
        return self.row is None and self.column is not None

    @property
    def runs_across(self) -> bool:
        return self.column is None and self.row is not None

    @property
    def at(self) -> int:
        """The position of a row or column."""
        return self.row or self.column or 0

    @property
    def address(self) -> str:
        column = "" if self.column is None else letter(self.column)
        return self.name or column + ("" if self.row is None else str(self.row + 1))

    def turned(self) -> "Heading":
        return self._replace(row=self.column, column=self.row)


@dataclass(frozen=True)
class Layout:
    """One block of numbers. Positions count from 0."""

    rows: range
    columns: range
    headings: tuple[Heading, ...]

    @classmethod
    def of(cls, spec: LayoutSpec, shape: tuple[int, ...]) -> "Layout":
        first, last = map(_heading, spec.cells.split(":"))
        rows = range(first.row or 0, shape[0] if last.row is None else last.row + 1)
        columns = range(first.column or 0, shape[1] if last.column is None else last.column + 1)
        headings = (_heading(key, role) for key, roles in spec.headings.items() for role in as_list(roles))
        return cls(
            rows[: max(shape[0] - rows.start, 0)], columns[: max(shape[1] - columns.start, 0)], (*headings,)
        )

    def __str__(self) -> str:
        roles: dict[str, list[str]] = {}
        for heading in sorted(self.headings, key=lambda h: (not h.runs_down, not h.runs_across, h.at)):
            plain = re.fullmatch(r"[^\W\d][\w ]*", heading.role)
            text = heading.role if plain else json.dumps(heading.role, ensure_ascii=False)
            roles.setdefault(heading.address, []).append(text)
        pairs = (
            f"{key}: {own[0] if len(own) == 1 else '[' + ', '.join(own) + ']'}" for key, own in roles.items()
        )
        first, last = (Heading("", self.rows[end], self.columns[end]).address for end in (0, -1))
        return f'{{cells: "{first}:{last}", headings: {{{", ".join(pairs)}}}}}'

    @property
    def dates_down(self) -> list[Heading]:
        return finest_last([h for h in self.headings if h.runs_down and h.is_date])

    @property
    def dates_across(self) -> list[Heading]:
        return finest_last([h for h in self.headings if h.runs_across and h.is_date])

    def adding(self, *headings: Heading) -> "Layout":
        return replace(self, headings=(*self.headings, *headings))

    def turned(self) -> "Layout":
        return Layout(self.columns, self.rows, tuple(heading.turned() for heading in self.headings))


def finest_last(headings: list[Heading]) -> list[Heading]:
    return sorted(headings, key=lambda heading: DATE_PARTS.index(heading.role))


def _heading(address: str, role: str = "") -> Heading:
    if address in NAMES:
        return Heading(role, name=address)
    letters, digits = address.rstrip("0123456789"), re.sub(r"\D", "", address)
    return Heading(role, int(digits) - 1 if digits else None, position_of(letters) if letters else None)
