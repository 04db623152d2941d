"""Helpers for the tests of reading tables."""

import re
import shlex
from io import BytesIO

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest
import yaml

from halvetune.errors import Mistakes


def refusal(read, *arguments, **keywords):
    with pytest.raises(Mistakes) as caught:
        read(*arguments, **keywords)
    return str(caught.value)


def options_in(message):
    """The values of `--set` that a shell would pass on, for each fix that the message offers."""
    fixes = re.findall(r"""`(--set (?:[^`'"]|'[^']*'|"'")*)`""", message)
    return [shlex.split(fix)[1::2] for fix in fixes]


def suggestions(message):
    return [yaml.safe_load(line) for line in re.findall(r"`data\.read: (.*?)`", message)]


def values(column):
    return column.astype(object).where(column.notna(), None).tolist()


def csv_of(**columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def parquet_of(columns, **options):
    content = BytesIO()
    pyarrow.parquet.write_table(pa.table(columns), content, **options)
    return content.getvalue()


def workbook_of(rows, formats=None, merged=()):
    """`formats` maps a column's letter to its number format."""
    book, content = openpyxl.Workbook(), BytesIO()
    for row in rows:
        book.active.append(row)
    for letter, form in (formats or {}).items():
        for cell in book.active[letter][1:]:
            cell.number_format = form
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(content)
    return content.getvalue()
