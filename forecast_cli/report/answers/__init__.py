"""The sentences that a prediction and a review open with, and what tempers a backtest's."""
