"""A paper's result table: the printed figure beside ours under its protocol, ours leak-free and seasonal naive."""

import math
from collections.abc import Iterable, Sequence
from itertools import product

import pandas as pd

from forecast_cli.core.names import BASELINE
from forecast_cli.core.text import N_, _
from forecast_cli.report.paper.steps import about_repeats
from forecast_cli.report.run_tables import MEASURES
from forecast_cli.report.tables.formats import ABSENT, plus_minus
from forecast_cli.report.tables.scores import measure_texts
from forecast_cli.report.tables.table import Table
from forecast_cli.studies.printed import Errors
from forecast_cli.studies.study import LEAK_FREE, PAPER, Trial

PRINTED, NAIVE = N_("printed"), N_("seasonal naive")
PRINTED_NOTE = N_("Printed figures are the paper's, on its own data. A dash is a figure that we do not have.")
_MEASURES = MEASURES | {"max_ape": N_("largest APE"), "min_ape": N_("smallest APE")}


def errors_table(
    trial: Trial,
    caption: str,
    printed: Errors,
    notes: Sequence[str],
    part: str = "test",
    more: Sequence[str] = (),
) -> Table:
    """Return a row for each of the paper's measures and each of the trial's models, and of any `more`."""
    shown, exact = [], []
    for measure, model in product(printed, [*trial.models, *more]):
        names = trial.protocols(model) | {NAIVE: BASELINE}
        scores = pd.DataFrame({column: trial.score(name, measure, part) for column, name in names.items()})
        means, spreads = scores.iloc[0], scores.iloc[1]
        figure, name = printed[measure].get(model), _MEASURES[measure]
        texts = {column: score_text(score, measure, means[NAIVE]) for column, score in scores.items()}
        shown.append({N_("measure"): _(name), "model": model, PRINTED: _printed_text(figure), **texts})
        share = float(figure.strip("~%") + "e-2") if figure else math.nan
        exact.append(
            {
                "measure": name,
                "model": model,
                PRINTED: share,
                **means,
                **spreads.drop(NAIVE).add_suffix(" sd"),
            }
        )
    frame = pd.DataFrame(shown)
    notes = [*notes, _(PRINTED_NOTE), about_repeats(record.repeats for record in trial.manifest.models)]
    if frame[PAPER].equals(frame[LEAK_FREE]):
        notes.append(_("The paper's protocol has no look-ahead here, so our two columns are the same."))
    return Table(frame, caption, notes, pd.DataFrame(exact))


def _printed_text(figure: str | None) -> str:
    """Return the cell of a figure as the paper prints it, or a dash where we do not have it."""
    if figure and figure.startswith("~"):
        return _("{figure} (about)", figure=figure[1:])
    return figure or ABSENT


def score_text(score: Iterable[float], measure: str, typical: float = math.nan) -> str:
    """Return a mean with its spread, with as many decimals as a `typical` value needs."""
    return plus_minus(*measure_texts(score, measure, [typical]))
