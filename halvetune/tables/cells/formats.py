"""Tell a file's format by its first bytes, and name those that are not read."""

import codecs
import re

from halvetune.tables.cells.arrow_files import arrow_grid
from halvetune.tables.cells.decoding import decoded
from halvetune.tables.cells.delimited import delimited_grid
from halvetune.tables.cells.workbook import workbook_grid
from halvetune.tables.grid import Grid
from halvetune.tables.reading import Reading, setting

_START = 20_000  # Past the remarks with which an ARFF file opens.
_BINARY_FORMATS = {
    rb"\xd0\xcf\x11\xe0": "an old (.xls) or encrypted Excel file",
    rb"PK.{28}mimetypeapplication/vnd\.oasis": "an OpenDocument (.ods) file",
    rb"SQLite format 3": "an SQLite database",
    rb"\x89HDF": "an HDF5 file",
    rb"\x93NUMPY": "a NumPy file",
    rb"\x80[\x02-\x05]": "a pickle",
    rb"%PDF": "a PDF file",
}
_TEXT_FORMATS = {
    r"(?:%.*\n\s*)*@relation\s": "an ARFF file",
    r"(?:#.*\n)*(?:[-+.,\d]+(?: +qid:\d+)?(?: +\d+:[-+.\de]+)+ *\r?(?:\n|\Z)){2}": "a libsvm file",
    r'\[?\s*\{\s*"': "JSON or JSON lines",
    r"<!doctype|<html|<\?xml": "HTML or XML",
    r"version https://git-lfs": "a Git LFS pointer",
}
# Control characters, or the zero bytes of UTF-16 between letters.
_NOT_TEXT = re.compile(r"[\x02-\x08\x0e-\x19].*[\x02-\x08\x0e-\x19]|\A\0?(?:[^\0]\0){3}", re.DOTALL)


def grid_in(content: bytes, reading: Reading) -> Grid:
    if not content.removeprefix(codecs.BOM_UTF8):
        raise reading.unreadable("it has no rows of data")
    for start, name in _BINARY_FORMATS.items():
        if re.match(start, content, re.DOTALL):
            raise _not_read(name, reading)
    if content.startswith((b"PAR1", b"ARROW1")) or reading.path.suffix.lower() == ".parquet":
        return arrow_grid(content, reading)
    if content.startswith(b"PK\x03\x04"):
        return workbook_grid(content, reading)
    text = decoded(content, reading)
    _require_delimited(text[:_START].lstrip(), reading)
    return delimited_grid(text, reading)


def _require_delimited(text: str, reading: Reading) -> None:
    for start, name in _TEXT_FORMATS.items():
        if re.match(start, text, re.IGNORECASE):
            raise _not_read(name, reading)
    if not reading.options.get("sep") and _NOT_TEXT.search(text[:1000]):
        raise reading.doubt(
            "it is not Parquet, Feather, .xlsx or plain text; if it is text, save it as UTF-8 "
            "or name its encoding, as in ",
            setting(encoding="utf-16-le"),
        )


def _not_read(name: str, reading: Reading) -> Exception:
    return reading.unreadable(
        f"it is {name}, which halvetune does not read; save the table as CSV, Parquet or .xlsx"
    )
