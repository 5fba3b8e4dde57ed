"""Where a sheet's numbers are, and what their headings mean.

Every number has headings: to its left, above it, and in a title or the name of its sheet or file. `detect` guesses
them, as plain data. `apply` makes a table of that, or of the user's `layout`, and guesses nothing.
"""
