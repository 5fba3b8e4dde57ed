"""The papers' claims over many origins on several public sets, leak-free, with a test of each.

python benchmarks/claims.py                # all four studies, as the tables of docs/papers.md
python benchmarks/claims.py hefei inbound
"""

import argparse
import sys
import time

import pandas as pd
import yaml

import forecast_cli as fc
from forecast_cli.cli.reproduce import STUDIES
from forecast_cli.core import bundled
from forecast_cli.core.names import BASELINE
from forecast_cli.report.paper.differences import differences
from forecast_cli.report.run import Run
from forecast_cli.report.tables.export import markdown
from forecast_cli.report.tables.table import Table
from forecast_cli.scoring.significance import LEVEL, holm

DAILY = [
    ({"name": "siguniang"}, {"test": 182}),
    *(({"name": name}, {"test": 364}) for name in ("hongkong_daily", "shanghai_metro", "malaysia_rail")),
]
# Only two sets have enough months, so the two daily sets that have keywords join them as weeks.
SLOWER = [
    *(({"name": name}, {"test": 36, "step": 1, "refit": 12}) for name in ("japan_from_china", "macau")),
    *(
        ({"name": name, "frequency": "weekly"}, {"test": 36, "step": 1, "refit": 12})
        for name in ("siguniang", "hongkong_daily")
    ),
]
SETS = {"hangzhou": DAILY, "chongqing": SLOWER, "inbound": SLOWER, "hefei": DAILY}


def judged(study, dataset, split, repeats, jobs):
    """The stand-in's config on another set. Each pair of its claims is tested, and its model against seasonal naive."""
    config = yaml.safe_load((bundled.root() / "configs" / f"{study.stand_in}.yaml").read_bytes())
    if "keywords" in config:
        config["keywords"] = [
            {k: v for k, v in stage.items() if k != "regimes"} for stage in config["keywords"]
        ]
    else:
        dataset = dataset | {"search": []}
    config |= {"dataset": dataset, "split": config["split"] | split}
    result = fc.run(config | {"repeats": repeats, "intervals": False, "keyword_gain": False}, jobs=jobs)
    if result.failures:
        raise SystemExit(f"{study.name} on {dataset['name']}: {result.failures[0]}")
    pairs = [pair for claim in study.claims for pair in claim.pairs]
    return differences(Run(result.results), [*pairs, (pairs[0][0], BASELINE)])


def table(study, tests):
    tests = tests.assign(p_holm=holm(tests["p_value"]), pair=tests["model"] + " against " + tests["against"])
    tests["text"] = [f"{row.change:+z.0%} ({row.p_holm:.2g})" for row in tests.itertuples()]
    grid = tests.set_index(["pair", "set"])
    rows, columns = tests["pair"].unique(), tests["set"].unique()
    texts, p_values = (grid[name].unstack().loc[rows, columns] for name in ("text", "p_holm"))
    bold = [(row, column + 1) for row, column in zip(*(p_values < LEVEL).to_numpy().nonzero(), strict=True)]
    return markdown(Table(texts.reset_index(names=study.place), bold=bold))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("studies", nargs="*", default=list(SETS))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    known = {study.name: study for study in STUDIES}
    for name in arguments.studies:
        parts = []
        for dataset, split in SETS[name]:
            started = time.process_time()
            tests = judged(known[name], dataset, split, arguments.repeats, arguments.jobs)
            label = ", ".join(filter(None, [dataset["name"], dataset.get("frequency")]))
            parts.append(tests.assign(set=f"{label} ({tests['n'].min()})"))
            print(f"{name} on {label}: {time.process_time() - started:.0f} s of CPU", file=sys.stderr)
        print(table(known[name], pd.concat(parts, ignore_index=True)), flush=True)


if __name__ == "__main__":
    main()
