"""Seed keywords, and the words that people search for along with them."""

from typing import Annotated, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, PrivateAttr

from forecast_cli.core.errors import ForecastError, InputError, nearest
from forecast_cli.core.options import ConfigPath, DateText, OneOrMany
from forecast_cli.core.periods import typed_period
from forecast_cli.core.snapshot import Snapshot
from forecast_cli.core.text import _
from forecast_cli.keywords.base import Selection, Stage
from forecast_cli.keywords.demand_table import ParseDates, Relation, read_relations
from forecast_cli.keywords.pairs import word_of

WEEK = pd.Timedelta(days=7)


class DemandGraph(Stage):
    """Keep the seeds and their hottest related words in Baidu's demand graph (需求图谱)."""

    type: Literal["demand_graph"] = "demand_graph"
    path: ConfigPath
    """A table of seed, related word, week (its first day) and heat."""
    seeds: Annotated[list[str], OneOrMany] = Field(default_factory=list)
    """The seeds to expand. Default: all in the table."""
    top: int = Field(10, ge=1)
    """How many of the hottest words to take for each seed and week."""
    weeks: Annotated[list[DateText], OneOrMany] = Field(default_factory=list)
    """Only the weeks that hold these dates. Default: all. A week counts once it has ended."""
    exclude: Annotated[list[str], OneOrMany] = Field(default_factory=list)
    """Irrelevant words, dropped after the hottest are taken."""

    _relations: tuple[Relation, ...] = PrivateAttr(())

    def with_table(self, records: pd.DataFrame, parse_dates: ParseDates) -> Self:
        """Return a copy that holds the content of `path`. A stage reads no file itself."""
        relations = read_relations(records, parse_dates, self.path.name)
        seeds = dict.fromkeys(relation.seed for relation in relations)
        for seed in self.seeds:
            if seed not in seeds:
                raise InputError(
                    _(
                        "{file} has no seed {seed!r}. Nearest: {nearest}",
                        file=self.path.name,
                        seed=seed,
                        nearest=_(", ").join(nearest(seed, seeds)),
                    )
                )
        weeks, chosen = {relation.week for relation in relations}, set()
        for text in self.weeks:
            period = typed_period(text)
            own = {week for week in weeks if period.start_time - WEEK < week <= period.end_time}
            chosen |= own
            if not own:
                raise InputError(
                    _(
                        "{file} has no week that holds {date}. "
                        "Its weeks start from {first:%Y-%m-%d} to {last:%Y-%m-%d}.",
                        file=self.path.name,
                        date=text,
                        first=min(weeks),
                        last=max(weeks),
                    )
                )
        loaded = self.model_copy()
        loaded._relations = tuple(r for r in relations if r.week in (chosen or weeks))
        return loaded

    def select(self, snapshot: Snapshot, rng: np.random.Generator) -> Selection:
        """Return the keywords that are seeds or among their hottest related words, scored by heat."""
        if not self._relations:
            raise ForecastError(_("the demand graph {file} has not been read", file=self.path.name))
        now = snapshot.frequency.ends(snapshot.dates[[snapshot.origin]])[0]
        # Seeds are the user's own choice, made in advance, so they need no week to have ended.
        seeds = self.seeds or list(dict.fromkeys(relation.seed for relation in self._relations))
        found = {
            word: (heat, f"related to {seed}")
            for seed, word, _week, heat in self._hottest(seeds, now).to_numpy()
        }
        found |= {seed: (found.get(seed, (np.nan,))[0], "a seed") for seed in seeds}

        rows = []
        for keyword in snapshot.keywords:
            word = keyword.name if keyword.name in found else word_of(keyword.name)
            heat, reason = found.get(word, (np.nan, "not among the hottest related words"))
            excluded = word in self.exclude or keyword.name in self.exclude
            rows.append(
                (keyword.name, heat, word in found and not excluded, "excluded" if excluded else reason)
            )
        kept = tuple(keyword for keyword, row in zip(snapshot.keywords, rows, strict=True) if row[2])
        covered = {*self.exclude, *(name for k in snapshot.keywords for name in (k.name, word_of(k.name)))}
        rows += [(word, found[word][0], False, "no search series") for word in found if word not in covered]
        return Selection(kept, pd.DataFrame(rows, columns=["keyword", "score", "kept", "reason"]))

    def _hottest(self, seeds: list[str], now: pd.Timestamp) -> pd.DataFrame:
        """Return the hottest row of each word that is in the top for some seed and some week that has ended."""
        rows = pd.DataFrame(sorted(self._relations, key=lambda row: (-row.heat, row.word, row.seed)))
        rows = rows[rows["seed"].isin(seeds) & (rows["week"] + WEEK <= now)]
        by_week = rows.drop_duplicates(["seed", "week", "word"]).groupby(["seed", "week"])
        return by_week.head(self.top).drop_duplicates("word")
