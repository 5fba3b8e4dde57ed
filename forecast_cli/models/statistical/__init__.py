"""The classical models."""
