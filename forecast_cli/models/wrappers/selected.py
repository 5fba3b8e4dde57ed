"""A model that first chooses its inputs: which keywords, and whether the calendar."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import pandas as pd

from forecast_cli.core.distribution import Prediction
from forecast_cli.core.forecaster import Details, Fitted, Forecaster, merged, notes
from forecast_cli.core.notices import notice
from forecast_cli.core.snapshot import Array, Forecast, Keyword, Snapshot
from forecast_cli.keywords.base import Stage


@dataclass(frozen=True)
class Choice:
    keywords: tuple[Keyword, ...]
    details: Details
    derivations: tuple[Callable[[Snapshot], Snapshot], ...] = ()

    def of(self, snapshot: Snapshot) -> Snapshot:
        """Return the snapshot with the derivations applied, and with only the chosen keywords."""
        for derive in self.derivations:
            snapshot = derive(snapshot)
        return snapshot.with_keywords(self.keywords)


class Chooser(Protocol):
    def choose(self, snapshot: Snapshot, rng: np.random.Generator) -> Choice:
        """Return the choice of keywords for a model that is fitted to this snapshot."""
        ...


@dataclass(frozen=True)
class InStages:
    stages: tuple[Stage, ...] | None
    """None chooses no keyword."""

    def choose(self, snapshot: Snapshot, rng: np.random.Generator) -> Choice:
        """Return the keywords that pass screening and then each stage in turn, with the table of their scores."""
        if self.stages is None:
            return Choice((), {})
        screen, remarks = _screened(snapshot)
        kept = tuple(keyword for keyword, keep in zip(snapshot.keywords, screen["kept"], strict=True) if keep)
        tables, derivations = [screen], []
        for stage in self.stages:
            if not kept:
                break
            # A list may name a keyword that screening dropped, so it sees them all.
            offered = snapshot.keywords if stage.type == "list" and len(tables) == 1 else kept
            selection = stage.select(snapshot.with_keywords(offered), rng)
            if selection.derive:
                derivations.append(selection.derive)
                snapshot, kept = selection.derive(snapshot), selection.kept
            names = {keyword.name for keyword in kept}
            kept = tuple(keyword for keyword in selection.kept if keyword.name in names)
            tables.append(selection.scores.assign(stage=stage.type))
            if not kept:
                remarks.append(_nothing_passed(stage, selection.contenders))
        table = pd.concat(tables, ignore_index=True)
        return Choice(kept, {"keywords": table} | notes(*remarks), tuple(derivations))


def _screened(snapshot: Snapshot) -> tuple[pd.DataFrame, list[str]]:
    """Return a table of which keywords are kept, and a note on each that is empty, constant or a duplicate.

    Such keywords carry nothing, and break correlations and solvers.
    """
    first_with: dict[bytes, str] = {}
    reasons, remarks = [], []
    for keyword, column in zip(snapshot.keywords, snapshot.search.T, strict=True):
        values = column[~np.isnan(column)]
        original = first_with.setdefault(column.tobytes(), keyword.name)
        name = keyword.name
        if not values.any():
            reasons.append("it is all zero or empty")
            remarks.append(
                notice("empty_keyword", "Keyword {name} is dropped: it is all zero or empty.", name=name)
            )
        elif np.ptp(values) == 0:
            reasons.append("it is constant")
            remarks.append(
                notice("constant_keyword", "Keyword {name} is dropped: it is constant.", name=name)
            )
        elif original != name:
            reasons.append(f"it duplicates {original}")
            remarks.append(
                notice(
                    "duplicate_keyword",
                    "Keyword {name} is dropped: it duplicates {other}.",
                    name=name,
                    other=original,
                )
            )
        else:
            reasons.append("")
    names = [keyword.name for keyword in snapshot.keywords]
    kept = np.array([not reason for reason in reasons], dtype=bool)
    table = {"stage": "screen", "keyword": names, "score": np.nan, "kept": kept, "reason": reasons}
    return pd.DataFrame(table), remarks


def _nothing_passed(stage: Stage, contenders: pd.DataFrame | None) -> str:
    """Return the note that no keyword passed the stage. It names the best contender, if there was one."""
    if contenders is None or contenders.empty:
        return notice(
            "no_keyword_passes",
            "No keyword passes {stage}, so the model runs on its own history.",
            stage=stage.type,
        )
    best = contenders.iloc[int(contenders["score"].argmax())]
    return notice(
        "no_keyword_passes",
        "No keyword passes {stage}, so the model runs on its own history. The best is {name}, at {score:.3f}.",
        stage=stage.type,
        name=best["keyword"],
        score=best["score"],
    )


@dataclass(frozen=True)
class Selected:
    chooser: Chooser
    model: Forecaster
    calendar: bool = True

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return the choice of inputs, with the model's fit to the snapshot that has only those."""
        for_choice, for_model = rng.spawn(2)
        choice = self.chooser.choose(snapshot, for_choice)
        if not self.calendar:
            choice = replace(choice, derivations=(*choice.derivations, Snapshot.without_calendar))
        return FittedSelected(choice, self.model.fit(choice.of(snapshot), for_model))


@dataclass(frozen=True)
class FittedSelected(Fitted):
    choice: Choice
    model: Fitted

    def predict(self, snapshot: Snapshot) -> Forecast:
        """Return the model's forecast from the chosen inputs."""
        return self.model.predict(self.choice.of(snapshot))

    def predict_many(self, snapshots: Sequence[Snapshot]) -> list[Forecast]:
        """Return the model's forecast for each snapshot, from the chosen inputs."""
        return self.model.predict_many([self.choice.of(snapshot) for snapshot in snapshots])

    def distributions(self, snapshots: Sequence[Snapshot]) -> list[Prediction]:
        """Return the model's forecast and any quantiles for each snapshot, from the chosen inputs."""
        return self.model.distributions([self.choice.of(snapshot) for snapshot in snapshots])

    def from_origins(self, snapshot: Snapshot, origins: np.ndarray) -> Prediction:
        """Return the model's forecast from each origin. With keywords, each origin gets a snapshot of its own."""
        if (
            self.choice.keywords
        ):  # A derived keyword, such as a principal component, is made afresh at each origin.
            return super().from_origins(snapshot, origins)
        return self.model.from_origins(self.choice.of(snapshot), origins)

    def explanation(self, snapshot: Snapshot) -> dict[str, Array]:
        """Return the named pieces of the model's forecast from the chosen inputs."""
        return self.model.explanation(self.choice.of(snapshot))

    def in_sample(self, snapshot: Snapshot) -> Array:
        return self.model.in_sample(self.choice.of(snapshot))

    def details(self) -> Details:
        """Return the details of the choice of keywords, and the model's own."""
        return merged(self.choice.details, self.model.details())
