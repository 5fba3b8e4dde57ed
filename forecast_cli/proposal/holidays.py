"""The `holidays:` that fit a user's series."""

from forecast_cli.core.text import _, listed
from forecast_cli.data.checks.holidays import places_that_show
from forecast_cli.data.dataset import Dataset


def chosen_holidays(datasets: list[Dataset], test: int, is_from_china: bool, reasons: list[str]) -> list[str]:
    """Return the places whose holidays plainly show in the data, else CN for files from China. Adds to `reasons`."""
    # A calendar that was picked for fitting the test span would flatter the scores.
    targets = [dataset.target.iloc[:-test] for dataset in datasets]
    shown = places_that_show(targets, datasets[0].frequency, favoured="CN" if is_from_china else None)
    if places := list(filter(None, shown)):
        reason = _(
            "Holidays: {places}, since the data stands out on those days. Neighbours share many holidays, so "
            "correct it if it is not your own country or region.",
            places=listed(places),
        )
    elif is_from_china:
        places = ["CN"]
        reason = _(
            "Holidays: CN, since the files are in simplified Chinese or from Baidu. Change it if your visitors keep "
            "another calendar."
        )
    else:
        reason = _(
            "Holidays: none. Name your country under `holidays` in the config: it often helps more than keywords."
        )
    reasons.append(reason)
    return places
