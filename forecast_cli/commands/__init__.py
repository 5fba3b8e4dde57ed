"""The work behind each command. `cli` imports one only when it is called, to start quickly."""
