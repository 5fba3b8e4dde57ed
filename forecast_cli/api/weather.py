"""A file of weather for `dataset.forecasts`, written once and then extended each morning."""

import datetime
from contextlib import suppress
from pathlib import Path

import pandas as pd

from forecast_cli.api.inputs import period_of
from forecast_cli.api.open_meteo import ARCHIVE_DELAY, COLUMNS, PREVIOUS_RUNS_START, OpenMeteo, unavailable
from forecast_cli.api.result import PathLike
from forecast_cli.core import console, files
from forecast_cli.core.errors import InputError, refusal
from forecast_cli.core.stretches import stretches
from forecast_cli.core.text import Language, _, takes_language
from forecast_cli.data.weather_credit import SOURCE

_KEY = ["as_of", "date"]
_USUAL_YEARS = 5


@takes_language
def weather(
    latitude: float,
    longitude: float,
    output: PathLike,
    *,
    start: str | datetime.date | None = None,
    url: str | None = None,
    progress: bool = False,
    language: Language | None = None,
) -> pd.DataFrame:
    """Write or extend the CSV file `output` from Open-Meteo, and return all of its rows.

    It has the observed weather since `start`, forecasts as they were issued, and today's. No earlier row changes.
    `url` stands in for the service's hosts. A key for commercial use is taken from OPEN_METEO_API_KEY.
    """
    path, source = Path(output), f"{SOURCE} at {latitude:g} {longitude:g}"
    if not (abs(latitude) <= 90 and abs(longitude) <= 180 and path.suffix.lower() == ".csv"):
        raise InputError(_("give the latitude (-90 to 90), the longitude (-180 to 180), and a .csv file."))
    first = period_of("--from", start).start_time if isinstance(start, str) else start
    old = _rows_in(path, source) if path.exists() else None
    new = _fetched(OpenMeteo({"latitude": latitude, "longitude": longitude}, url), old, first).assign(
        source=source
    )
    rows = pd.concat([old, new.dropna(how="all", subset=COLUMNS)])
    rows = rows.drop_duplicates(_KEY).sort_values(_KEY, ignore_index=True)
    files.write_csv(rows, path)
    with console.silenced(not progress):
        console.say(
            _(
                "{path} has the weather from {first:%Y-%m-%d} on. Name it as `forecasts` under `dataset`.\n"
                "Weather data by Open-Meteo.com, under CC BY 4.0. Its free service is for non-commercial use only.",
                path=path,
                first=rows["date"].min(),
            )
        )
        if new.isna().any(axis=None):
            console.warn(
                _(
                    "Open-Meteo has nulls for some days. They are left blank, and models do without them. Run this "
                    "again tomorrow, which asks again for each day that has no observation."
                )
            )
    return rows


def _rows_in(path: Path, source: str) -> pd.DataFrame:
    """Return the rows of an earlier call, or raise an error if the file is another's, or for another place."""
    with suppress(OSError, ValueError, KeyError):
        rows = files.read_csv(path, ["source"], _KEY)
        if set(rows["source"]) == {source}:
            return rows
    raise refusal(
        "foreign_weather",
        "--output {path} is left as it is, since it is not a file that this command wrote for this place. Name "
        "another file.",
        path=path,
    )


def _fetched(service: OpenMeteo, old: pd.DataFrame | None, first: datetime.date | None) -> pd.DataFrame:
    """Return today's forecast, and all that there is on the days since `first` that have no observation yet."""
    parts = [forecast := service.forecast()]
    if len(forecast[:7].dropna()) < 7:
        raise unavailable(_("its forecast for the coming week has nulls"))
    today = forecast["date"].min()
    usual = today - pd.DateOffset(years=_USUAL_YEARS) if old is None else old["date"].min()
    past = pd.date_range(first or usual, today, normalize=True)[:-1]
    is_wanted = old is None or ~past.isin(old.query("as_of > date")["date"])
    for fetch, is_served in [
        (service.previous_runs, past >= PREVIOUS_RUNS_START),
        (service.observed, past <= today - ARCHIVE_DELAY),
    ]:
        parts += [fetch(past[start:stop]) for start, stop in stretches(is_wanted & is_served)]
    return pd.concat(parts)
