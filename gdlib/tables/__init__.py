"""Read a user's own table. Start with `loading.py`.

1. `sources.py` turns a file into a `Sheet`, through `delimited.py` or `workbooks.py`.
2. `columns.py` parses its cells, and `summaries.py` finds rows such as totals.
3. `selection.py` chooses the rows and columns, runs the checks, and builds the `Table`.

A row is dropped, or two labels are merged, only where two independent signs agree. Where there is
one sign, a `check_*` function raises a `ValueError` that names the line and the argument that
resolves it.
"""
