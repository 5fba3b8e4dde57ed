"""Reading, checking and writing config files."""
