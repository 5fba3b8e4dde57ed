"""Where the example configs and their simulated data are."""

from pathlib import Path


def root() -> Path:
    """Return the folder that holds `configs/` and `data/`: inside the wheel, or the checkout itself."""
    package = Path(__file__).resolve().parents[1]
    return package / "examples" if (package / "examples").is_dir() else package.parent
