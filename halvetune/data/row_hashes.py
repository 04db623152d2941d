"""A number for each row that is equal for equal rows, whatever holds them."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import cloudpickle
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from halvetune.data.preprocess.kinds import Kind, kind_of

Hashes = NDArray[np.uint64]
Table = Any  # A frame, or a sparse matrix.

_FIRST_LOOK = 100  # Within so many rows, most columns show that they are no identifier.
_DISTINCT_NUMBERS = 0.99  # The share that makes an identifier; amounts such as incomes have less.


def as_table(values: Any) -> Table:
    """Features or targets in two dimensions."""
    if sparse.issparse(values) or isinstance(values, pd.DataFrame):
        return values
    if isinstance(values, pd.Series):
        return values.to_frame()
    if isinstance(values, list):
        is_records = all(isinstance(row, list | tuple) for row in values)
        if (is_records and len(set(map(len, values))) == 1) or set(map(type, values)) == {dict}:
            return pd.DataFrame(values)
        values = np.fromiter(values, dtype=object)
    array = np.asarray(values)
    array = array.astype(array.dtype.newbyteorder("="), copy=False)  # pandas takes no other.
    array = array.reshape(len(array), -1) if array.ndim > 2 else array
    return pd.DataFrame(array, dtype=object if array.dtype == object else None, copy=False)


def without_identifiers(table: Table) -> Table:
    """Identifiers would hide copies, each of which may have been given its own."""
    if sparse.issparse(table):
        return table
    head = table.head(_FIRST_LOOK)
    is_kept = np.ones(table.shape[1], dtype=bool)
    for place in np.flatnonzero(_may_identify(head)):
        is_kept[place] = not _is_identifier(table.iloc[:, place])
    return table.loc[:, is_kept] if 0 < is_kept.sum() < len(is_kept) else table


def column_hashes(table: Table, *, seed: int = 0, n_sparse_blocks: int = 1) -> Iterator[Hashes]:
    """For each column, or block of sparse columns, what it adds to the hash of each row."""
    salts = np.random.default_rng(seed).integers(2**64, size=table.shape[1], dtype=np.uint64)
    if not sparse.issparse(table):
        for salt, (_, column) in zip(salts, table.items(), strict=True):
            yield mixed(_value_bits(column) + salt)
        return
    cells = table.tocsr()
    bits = _number_bits(cells.data)
    bits ^= bits >> np.uint64(20)  # Round numbers end in zeros, which would shorten the hash.
    cells = sparse.csr_array((bits, cells.indices, cells.indptr), shape=cells.shape)
    blocks = np.arange(len(salts)) * n_sparse_blocks // len(salts)
    for block in np.unique(blocks):
        yield cells @ np.where(blocks == block, salts, np.uint64(0))


def target_hashes(y: Any) -> Any:
    return np.uint64(0) if y is None else sum(column_hashes(as_table(y), seed=1))


def row_hashes(columns: Iterable[Hashes]) -> Hashes | None:
    """None as soon as some of the columns tell all rows apart, which spares reading the rest."""
    hashes: Any = None
    for n_read, column in enumerate(columns, start=1):
        hashes = column if hashes is None else hashes + column
        if n_read > 1 and n_read.bit_count() == 1 and np.diff(np.sort(hashes)).all():
            return None
    return hashes  # type: ignore[no-any-return]


def text_hashes(values: Any) -> Hashes:
    texts = (str(value).strip().encode(errors="surrogatepass") for value in values.tolist())
    return pd.util.hash_array(np.fromiter(texts, dtype=object), categorize=False)


def mixed(bits: Hashes) -> Hashes:
    return pd.util.hash_array(bits)


def _value_bits(column: "pd.Series[Any]") -> Hashes:
    if column.dtype.kind in "biuf":
        return _number_bits(column.to_numpy(dtype=float, na_value=np.nan))
    if isinstance(column.dtype, pd.ArrowDtype):  # Its lists cannot be factorized.
        column = column.astype(object)
    if column.dtype == object and pd.api.types.infer_dtype(column).startswith(("mixed", "unknown")):
        column = column.map(cloudpickle.dumps)  # An object's text may not tell it from others.
    codes, found = pd.factorize(column.to_numpy() if column.dtype == object else column)
    bits = _distinct_value_bits(np.asarray(found))
    return np.append(bits, _number_bits(np.array([np.nan])))[codes]  # A gap has the code -1.


def _distinct_value_bits(values: NDArray[Any]) -> Hashes:
    if pd.api.types.infer_dtype(values) in ("integer", "floating", "decimal", "boolean"):
        with suppress(OverflowError):  # Python's integers have no limit.
            return _number_bits(values)
    # Dates are written as a text file has them.
    return text_hashes(pd.Index(values).astype(str) if values.dtype.kind == "M" else values)


def _number_bits(numbers: NDArray[Any]) -> Hashes:
    """In single precision, which a number keeps on its way through any file format."""
    with np.errstate(over="ignore"):
        singles = numbers.astype(np.float32) + np.float32(0)  # Adding 0 turns -0 into 0.
    singles[np.isnan(singles)] = np.nan
    return singles.view(np.uint32).astype(np.uint64)


def _may_identify(head: pd.DataFrame) -> NDArray[np.bool_]:
    """Text, and whole numbers that hardly repeat."""
    is_number = np.array([dtype.kind in "biuf" for dtype in head.dtypes], dtype=bool)
    numbers = np.sort(head.loc[:, is_number].to_numpy(dtype=float, na_value=np.nan), axis=0)
    are_whole = ((numbers == numbers.round()) | np.isnan(numbers)).all(0)
    may_identify = ~is_number
    may_identify[is_number] = are_whole & ((numbers[1:] == numbers[:-1]).sum(0) <= len(head) / 10)
    return may_identify


def _is_identifier(column: "pd.Series[Any]") -> bool:
    """An identifier may have gaps, and a few numbers that were given twice."""
    values = column.dropna()
    if column.dtype.kind in "iuf":
        is_whole = len(values) > 1 and bool((values == values.round()).all())
        return is_whole and values.nunique() >= _DISTINCT_NUMBERS * len(values)
    return all(kind_of(some) is Kind.IDENTIFIER for some in (values.head(_FIRST_LOOK), values))
