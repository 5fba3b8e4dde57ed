"""Changes that a government made to a year's schedule after publishing it."""

from functools import cache

import pandas as pd

from forecast_cli.data.calendar.days import OwnDay
from forecast_cli.data.calendar.official import about

_CHINA: dict[str, dict[str, tuple[str, ...]]] = {
    # 国发明电〔2015〕1号: the 70th anniversary of the victory.
    "2015-05-13": {"workday": ("2015-09-03", "2015-09-04"), "weekend": ("2015-09-06",)},
    # 国办发明电〔2019〕3号: Labour Day became four days.
    "2019-03-22": {"workday": ("2019-05-02", "2019-05-03"), "weekend": ("2019-04-28", "2019-05-05")},
    # 国务院办公厅关于延长2020年春节假期的通知, by the day that gov.cn published it.
    "2020-01-27": {"workday": ("2020-01-31", "2020-02-01"), "weekend": ("2020-02-02",)},
}
"""By the day of each notice: the days that it changed, under what they were before it."""


@cache
def days_changed_late(place: str | None) -> list[OwnDay]:
    """Return the days of a place that a late notice changed, each as it stood until that was `announced`."""
    return [
        OwnDay(pd.Timestamp(day), "", kind, announced=pd.Timestamp(notice))
        for notice, kinds in _CHINA.items()
        for kind, days in kinds.items()
        for day in days
        if place and about(place).country == "CN"
    ]
