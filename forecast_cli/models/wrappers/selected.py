"""A model that first chooses its keywords."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from forecast_cli.core.forecaster import Details, Fitted, Forecaster, merged, notes
from forecast_cli.core.snapshot import Array, Forecast, Keyword, Snapshot
from forecast_cli.keywords.base import Stage


@dataclass(frozen=True)
class Choice:
    keywords: tuple[Keyword, ...]
    details: Details


class Chooser(Protocol):
    def choose(self, snapshot: Snapshot, rng: np.random.Generator) -> Choice: ...


@dataclass(frozen=True)
class InStages:
    stages: tuple[Stage, ...] | None
    """None chooses no keyword."""

    def choose(self, snapshot: Snapshot, rng: np.random.Generator) -> Choice:
        if self.stages is None:
            return Choice((), {})
        screen = _screened(snapshot)
        kept = tuple(keyword for keyword, keep in zip(snapshot.keywords, screen["kept"], strict=True) if keep)
        tables = [screen]
        remarks = [
            f"Keyword {row.keyword} is dropped: {row.reason}." for row in screen[~screen["kept"]].itertuples()
        ]
        for stage in self.stages:
            if not kept:
                break
            # A list may name a keyword that screening dropped, so it sees them all.
            offered = snapshot.keywords if stage.type == "list" and len(tables) == 1 else kept
            selection = stage.select(snapshot.with_keywords(offered), rng)
            names = {keyword.name for keyword in kept}
            kept = tuple(keyword for keyword in selection.kept if keyword.name in names)
            tables.append(selection.scores.assign(stage=stage.type))
            if not kept:
                remarks.append(_nothing_passed(stage, selection.contenders))
        table = pd.concat(tables, ignore_index=True)
        return Choice(kept, {"keywords": table} | notes(*remarks))


def _screened(snapshot: Snapshot) -> pd.DataFrame:
    """Constant and duplicate keywords carry nothing, and break correlations and solvers."""
    first_with: dict[bytes, str] = {}
    reasons = []
    for keyword, column in zip(snapshot.keywords, snapshot.search.T, strict=True):
        values = column[~np.isnan(column)]
        original = first_with.setdefault(column.tobytes(), keyword.name)
        if len(values) == 0 or np.ptp(values) == 0:
            reasons.append("it is constant" if values.any() else "it is all zero or empty")
        else:
            reasons.append("" if original == keyword.name else f"it duplicates {original}")
    names = [keyword.name for keyword in snapshot.keywords]
    kept = np.array([not reason for reason in reasons], dtype=bool)
    return pd.DataFrame(
        {"stage": "screen", "keyword": names, "score": np.nan, "kept": kept, "reason": reasons}
    )


def _nothing_passed(stage: Stage, contenders: pd.DataFrame | None) -> str:
    note = f"No keyword passes {stage.type}, so the model runs on its own history."
    if contenders is None or contenders.empty:
        return note
    best = contenders.iloc[int(contenders["score"].argmax())]
    return f"{note} The best is {best['keyword']}, at {best['score']:.3f}."


@dataclass(frozen=True)
class Selected:
    chooser: Chooser
    model: Forecaster

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        for_choice, for_model = rng.spawn(2)
        choice = self.chooser.choose(snapshot, for_choice)
        return FittedSelected(choice, self.model.fit(snapshot.with_keywords(choice.keywords), for_model))


@dataclass(frozen=True)
class FittedSelected(Fitted):
    choice: Choice
    model: Fitted

    def predict(self, snapshot: Snapshot) -> Forecast:
        return self.model.predict(snapshot.with_keywords(self.choice.keywords))

    def predict_many(self, snapshots: Sequence[Snapshot]) -> list[Forecast]:
        return self.model.predict_many(
            [snapshot.with_keywords(self.choice.keywords) for snapshot in snapshots]
        )

    def in_sample(self, snapshot: Snapshot) -> Array:
        return self.model.in_sample(snapshot.with_keywords(self.choice.keywords))

    def details(self) -> Details:
        return merged(self.choice.details, self.model.details())
