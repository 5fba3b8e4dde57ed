"""What every layer shares: snapshots, the forecaster's two roles, periods and errors."""
