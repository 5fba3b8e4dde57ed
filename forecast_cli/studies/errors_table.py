"""A paper's result table: the printed figure beside ours under its protocol, ours leak-free and seasonal naive."""

import math
from collections.abc import Sequence

import pandas as pd

from forecast_cli.core.names import BASELINE
from forecast_cli.core.text import N_, _
from forecast_cli.report.counts import percent
from forecast_cli.report.paper.steps import about_repeats
from forecast_cli.report.run_tables import MEASURES
from forecast_cli.report.tables import formats
from forecast_cli.report.tables.formats import ABSENT
from forecast_cli.studies.printed import Errors
from forecast_cli.studies.study import LEAK_FREE, PAPER, Exhibit, Trial

PRINTED = N_("printed")
PRINTED_NOTE = N_("Printed figures are the paper's, on its own data. A dash is a figure that we do not have.")
_MEASURES = MEASURES | {"max_ape": N_("largest APE"), "min_ape": N_("smallest APE")}


def errors_table(
    trial: Trial,
    file: str,
    caption: str,
    measures: Sequence[str],
    printed: Errors,
    part: str = "test",
    models: Sequence[str] = (),
    notes: Sequence[str] = (),
) -> Exhibit:
    models = models or trial.models
    shown, exact = [], []
    for measure in measures:
        typical = trial.score(BASELINE, measure, part)[0]
        for model in models:
            names = trial.protocols(model) | {N_("seasonal naive"): BASELINE}
            scores = {column: trial.score(name, measure, part) for column, name in names.items()}
            figure = printed.get((model, measure))
            row = {N_("measure"): _MEASURES[measure], "model": model}
            shown.append(
                row
                | {"measure": _(_MEASURES[measure]), PRINTED: _printed_text(figure)}
                | {column: score_text(*score, measure, typical) for column, score in scores.items()}
            )
            means = {column: mean for column, (mean, _spread) in scores.items()}
            spreads = {f"{column} sd": scores[column][1] for column in (PAPER, LEAK_FREE)}
            exact.append(
                row | {PRINTED: float(figure.strip("~%") + "e-2") if figure else math.nan} | means | spreads
            )
    frame = pd.DataFrame(shown)
    notes = [*notes, _(PRINTED_NOTE), about_repeats(record.repeats for record in trial.manifest.models)]
    if frame[PAPER].equals(frame[LEAK_FREE]):
        notes.append(_("The paper's protocol has no look-ahead here, so our two columns are the same."))
    return Exhibit(file, caption, frame, pd.DataFrame(exact), notes, trial.switches(*models))


def _printed_text(figure: str | None) -> str:
    if figure and figure.startswith("~"):
        return _("{figure} (about)", figure=figure[1:])
    return figure or ABSENT


def score_text(mean: float, spread: float, measure: str, typical: float = math.nan) -> str:
    """Return a mean with its spread, with as many decimals as a `typical` value needs."""
    if measure.endswith("ape"):
        return formats.plus_minus(percent(mean, ".2"), percent(spread, ".2"))
    return formats.plus_minus(*formats.numbers([mean, spread], [typical]))
