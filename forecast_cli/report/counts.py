"""Every amount of the target that a person reads is written here."""

import pandas as pd


def count(value: float, decimals: int = 0, signed: bool = False) -> str:
    """A missing one is empty."""
    return "" if pd.isna(value) else format(value, f"{'+' if signed and value else ''}z,.{decimals}f")
