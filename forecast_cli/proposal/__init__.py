"""The config that `forecast init` proposes for a user's files."""
