"""Parquet and Feather files, whose columns bring their own types."""

import numpy as np
import pyarrow as pa

from halvetune.errors import listed
from halvetune.tables.grid import Cells, Grid, StoredAs
from halvetune.tables.reading import Reading


def arrow_grid(content: bytes, reading: Reading) -> Grid:
    reading.line_word = "row"
    table = _with_index_in_front(_load(content, reading), reading)
    columns = list(map(_with_plain_text, table.columns))
    texts = [i for i, cells in enumerate(columns) if cells.type == pa.string()]
    text: StoredAs = "text"
    return Grid(table.column_names, columns, np.arange(len(table)) + 1, dict.fromkeys(texts, text))


def _with_plain_text(cells: Cells) -> Cells:
    """Arrow has several types for text, and some programs store text as bytes."""
    if pa.types.is_dictionary(cells.type) and not _is_text(cells.type.value_type):
        # Parquet keeps only categories of text, and Feather must not differ.
        decoded = [chunk.dictionary_decode() for chunk in cells.chunks]
        cells = pa.chunked_array(decoded, cells.type.value_type)
    if _is_text(cells.type) or _is_bytes(cells.type):
        try:
            return cells.cast(pa.string())
        except pa.ArrowException:  # Such as a UUID's 16 bytes.
            return pa.chunked_array(
                [[v.hex() if v else None for v in cells.to_pylist()]], pa.string()
            )
    return cells


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _is_bytes(kind: pa.DataType) -> bool:
    of_any_length = (pa.binary(), pa.large_binary(), pa.binary_view())
    return kind in of_any_length or pa.types.is_fixed_size_binary(kind)


def _load(content: bytes, reading: Reading) -> pa.Table:
    import pyarrow.parquet

    source, is_feather = pa.BufferReader(content), content.startswith(b"ARROW1")
    try:
        if is_feather:
            return pa.ipc.open_file(source).read_all()
        # In nanoseconds, the default, the year 9999 wraps round to 1816.
        return pyarrow.parquet.ParquetFile(source, coerce_int96_timestamp_unit="us").read()
    except Exception as error:  # The types that pandas adds to Arrow fail in their own ways.
        problem = f"it is not a readable {'Feather' if is_feather else 'Parquet'} file ({error})"
        raise reading.unreadable(f"{problem}; export or copy it again") from error


def _with_index_in_front(table: pa.Table, reading: Reading) -> pa.Table:
    """The index that pandas saved is a column if it has a name."""
    named: list[str] = []
    for level in reversed((table.schema.pandas_metadata or {}).get("index_columns", [])):
        if isinstance(level, dict):  # A range is saved as its ends alone.
            name = level["name"]
            cells = pa.array(np.arange(level["start"], level["stop"], level["step"]))
        elif level in table.column_names:
            name, cells, table = level, table[level], table.drop_columns(level)
        else:
            continue
        if str(name).startswith("__index_level_"):
            reading.note("left out the saved index")
        elif name is not None and name not in table.column_names and len(cells) == len(table):
            table = table.add_column(0, str(name), cells)
            named.insert(0, str(name))
    if named:
        reading.note(f"the saved index {listed(named)} is read as a column")
    return table
