"""`auto` beside Chronos-2 with the calendar, on the twelve sources that no weight or setting has seen.

python benchmarks/set_aside.py FOLDER     # FOLDER holds a table for each set, as for flows.py

They were drawn by lot before any work on them. Scoring a change on them would spend them: choose by `make train`'s
scores and by `flows.py --earlier`. Each task is a source's first series, up to three, over its last rows.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from flows import HERE, scored

import forecast_cli as fc

SPLITS = {
    "daily": {"test": 364, "horizon": 14, "step": 14, "refit": 56},
    "monthly": {"test": 36, "horizon": 12, "step": 1, "refit": 3},
}


def ratios(source, folder):
    """Return `auto`'s errors over Chronos's, each a geometric mean over the source's series."""
    path, found = next(folder.rglob(f"{source.name}.csv*")), []
    table = pd.read_csv(path, parse_dates=["date"], index_col="date")
    for name in table.columns[~table.columns.str.match("weather:|search:")][:3]:
        config = {
            "dataset": {"holidays": source.region},
            "compare": "chronos",
            "split": SPLITS[source.frequency],
        }
        rows = fc.run(config, table[name].dropna()).forecasts
        ours, theirs = (scored(rows[rows["model"] == model]) for model in ("auto", "chronos"))
        found.append({key: ours[key] / theirs[key] for key in ("mae", "range")})
    return np.exp(np.log(pd.DataFrame(found)).mean())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder, sources = parser.parse_args().folder, pd.read_csv(HERE / "sources.csv").query("fold == 0")
    table = pd.DataFrame({each.name: ratios(each, folder) for each in sources.itertuples()}).T
    table.loc["all"] = np.exp(np.log(table).mean())
    print(table.round(3))


if __name__ == "__main__":
    main()
