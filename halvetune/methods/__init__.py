"""A folder for each method, under its name.

Its `keys` are quick to import, its `rungs` and `policy` are pure, and its `method` joins them to
the settings and the data.
"""
