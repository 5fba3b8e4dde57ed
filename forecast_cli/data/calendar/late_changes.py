"""Changes that a government made to a year's schedule after publishing it."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class LateChange:
    """One notice that changed a published schedule."""

    country: str
    announced: pd.Timestamp
    were_workdays: tuple[str, ...]
    were_weekend: tuple[str, ...]
    """These two give the days that it changed, as they stood before it."""


LATE_CHANGES = (
    # 国发明电〔2015〕1号: the 70th anniversary of the victory.
    LateChange("CN", pd.Timestamp("2015-05-13"), ("2015-09-03", "2015-09-04"), ("2015-09-06",)),
    # 国办发明电〔2019〕3号: Labour Day became four days.
    LateChange("CN", pd.Timestamp("2019-03-22"), ("2019-05-02", "2019-05-03"), ("2019-04-28", "2019-05-05")),
    # 国务院办公厅关于延长2020年春节假期的通知, by the day that gov.cn published it.
    LateChange("CN", pd.Timestamp("2020-01-27"), ("2020-01-31", "2020-02-01"), ("2020-02-02",)),
)
