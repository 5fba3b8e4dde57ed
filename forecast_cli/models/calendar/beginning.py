"""A series that has too little to learn from yet: the zeros before an opening, or its first few hours."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from forecast_cli.core.distribution import SCORES, Prediction
from forecast_cli.core.forecaster import Details, Fitted, notes
from forecast_cli.core.notices import notice
from forecast_cli.core.snapshot import Forecast, Snapshot
from forecast_cli.models.base import is_constant
from forecast_cli.models.calendar.hours import has_whole_days


def _is_ready(snapshot: Snapshot) -> bool:
    return not is_constant(snapshot) and has_whole_days(snapshot)


@dataclass(frozen=True)
class WhenReady(Fitted):
    """The fit is put off to each snapshot that has enough. Until then, the last season is repeated."""

    learn: Callable[[Snapshot], Fitted]

    @classmethod
    def of(cls, learn: Callable[[Snapshot], Fitted], snapshot: Snapshot) -> Fitted:
        return learn(snapshot) if _is_ready(snapshot) else cls(learn)

    def predict(self, snapshot: Snapshot) -> Forecast:
        return self.distributions([snapshot])[0].point

    def distributions(self, snapshots: Sequence[Snapshot]) -> list[Prediction]:
        return [
            self.learn(each).distributions([each])[0] if _is_ready(each) else _repeated(each)
            for each in snapshots
        ]

    def details(self) -> Details:
        return notes(
            notice(
                "too_little_to_learn",
                "The training rows are constant, or under three whole days. Until there are more, it repeats them.",
            )
        )


def _repeated(snapshot: Snapshot) -> Prediction:
    last = snapshot.target[-snapshot.season :] if len(snapshot) >= snapshot.season else snapshot.target[-1:]
    point = np.resize(last, snapshot.horizon)
    return Prediction(point, point + SCORES[:, None] * np.ptp(snapshot.target) / 4)
