"""Which series add up to which: a network's total and subtotals, as a summing matrix."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from forecast_cli.core.errors import refusal
from forecast_cli.core.names import TOTAL
from forecast_cli.core.snapshot import Array
from forecast_cli.data.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """Series that end on one date, and their sums. Rows are those of the oldest part."""

    parts: list[Dataset]

    @cached_property
    def members(self) -> dict[str, list[int]]:
        """Return the places of the parts of the total, and of each label that groups several, by the sum's name."""
        taken = [str(part.series) for part in self.parts]
        if TOTAL in taken:
            raise refusal(
                "total_is_taken",
                "total: a series is already called `total`. Leave it out of `series`, or rename it.",
            )
        labelled = defaultdict(list)
        for place, part in enumerate(self.parts):
            for column_and_label in part.labels.items():
                labelled[column_and_label].append(place)
        groups = {key: places for key, places in labelled.items() if len(places) > 1}
        uses = Counter([TOTAL, *taken, *(label for _column, label in groups)])
        return {TOTAL: list(range(len(self.parts)))} | {
            label if uses[label] == 1 else f"{column}: {label}": places
            for (column, label), places in groups.items()
        }

    @cached_property
    def matrix(self) -> np.ndarray:
        """Return the summing matrix: a (sum, part) mask of which parts each sum holds."""
        return np.array([np.isin(self.members[TOTAL], places) for places in self.members.values()])

    @cached_property
    def rows(self) -> int:
        """Return the number of periods of the oldest part."""
        return max(map(len, self.parts))

    def late_by(self, dataset: Dataset) -> int:
        """Return the row at which a part or a sum begins."""
        return self.rows - len(dataset)

    @cached_property
    def values(self) -> Array:
        """Return the parts' values as a (row, part) table, each as it was first published."""
        return np.column_stack(
            [np.append(np.full(self.late_by(part), np.nan), part.first_seen) for part in self.parts]
        )

    @cached_property
    def is_open(self) -> np.ndarray:
        """Return a (row, part) mask of when each part counts: from its first value until it is silent for too long."""
        is_seen = ~np.isnan(self.values)
        for place, part in enumerate(self.parts):
            is_seen[self.late_by(part) :, place] |= part.target.index.isin(part.withheld)
        rows = np.arange(self.rows)[:, None]
        last_seen = np.maximum.accumulate(np.where(is_seen, rows, -np.inf))
        ends = [
            self.late_by(part) + part.last_observed if part.is_superseded else np.inf for part in self.parts
        ]
        return (rows - last_seen <= max(part.longest_silence for part in self.parts)) & (rows <= ends)

    def summed(self, table: Array) -> Array:
        """Return a (row, part) table added up to (row, sum), with a gap where an open part has one or none is open."""
        is_open = self.is_open[: len(table)].T
        counted = np.where(is_open, table.T, 0.0)
        # One part after another, so that a part that is not open changes not even the rounding.
        sums = [
            np.where(is_open[own].any(axis=0), sum(counted[own]), np.nan) for own in self.members.values()
        ]
        return np.column_stack(sums)

    @cached_property
    def sums(self) -> list[Dataset]:
        """Return the total and the subtotals as series, to be scored and shown. No model is fitted to them."""
        found = []
        for (name, places), values in zip(self.members.items(), self.summed(self.values).T, strict=True):
            parts = [self.parts[place] for place in places]
            oldest = max(parts, key=len)
            target = pd.Series(values[-len(oldest) :], oldest.target.index, name=oldest.target.name)
            if calendar := oldest.calendar:
                shared = set.intersection(*(set(part.calendar.own) for part in parts if part.calendar))
                calendar = replace(
                    calendar, own=tuple(filter(shared.__contains__, calendar.own)), series=(name,)
                )
            none, capacity = pd.DataFrame(index=target.index), sum(part.capacity for part in parts)
            found.append(
                Dataset(
                    oldest.frequency,
                    target,
                    none,
                    none,
                    {},
                    calendar,
                    name,
                    withheld=oldest.withheld,
                    capacity=capacity,
                )
            )
        return found

    def sums_of(self, parts: list[Dataset]) -> list[Dataset]:
        """Return the sums that hold any of these parts."""
        wanted = set(parts)
        is_held = self.matrix @ np.array([part in wanted for part in self.parts])
        return list(compress(self.sums, is_held))
