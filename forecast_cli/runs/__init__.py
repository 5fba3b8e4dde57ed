"""A run's results: its tables, its provenance and its folder."""
