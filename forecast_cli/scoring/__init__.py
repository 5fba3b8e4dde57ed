"""Errors, intervals and significance."""
