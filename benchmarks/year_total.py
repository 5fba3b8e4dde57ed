"""How well `predict --by year` foresees a year's total, beside an analyst's rule of thumb.

python benchmarks/year_total.py FOLDER              # FOLDER holds a table for each set, as for flows.py
python benchmarks/year_total.py FOLDER --years 1    # each set's last whole year, not its last two

Each year is cut at the end of March, June and September. The rule is "so far, plus the rest of last year times
this year's growth". An error is a share of the year's true total. `ratio` is the geometric mean, over the sets, of
our mean error over the rule's. A year is `calm` if neither it nor the one before was in the pandemic.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from flows import FOLDS

import forecast_cli as fc

SETS = [
    ("nettebad_pool", "visitors", "DE-NI"),
    ("helsinki_zoo", "visitors", "FI"),
    ("bristol_museums", "Bristol Museum", "GB-ENG"),
    ("korea_national_museum", "visitors", "KR"),
    ("tsa_checkpoint", "passengers", "US"),
    ("london_tfl", "tube", "GB-ENG"),
    ("guangzhou_metro_2015_2019", "passengers", "CN"),
    ("chicago_cta_2022", "rail", "US-IL"),
    ("paris_cdg_airport", None, "FR"),
    ("changi_airport", None, "SG"),
    ("los_angeles_airport", "total", "US-CA"),
    ("dominican_arrivals", "total", "DO"),
    ("texas_border_pedestrians", "total", "US-TX"),
    ("spain_arrivals", "total", "ES"),
    ("europe_hotel_nights", "DE", "DE"),
    ("turkey_arrivals", None, "TR"),
    ("thailand_arrivals", "arrivals", "TH"),
    ("australia_domestic_routes", "SYD-MEL", "AU"),
]
CUTS = (3, 6, 9)
PANDEMIC = {2020, 2021, 2022}


def series_of(folder, name, column):
    """Without a column's name, the first."""
    table = pd.read_csv(folder / f"{name}.csv", parse_dates=["date"], index_col="date")
    return table[column or table.columns[0]].dropna()


def config_of(name, holidays):
    """With the networks that never saw the set's source."""
    return {"dataset": {"holidays": holidays}, "model": {"type": "auto", "fold": int(FOLDS[name])}}


def cases(series, config, years):
    is_daily = series.index.day.max() > 1
    # The truth needs a figure for every day, so the few that lack one lie between their neighbours.
    months = (series.asfreq("D").interpolate() if is_daily else series).resample("MS").sum()
    last = series.index[-1] + (pd.Timedelta(days=1) if is_daily else pd.DateOffset(months=1))
    for year in range(last.year - years, last.year):
        now, before = months[str(year)].to_numpy(), months[str(year - 1)].to_numpy()
        for cut in CUTS:
            result = fc.predict(config, series[: f"{year}-{cut:02}"], by="year")
            row, truth = result.tables["periods"].iloc[0], now.sum()
            yield {
                "kind": "daily" if is_daily else "monthly",
                "cut": f"month {cut}",
                "years": "disturbed" if PANDEMIC & {year, year - 1} else "calm",
                "error": abs(row["forecast"] / truth - 1),
                "rule": abs(now[:cut].sum() * before.sum() / before[:cut].sum() / truth - 1),
                "below 80": truth < row["lower_80"],
                "in 80": row["lower_80"] <= truth <= row["upper_80"],
                "in 95": row["lower_95"] <= truth <= row["upper_95"],
            }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--years", type=int, default=2)
    options = parser.parse_args()
    found = []
    for name, column, holidays in SETS:
        series = series_of(options.folder, name, column)
        own = pd.DataFrame(cases(series, config_of(name, holidays), options.years))
        print(
            f"{name:28}error {own['error'].mean():.2%}  rule {own['rule'].mean():.2%}  in 80 {own['in 80'].mean():.0%}",
            flush=True,
        )
        found.append(own.assign(set=name))
    rows = pd.concat(found)
    groups = pd.concat([rows.assign(kind=kind) for kind in (rows["kind"], rows["cut"], rows["years"], "all")])
    by_set = groups.groupby(["kind", "set"])[["error", "rule"]].mean()
    ratios = np.exp(np.log(by_set["error"] / by_set["rule"]).groupby("kind").mean())
    by_kind = groups.groupby("kind", sort=False)
    print(by_kind.mean(numeric_only=True).assign(ratio=ratios, cases=by_kind.size()).round(3).to_string())


if __name__ == "__main__":
    main()
