"""The `split:` section of a config."""

import re
from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveInt

from forecast_cli.core.options import Options
from forecast_cli.core.periods import typed_period
from forecast_cli.core.text import _
from forecast_cli.core.validation import MIN_TRAINING_ROWS

MAX_HORIZON = 1000


def _test_span(value: Any) -> int | float | str:
    """Return `split.test` as a share, a count of periods or a date's text. `9:1` and `10%` are shares."""
    text = str(value).strip().replace("：", ":")
    if ratio := re.fullmatch(r"(\d+):(\d+)", text):
        train, test = map(int, ratio.groups())
        if not train >= test > 0:
            raise ValueError(
                _("{text} is read as train:test. For the last tenth write 9:1 or 0.1", text=text)
            )
        return test / (train + test)
    if re.fullmatch(r"\d+(:\d+){2,}", text):
        raise ValueError(_("give only the test share, as in 0.15; models cut their own validation rows"))
    if re.fullmatch(r"0*[1-9]\d{0,4}", text):
        return int(text)
    with suppress(ValueError):
        if 0 < (share := float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)) < 1:
            return share
    with suppress(ValueError):
        typed_period(text)
        return text
    raise ValueError(_("write a fraction (0.1), a count of periods (28) or a date (2024-01-01)"))


class Split(Options):
    test: Annotated[int | float | str, BeforeValidator(_test_span)] = 0.1
    """A fraction, a count of periods, or the first test date."""
    horizon: int = Field(1, ge=1, le=MAX_HORIZON)
    """Periods forecast from each origin."""
    step: PositiveInt | None = None
    """Periods between origins. Default: the horizon."""
    refit: PositiveInt | Literal["never"] = "never"
    """Periods between fits. Every forecast uses the newest data either way."""
    window: int | None = Field(None, ge=MIN_TRAINING_ROWS)
    """Each fit learns from only this many of the newest periods; with `refit`, a fixed rolling window. Default: all."""
