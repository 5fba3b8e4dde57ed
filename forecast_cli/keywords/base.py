"""What a keyword selection stage is."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from forecast_cli.core.options import Options
from forecast_cli.core.snapshot import Keyword, Snapshot


@dataclass(frozen=True)
class Selection:
    kept: tuple[Keyword, ...]
    scores: pd.DataFrame
    """`keyword`, `score` and `kept` for every candidate; `lead`, `regime` and `reason` where they apply."""
    contenders: pd.DataFrame | None = None
    """For a stage with a threshold: the rows of `scores` that nothing else rules out."""
    derive: Callable[[Snapshot], Snapshot] | None = None
    """For a stage that makes new series: puts them in place of the keywords of any snapshot."""


class Stage(Options):
    is_random: ClassVar[bool] = False
    """Whether it draws from `rng`, which makes any model after it a random one."""

    type: str

    @abstractmethod
    def select(self, snapshot: Snapshot, rng: np.random.Generator) -> Selection:
        """Return the choice among `snapshot.keywords`, of which there is at least one."""
