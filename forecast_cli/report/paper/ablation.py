"""What each part of a model is worth: the run's models of one type, beside the first of them."""

from typing import Any

import pandas as pd

from forecast_cli.core.text import N_, _, listed
from forecast_cli.models.base import default_name
from forecast_cli.report.paper.differences import about_test, differences, significant
from forecast_cli.report.paper.errors import with_spread
from forecast_cli.report.paper.steps import about_origins, about_repeats
from forecast_cli.report.remarks import without_folders
from forecast_cli.report.run import Run
from forecast_cli.report.run_tables import MEASURES
from forecast_cli.report.tables.columns import Headings, frame_of
from forecast_cli.report.tables.contrast import flat
from forecast_cli.report.tables.scores import SCORES
from forecast_cli.report.tables.table import Table
from forecast_cli.scoring.significance import LEVEL

_REMOVED = {
    "keywords: none": N_("no keywords"),
    "keywords: all": N_("no keyword selection"),
    "decomposition: none": N_("no decomposition"),
    "calendar: false": N_("no calendar"),
}


def ablation(run: Run) -> Table | str:
    """Return the table of each variant against the first model of its type, or a sentence on why there is none."""
    models = _settings(run)
    first_of: dict[str, str] = {}
    against = {name: first_of.setdefault(model["type"], name) for name, model in models.items()}
    if not (pairs := [(name, first) for name, first in against.items() if name != first]):
        return _(
            "There is no ablation: no model was run in two ways. Under `compare`, repeat one with its own `name` "
            "and `keywords: none`, `calendar: false` or another `decomposition`."
        )
    tests = differences(run, pairs)
    names = [name for first in dict.fromkeys(tests["against"]) for name in models if against[name] == first]
    changes = [_changes(models[against[name]], models[name]) for name in names]
    rows = (
        pd.DataFrame({"against": map(against.get, names), "model": names, "differs": map(", ".join, changes)})
        .join(run.judged.reindex(columns=SCORES), on="model")
        .join(
            tests.set_index("model")[["change", "statistic", "t_value", "p_value", "p_holm", "reason"]],
            on="model",
        )
    )

    differs = [listed(_(_REMOVED[c]) if c in _REMOVED else c for c in own) for own in changes]
    errors: Headings = {
        MEASURES[measure]: with_spread(rows, measure) for measure in (run.measure, "mape", "rmse")
    }
    frame = frame_of(run, rows, ["model", {_("difference"): differs}, errors, "change", "p_value", "p_holm"])
    frame.iloc[rows["model"] == rows["against"], -2:] = ""
    notes = [
        _(
            "The change is in {measure}, from the first model of the same type, which has no difference listed. "
            "Holm's p is corrected for all the tests in this table, and is bold below {level}.",
            measure=run.measure_name,
            level=LEVEL,
        ),
        about_origins(run),
        about_repeats(rows["repeats"]),
        *about_test(run, tests),
    ]
    if (horizon := run.horizon) > 1:
        notes.insert(0, _("Every figure pools steps 1 to {horizon}.", horizon=horizon))
    caption = _("Ablation: the same model with a part removed or changed")
    return Table(frame, caption, notes, rows, significant(rows, frame))


def _settings(run: Run) -> dict[str, dict[str, Any]]:
    """Return the settings of each leak-free model that has a score.

    They are read as stored, since a plug-in may not be loaded.
    """
    config = without_folders(run.config)
    models: dict[str, dict[str, Any]] = {}
    for place, own in enumerate([config["model"], *config["compare"]]):
        model = {
            "keywords": config["keywords"],
            "decomposition": None if place else config["decomposition"],
        } | own
        name = default_name(model["type"], _types(model["decomposition"]), model.setdefault("calendar", True))
        name = model.pop("name", None) or name
        models.setdefault(model.pop("label", None) or name, model)
    for record in run.records:
        if record.role.startswith("no_") and record.twin in models:
            models[record.name] = models[record.twin] | {record.role.removeprefix("no_"): "none"}
    return {name: model for name, model in models.items() if name in run.ranked}


def _changes(first: dict[str, Any], variant: dict[str, Any]) -> list[str]:
    """Return the variant's differing settings as `key: value`. A part of another type is given by that type alone."""
    changes = []
    for key in first | variant:
        before, after = first.get(key), variant.get(key)
        if _types(before) != _types(after) or (before != after and after in (None, [], {})):
            changes.append(f"{key}: {_types(after) or dict(flat(after or 'none', key))[key]}")
        else:
            old = dict(flat(before, key))
            changes += [f"{name}: {value}" for name, value in flat(after, key) if old.get(name) != value]
    return changes


def _types(value: Any) -> str:
    """Return the `type` of a config's part, or those of a list of parts joined by +. It is empty for other values."""
    parts = value if isinstance(value, list) else [value]
    return " + ".join(part["type"] for part in parts if isinstance(part, dict) and "type" in part)
