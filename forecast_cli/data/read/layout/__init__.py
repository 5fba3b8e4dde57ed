"""Where a sheet's numbers are, and what their headings mean.

Every number has headings: to its left, above it, and in a title or the name of its sheet or file. Each is a part of
the date or a label. A `Layout` says which, and comes from the config or from `detect`. `apply` makes
a table of it, and `unread` lists the numbers that are left over.

`detect` goes in steps: `roles` asks what one row or column could hold, `dating` chooses those that date the numbers,
`blocks` finds where they come again, and `headers` names the columns. All work on a `View` of the grid, upright or
turned, so that code for rows serves for columns too.
"""
