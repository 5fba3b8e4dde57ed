"""Extreme learning machines."""
