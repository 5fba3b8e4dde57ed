"""Rolling-origin backtests: the origins, the units of work, and who runs them."""
