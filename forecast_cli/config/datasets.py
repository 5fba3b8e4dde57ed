"""The configs that `datasets:` stands for: the same models on each."""

from dataclasses import replace
from typing import Any

from forecast_cli.config.document import Document
from forecast_cli.config.dump import resolved
from forecast_cli.config.load import validated
from forecast_cli.config.spec import Config
from forecast_cli.core.errors import InputError
from forecast_cli.core.text import _

MAX_DATASETS = 100


def each_dataset(document: Document) -> dict[str, Config]:
    """Return each dataset's config by name, all checked at once. A config with one `dataset` gives none."""
    shared = dict(document.tree)
    if (entries := shared.pop("datasets", None)) is None:
        return {}
    place = document.place(("datasets",))
    if shared.get("dataset") or shared.get("sweep"):
        raise InputError(
            _("{place}: `datasets` cannot go with `dataset`, `sweep` or a DataFrame.", place=place)
        )
    is_mapping = isinstance(entries, dict) and all(isinstance(each, dict) for each in entries.values())
    if not is_mapping or not 0 < len(entries) <= MAX_DATASETS:
        raise InputError(
            _(
                "{place}: `datasets` takes 1 to {limit} names, each with the keys of a `dataset`, as in {example}",
                place=place,
                limit=MAX_DATASETS,
                example="park: {path: park.csv}",
            )
        )
    study = study_name(document)
    return {
        name: validated(_alone(document, shared | {"name": f"{study}: {name}"[-200:]}, name))
        for name in entries
    }


def study_name(document: Document) -> str:
    """Return the config's `name`, or else the stem of its file."""
    return str(document.tree.get("name") or document.path.stem)


def _alone(document: Document, shared: dict[str, Any], name: str) -> Document:
    """Return the document for one dataset of a study. An error in it still names the line of the study's file."""
    dataset = dict(document.tree["datasets"][name])
    split, own_split = shared.get("split") or {}, dataset.pop("split", None) or {}
    if isinstance(split, dict):  # Any other is left for the check to refuse.
        split = split | own_split if isinstance(own_split, dict) else own_split
    own = {
        key[2:] if key[2:3] == ("split",) else ("dataset", *key[2:]): place
        for key, place in document.places.items()
        if key[:2] == ("datasets", name)
    }
    return replace(document, tree=shared | {"dataset": dataset, "split": split}, places=document.places | own)


def resolved_study(name: str, configs: dict[str, Config]) -> dict[str, Any]:
    """Return a study's config as its folder keeps it: the shared keys once, and each dataset with its split."""
    datasets = {}
    for label, config in configs.items():
        shared = resolved(config)
        datasets[label] = shared.pop("dataset") | {"split": shared.pop("split")}
    return shared | {"name": name, "datasets": datasets}
