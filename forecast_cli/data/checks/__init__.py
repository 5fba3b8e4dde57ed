"""Checks on the data, which every command that reads it runs.

A check may refuse, warn, or leave out the last rows. It changes no value, so it is free to use hindsight.
"""
