"""Checks on the data. Every command that reads it runs them all, and none changes a value that it keeps.

`refusals` stop a series that would give a wrong forecast. `remarks` are the notes and warnings on the rest.
"""
