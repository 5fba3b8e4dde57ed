"""From files, as they were exported, to dated tables."""
