"""From the files that users bring to a Dataset."""
