"""Which pretrained weights a run rests on, since their name stays when they are replaced."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from forecast_cli.models.base import Model
from forecast_cli.models.chronos import WEIGHTS, Chronos, folder_of


def revisions(models: Iterable[Model]) -> dict[str, str]:
    """Return the revision of each set of weights that can be found. A model that lacks its own says so itself."""
    names = {
        model.model if isinstance(model, Chronos) else WEIGHTS
        for model in models
        if isinstance(model, Chronos) or getattr(model, "pretrained", False) is True
    }
    return {name: found for name in sorted(names) if (found := _revision(name))}


def _revision(name: str) -> str | None:
    """Return a folder's SHA-256, or the commit of the cached weights. The hub is asked only if there are none."""
    if Path(name).is_dir():
        digest = hashlib.sha256()
        for path in sorted([*Path(name).glob("config.json"), *Path(name).glob("*.safetensors")]):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()
    try:
        return Path(folder_of(name)).name
    except Exception:  # The hub and its HTTP client each have errors of their own.
        return None
