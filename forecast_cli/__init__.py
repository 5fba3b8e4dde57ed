"""Visitor and passenger flow forecasting, with scores that never use the future."""
