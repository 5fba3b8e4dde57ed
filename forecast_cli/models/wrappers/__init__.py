"""Forecasters around a model: keyword selection, decomposition and tuning."""
