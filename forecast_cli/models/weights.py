"""Which pretrained weights a run rests on, since their name stays when they are replaced."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from forecast_cli.models.base import Model
from forecast_cli.models.chronos import WEIGHTS, Chronos


def revisions(models: Iterable[Model]) -> dict[str, str]:
    """By the weights' name. Those that cannot be found are left out: their model fails, and says why."""
    names = {
        model.model if isinstance(model, Chronos) else WEIGHTS
        for model in models
        if isinstance(model, Chronos) or getattr(model, "pretrained", False) is True
    }
    return {name: found for name in sorted(names) if (found := _revision(name))}


def _revision(name: str) -> str | None:
    """A folder's SHA-256, or the commit that Hugging Face serves."""
    if Path(name).is_dir():
        digest = hashlib.sha256()
        for path in sorted([*Path(name).glob("config.json"), *Path(name).glob("*.safetensors")]):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, "config.json")).parent.name
    except (OSError, ValueError):
        return None
