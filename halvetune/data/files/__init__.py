"""Read a table as people save it: the same frame as the clean file, or the cause and its fix."""

from halvetune.data.files.table import Table, read_table

__all__ = ["Table", "read_table"]
