"""A composite search index."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from forecast_cli.core.errors import TooFewRows
from forecast_cli.core.snapshot import Array, Keyword, Snapshot, published
from forecast_cli.core.text import _
from forecast_cli.keywords.base import Selection, Stage
from forecast_cli.keywords.pairs import LEAST_PAIRS


class Pca(Stage):
    """Replace the keywords by their first principal components, `pca1`, `pca2` and so on."""

    type: Literal["pca"] = "pca"
    components: int = Field(1, ge=1, le=100)
    """How many indexes to make; at most one for each keyword."""

    def select(self, snapshot: Snapshot, rng: np.random.Generator) -> Selection:
        """Return the principal components as new keywords, with the old ones' loadings as their scores."""
        rows = _in_step(snapshot)[0][: len(snapshot)]
        rows = rows[~np.isnan(rows).any(axis=1)]
        if len(rows) < LEAST_PAIRS:
            raise TooFewRows(LEAST_PAIRS, len(rows), _("`pca` counts only the rows that have every keyword"))
        spread = np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), np.inf)
        sizes, loadings = np.linalg.svd((rows - rows.mean(axis=0)) / spread, full_matrices=False)[1:]
        loadings = loadings[: min(self.components, max(int(np.sum(sizes > 1e-8 * sizes[0])), 1))]
        loadings *= np.where(
            loadings.sum(axis=1, keepdims=True) < -1e-9, -1, 1
        )  # More searches, higher index.

        index = Index(snapshot.keywords, (loadings / spread).T)
        scores = pd.DataFrame(
            {"keyword": [k.name for k in snapshot.keywords], "score": loadings[0], "kept": True}
        )
        scores = scores.assign(
            **{f"loading_{number}": row for number, row in enumerate(loadings[1:], start=2)},
            explained=np.sum(sizes[: len(loadings)] ** 2) / (np.sum(sizes**2) or np.nan),
        )
        return Selection(index(snapshot).keywords, scores, derive=index)


def _in_step(snapshot: Snapshot) -> tuple[Array, Keyword]:
    """Return the keywords, each delayed until they share the shortest lead, and when their mix is published."""
    leads = [keyword.leads[0] if keyword.leads else 0 for keyword in snapshot.keywords]
    delays = np.array(leads) - min(leads)
    columns = [
        np.append(np.full(delay, np.nan), values)[: len(values)]
        for delay, values in zip(delays, snapshot.search.T, strict=True)
    ]
    ahead = min(keyword.ahead + int(delay) for keyword, delay in zip(snapshot.keywords, delays, strict=True))
    shared = (min(leads),) if all(keyword.leads for keyword in snapshot.keywords) else ()
    return np.column_stack(columns), Keyword("pca", ahead, shared)


@dataclass(frozen=True, eq=False)
class Index:
    keywords: tuple[Keyword, ...]
    weights: Array
    """(keyword, index). The values are not centred, so that an index has a level, as searches do."""

    def __call__(self, snapshot: Snapshot) -> Snapshot:
        values, mix = _in_step(snapshot.with_keywords(self.keywords))
        indexes = tuple(replace(mix, name=f"pca{number + 1}") for number in range(self.weights.shape[1]))
        # Row by row, since a matrix product's rounding would depend on how many rows there are.
        search = np.sum(values[:, :, None] * self.weights, axis=1)
        return replace(snapshot, keywords=indexes, search=published(search, indexes, snapshot.origin))
