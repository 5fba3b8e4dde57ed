"""A model that first chooses its inputs: which keywords, and whether the calendar."""

import copy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from forecast_cli.core.distribution import Prediction
from forecast_cli.core.forecaster import Details, Fitted, Forecaster, Part, merged, notes
from forecast_cli.core.notices import notice
from forecast_cli.core.snapshot import Array, Forecast, Keyword, Snapshot
from forecast_cli.core.validation import prepared
from forecast_cli.keywords.base import Selection, Stage
from forecast_cli.keywords.pairs import selection
from forecast_cli.models.base import FittedInBatches


@dataclass(frozen=True)
class Choice:
    keywords: tuple[Keyword, ...] | None
    """None leaves them as they are."""
    details: Details
    derivations: Sequence[Callable[[Snapshot], Snapshot]] = ()

    def of(self, snapshot: Snapshot) -> Snapshot:
        """Return the snapshot with the derivations applied, and with only the chosen keywords."""
        for derive in self.derivations:
            snapshot = derive(snapshot)
        return snapshot if self.keywords is None else snapshot.with_keywords(self.keywords)


def choose(stages: Sequence[Stage] | None, snapshot: Snapshot, rng: np.random.Generator) -> Choice:
    """Return the keywords that pass screening and then each stage in turn, with the table of their scores.

    With None for its stages, no keyword is chosen.
    """
    if stages is None:
        return Choice((), {})
    screen, remarks = _screened(snapshot)
    kept, tables, derivations = screen.kept, [screen.scores], []
    screen.scores.insert(0, "stage", "screen")
    for stage in stages if kept else ():
        # A list may name a keyword that screening dropped, so it sees them all.
        offered = snapshot.keywords if stage.type == "list" and len(tables) == 1 else kept
        found = stage.select(snapshot.with_keywords(offered), rng)
        if found.derive:
            derivations.append(found.derive)
            snapshot, kept = found.derive(snapshot), found.kept
        names = {keyword.name for keyword in kept}
        kept = tuple(keyword for keyword in found.kept if keyword.name in names)
        tables.append(found.scores.assign(stage=stage.type))
        if not kept:
            remarks.append(_nothing_passed(stage, found.contenders))
            break
    return Choice(kept, {"keywords": pd.concat(tables, ignore_index=True)} | notes(*remarks), derivations)


def _screened(snapshot: Snapshot) -> tuple[Selection, list[str]]:
    """Return the keywords that are kept, and a note on each that is empty, constant or a duplicate.

    Such keywords carry nothing, and break correlations and solvers.
    """
    first_with: dict[bytes, str] = {}
    reasons, remarks = [], []
    for keyword, column in zip(snapshot.keywords, snapshot.search.T, strict=True):
        values, name = column[~np.isnan(column)], keyword.name
        original = first_with.setdefault(column.tobytes(), name)
        reason = ""
        if not values.any():
            reason = "it is all zero or empty"
            remarks.append(
                notice("empty_keyword", "Keyword {name} is dropped: it is all zero or empty.", name=name)
            )
        elif np.ptp(values) == 0:
            reason = "it is constant"
            remarks.append(
                notice("constant_keyword", "Keyword {name} is dropped: it is constant.", name=name)
            )
        elif original != name:
            reason = f"it duplicates {original}"
            remarks.append(
                notice(
                    "duplicate_keyword",
                    "Keyword {name} is dropped: it duplicates {other}.",
                    name=name,
                    other=original,
                )
            )
        reasons.append(reason)
    return selection(snapshot, np.nan, reasons), remarks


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
    stages: Sequence[Stage] | None
    model: Forecaster
    calendar: bool
    whole: Snapshot | None = None
    """A leak: the series that chooses the keywords, test rows included, in place of the training rows."""

    def fit(self, snapshot: Snapshot, rng: np.random.Generator) -> Fitted:
        """Return the choice of inputs, with the model's fit to the snapshot that has only those."""
        for_choice, for_model = rng.spawn(2)

        def choice_of(training: Snapshot) -> Choice:
            """Return the inputs that these training rows choose."""
            choice = choose(self.stages, self.whole or training, copy.deepcopy(for_choice))
            if self.calendar:
                return choice
            return replace(choice, derivations=(*choice.derivations, Snapshot.without_calendar))

        choice = choice_of(snapshot)
        chosen = prepared(choice.of(snapshot), snapshot, lambda earlier: choice_of(earlier).of)
        return FittedSelected(choice, self.model.fit(chosen, for_model))


@dataclass(frozen=True)
class FittedSelected(FittedInBatches):
    choice: Choice
    model: Fitted

    def predict_many(self, snapshots: Sequence[Snapshot]) -> list[Forecast]:
        """Return the model's forecast for each snapshot, from the chosen inputs."""
        return self.model.predict_many(list(map(self.choice.of, snapshots)))

    def distributions(self, snapshots: Sequence[Snapshot]) -> list[Prediction]:
        """Return the model's forecast and any quantiles for each snapshot, from the chosen inputs."""
        return self.model.distributions(list(map(self.choice.of, snapshots)))

    def from_origins(self, snapshot: Snapshot, origins: np.ndarray) -> Prediction:
        """Return the model's forecast from each origin. With keywords, each origin gets a snapshot of its own."""
        # A derived keyword, such as a principal component, is made afresh at each origin.
        if self.choice.keywords:
            return super().from_origins(snapshot, origins)
        return self.model.from_origins(self.choice.of(snapshot), origins)

    def parts(self, snapshots: Iterable[Snapshot]) -> dict[str, Part]:
        """Return the inner model's forecast of each component or member, from the chosen keywords."""
        return self.model.parts(map(self.choice.of, snapshots))

    def components(self, snapshot: Snapshot) -> dict[str, Snapshot]:
        """Return a snapshot of each component into which the inner model splits the series, by name."""
        return self.model.components(snapshot)

    def explanation(self, snapshot: Snapshot) -> dict[str, Array]:
        """Return the named pieces of the model's forecast from the chosen inputs."""
        return self.model.explanation(self.choice.of(snapshot))

    def in_sample(self, snapshot: Snapshot) -> Array:
        """Return the inner model's one-step fit to each row, from the chosen keywords."""
        return self.model.in_sample(self.choice.of(snapshot))

    def details(self) -> Details:
        """Return the details of the choice of keywords, and the model's own."""
        return merged(self.choice.details, self.model.details())
