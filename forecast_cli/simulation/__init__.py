"""The simulated data of the four studies and the tutorial. `python -m forecast_cli.simulation` writes it again.

The dynamics were chosen once, to be plausible. They are never adjusted to make a paper's result come out.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from forecast_cli.core import files
from forecast_cli.data.simulated import fingerprint
from forecast_cli.simulation import chongqing, hangzhou, hefei, inbound, network, tickets

SEED = 0
STUDIES = {
    "hangzhou": hangzhou,
    "chongqing": chongqing,
    "inbound": inbound,
    "hefei": hefei,
    "network": network,
    "tickets": tickets,
}


def tables() -> dict[str, pd.DataFrame]:
    """Return every file's table, by its path under data/."""
    return {
        f"{name}/{path}": table
        for number, (name, study) in enumerate(STUDIES.items())
        for path, table in study.tables(np.random.default_rng([SEED, number])).items()
    }


def write(folder: Path, fingerprints: Path, overwrite: bool = False) -> None:
    """Write the files. One with other content may be a user's own export, and is not replaced unasked."""
    made = {folder / path: table for path, table in tables().items()}
    for path, table in made.items():
        if not overwrite and path.exists() and path.read_bytes() != _as_csv(table):
            raise FileExistsError(path)
    for path, table in made.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        files.write_bytes(_as_csv(table), path)
    series = (values for table in made.values() for _, values in table.select_dtypes("number").items())
    files.write_text("".join(f"{fingerprint(values)}\n" for values in series), fingerprints)


def _as_csv(table: pd.DataFrame) -> bytes:
    """Return a table as the bytes of its file, which are the same on every system."""
    return table.to_csv(index=False, lineterminator="\n").encode("utf-8-sig")
