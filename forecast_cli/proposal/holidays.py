"""The `holidays:` that fit a user's series."""

import re
from typing import Any

from forecast_cli.core.text import _, listed
from forecast_cli.data.checks.holidays import places_that_show
from forecast_cli.data.checks.remarks import joint_flow
from forecast_cli.data.dataset import Dataset


def choose_holidays(
    keys: dict[str, Any], datasets: list[Dataset], test: int, headings: list[str], is_baidu: bool
) -> str:
    """Sets the key where the data or the files tell the country, and says why."""
    if "holidays" in keys:
        return _("Holidays: {places}.", places=listed(keys["holidays"]) or _("none"))
    names = [
        *headings,
        str(datasets[0].target.name),
        *datasets[0].search,
        *(d.series or "" for d in datasets),
    ]
    is_chinese = _is_chinese("".join(names))
    hinted = "CN" if is_chinese or is_baidu else None
    # A calendar that was picked for fitting the test span would flatter the scores.
    flow = joint_flow([dataset.target.iloc[:-test] for dataset in datasets])
    matches = list(places_that_show(flow, datasets[0].frequency, favoured=hinted))
    if matches and matches[0].is_distinct:
        keys["holidays"] = [match.place for match in matches]
        chosen = _(
            "Holidays: {places}, since the data stands out on those days. Neighbours share many holidays, so "
            "correct it if it is not your own country or region.",
            places=listed(keys["holidays"]),
        )
        rivals = [rival for rival in matches[0].rivals if rival not in keys["holidays"]]
        close = _("It was a close call with {places}.", places=listed(rivals, 4))
        return f"{chosen} {close}" if rivals else chosen
    if matches and hinted is None:
        return _(
            "Holidays: none, since it is a close call between {places}. Name your own country or region under "
            "`holidays` in the config.",
            places=listed([matches[0].place, *matches[0].rivals], 5),
        )
    if hinted is None:
        return _(
            "Holidays: none. Name your country under `holidays` in the config: it often helps more than keywords."
        )
    keys["holidays"] = [hinted]
    if is_chinese:
        return _(
            "Holidays: CN, since the names in the files are Chinese. Change it if your visitors keep "
            "another calendar."
        )
    return _(
        "Holidays: CN, since the searches look like Baidu Index exports. Change it if your visitors "
        "keep another calendar."
    )


def _is_chinese(names: str) -> bool:
    han = "".join(re.findall("[一-鿿]", names))
    # Japanese has kana, and traditional characters are not in GB2312.
    simplified = han.encode("gb2312", "ignore").decode("gb2312")
    return bool(han) and len(simplified) > 0.9 * len(han) and not re.search("[぀-ヿ]", names)
