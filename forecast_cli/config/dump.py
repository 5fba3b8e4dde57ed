"""A Config as YAML that gives the same forecasts from any folder."""

from typing import Any

import yaml

from forecast_cli.config.spec import Config
from forecast_cli.models.base import Model


def resolved(config: Config) -> dict[str, Any]:
    """Return the config as plain values, with defaults spelt out except where leaving a key out means "inherit"."""
    tree = config.model_dump(mode="json")
    tree["dataset"] = config.dataset.model_dump(mode="json", exclude_unset=True)
    tree["keywords"] = _stages(tree["keywords"])
    tree["model"] = _model(config.model)
    tree["compare"] = [_model(model) for model in config.compare]
    return tree


def as_yaml(tree: dict[str, Any]) -> str:
    """Return a resolved config as the text of its file."""
    return yaml.safe_dump(tree, allow_unicode=True, sort_keys=False)


def identity(config: Config) -> str:
    """Return, as YAML, all that a run's numbers may rest on, and so not its language."""
    tree = resolved(config)
    del tree["language"]
    return as_yaml(tree)


def _stages(stages: list[Any] | None) -> Any:
    """Return `keywords` as a config writes it: `none`, `all` or the list of stages."""
    return "none" if stages is None else stages or "all"


def _model(model: Model) -> dict[str, Any]:
    """Return a model's options as plain values, less the name, tuning, keywords or decomposition if it sets none."""
    tree = model.model_dump(mode="json")
    tree["keywords"] = _stages(tree["keywords"])
    unset = {"name", "tune", "optimiser", "keywords", "decomposition"} - model.model_fields_set
    return {key: value for key, value in tree.items() if key not in unset}
