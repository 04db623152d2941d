"""Read a table as people save it: the same frame in any format, or the cause and its fix."""

from halvetune.tables.precedent import Precedent
from halvetune.tables.table import Table, read_table

__all__ = ["Precedent", "Table", "read_table"]
