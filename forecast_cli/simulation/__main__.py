import argparse
from pathlib import Path

from forecast_cli.core import bundled
from forecast_cli.data.simulated import FINGERPRINTS
from forecast_cli.simulation import write

parser = argparse.ArgumentParser(
    "python -m forecast_cli.simulation",
    description="Write the simulated data that ships with the project.",
)
parser.add_argument("folder", nargs="?", type=Path, default=bundled.root() / "data")
parser.add_argument("--overwrite", action="store_true", help="also replace files that hold other data")
arguments = parser.parse_args()
try:
    write(arguments.folder, FINGERPRINTS, arguments.overwrite)
except FileExistsError as error:
    parser.error(
        f"{error} differs from the simulated file, so it may be your own. Add --overwrite to replace it."
    )
