"""Thirty mornings of a metro's job, with faults put into real counts: is a wrong total ever written as `ok`?

python benchmarks/mornings.py FOLDER             # FOLDER holds sao_paulo_metro_stations.csv
python benchmarks/mornings.py FOLDER --summed    # the query adds up a day's rows, which hides a double load
python benchmarks/mornings.py FOLDER --quiet 365 # how often a year of the counts as published raises a doubt

Each morning is one `forecast predict`, from SQLite to a table. A total is wrong if any of its seven days is more than
2% from what the same morning gives on sound rows.
"""

import argparse
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pandas as pd
import yaml

import forecast_cli as fc
from forecast_cli import pipeline
from forecast_cli.api.delivery.status import doubts_of
from forecast_cli.backtest.outlook import Outlook
from forecast_cli.config.load import load_config

KEYS = {"target": "entries", "series": ["line", "station"], "total": True, "holidays": "BR-SP"}
SUMMED = "SELECT date, line, station, SUM(entries) AS entries FROM gates GROUP BY date, line, station"
STATION, NEW_NAME, RENAMED_ON, TOLD_ON = "Luz", "Estação da Luz", 11, 13


def counts(folder):
    wide = pd.read_csv(folder / "sao_paulo_metro_stations.csv", index_col="date").drop(columns="total")
    rows = (1000 * wide).round().melt(var_name="name", value_name="entries", ignore_index=False).reset_index()
    labels = rows.pop("name").str.extract(r"(?P<station>.*?)(?: (?P<line>L\d+))?$").fillna("Other")
    return rows.join(labels).dropna()


def with_fault(rows, morning, days):
    """Return the fault's name, and the rows as the warehouse has them that morning."""
    is_new, is_station = rows["date"] == days[morning], rows["station"] == STATION
    if morning in (3, 4, 5):
        return "late station", rows[~(is_station & (rows["date"] >= days[3]))]
    if morning in (17, 19):
        return "double load", pd.concat([rows, rows[is_new & (is_station | (morning == 17))]])
    if morning == 22:
        return "part-loaded: half the stations", rows[~(is_new & (rows["station"] > "L"))]
    if morning in (24, 26):
        share = 0.4 if morning == 24 else 0.65
        entries = rows["entries"].mask(is_new, (share * rows["entries"]).round())
        return f"part-loaded: {share:.0%} of the counts", rows.assign(entries=entries)
    return "renamed station" if RENAMED_ON <= morning < TOLD_ON else "", rows


def mornings(everything, folder, query):
    days, config = sorted(set(everything["date"]))[-60:-30], folder / "metro.yaml"
    command = [sys.executable, "-m", "forecast_cli", "predict", config, "--table", "next", "--keep", "7"]
    for morning, day in enumerate(days):
        sound = everything[everything["date"] <= day]
        fault, rows = with_fault(sound, morning, days)
        is_renamed = (rows["station"] == STATION) & (rows["date"] >= days[RENAMED_ON])
        told = {"rename": {STATION: NEW_NAME}} if morning >= TOLD_ON else {}
        dataset = KEYS | told | {"database": "sqlite:///metro.db", "query": query}
        config.write_text(yaml.safe_dump({"dataset": dataset, "predict_horizon": 7, "report": False}))
        with closing(sqlite3.connect(folder / "metro.db")) as database:
            loaded = rows.assign(station=rows["station"].mask(is_renamed, NEW_NAME))
            loaded.to_sql("gates", database, if_exists="replace", index=False)
            ended = subprocess.run([*command, "--out", folder / "runs"], capture_output=True, check=False)
            total = pd.read_sql(
                f"SELECT * FROM next WHERE level = 'total' AND origin LIKE '{day}%'", database
            )
        record = {"day": day, "fault": fault, "exit": ended.returncode, "status": "", "off": 0.0}
        if len(total):
            record["status"] = total["status"][0]
        if len(total) and (fault or morning == TOLD_ON):
            right = fc.predict({"dataset": KEYS}, sound, horizon=7).forecasts.query("series == 'total'")
            record["off"] = (
                abs(total["forecast"].to_numpy() / right["forecast"].to_numpy() - 1).max().round(4)
            )
        print(*record.values(), sep="\t", flush=True)
        yield record


def doubts_as_published(everything, folder, count):
    everything.to_csv(folder / "gates.csv", index=False)
    for day in sorted(set(everything["date"]))[-count:]:
        config = load_config({"dataset": KEYS | {"path": folder / "gates.csv", "end": day}})
        if doubt := doubts_of(pipeline.prediction_job(config, Outlook(horizon=7))).get("total"):
            print(day, doubt, flush=True)
            yield day


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--summed", action="store_true")
    parser.add_argument("--quiet", type=int)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        rows, folder = counts(options.folder), Path(name)
        if options.quiet:
            print("Days with a doubt:", len(list(doubts_as_published(rows, folder, options.quiet))))
            return
        found = pd.DataFrame(mornings(rows, folder, SUMMED if options.summed else "SELECT * FROM gates"))
        size = sum(path.stat().st_size for path in (folder / "runs").rglob("*"))
        print("Wrong totals that are `ok`:", len(found.query("status == 'ok' and off > 0.02")))
        print(f"Run folders: {len(list((folder / 'runs').iterdir()))}, {size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
