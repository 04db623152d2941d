"""From a path to bytes, and from bytes to UTF-8."""

import codecs
import sys
import unicodedata

import numpy as np
import pyarrow as pa
from pandas.io.common import get_handle  # type: ignore[import-not-found, unused-ignore]

from halvetune.data.files.reading import Reading, setting
from halvetune.errors import did_you_mean

# Other code pages cannot be told apart on the few accents of a table; the user names them.
_ENCODINGS = ["utf_16", "utf_32", "cp1252"]
_START = 2000


def read_bytes(reading: Reading) -> bytes:
    """The file's content, unpacked if its name says that it is compressed."""
    path = reading.path
    try:
        with get_handle(path, "rb", compression="infer", is_text=False) as opened:
            return bytes(opened.handle.read())
    except FileNotFoundError:
        neighbours = (each.name for each in path.parent.glob("*"))
        raise reading.unreadable(f"no such file{did_you_mean(path.name, neighbours)}") from None
    except IsADirectoryError:
        raise reading.unreadable("it is a folder; name a file in it") from None
    except Exception as error:  # Each decompressor has errors of its own.
        raise reading.unreadable(f"it cannot be opened or unpacked: {error}") from error


def as_utf8(content: bytes, reading: Reading) -> bytes:
    """Text stays in bytes, since each copy of a large file costs a tenth of reading it."""
    if encoding := reading.options.get("encoding"):
        content = _decode_as(content, encoding, reading).encode()
    elif not _is_utf8(content):
        content = _detect(content, reading).encode()
    if content.count(b"\0", 0, _START) * 3 > len(content[:_START]):
        raise _not_text(reading, "utf-16-be" if content.startswith(b"\0") else "utf-16-le")
    if b"\0" in content:  # Padding, from exports of fixed width.
        content = content.replace(b"\0", b"")
    return content.removeprefix(codecs.BOM_UTF8)


def as_one_value(content: bytes, kind: pa.DataType, length: int = sys.maxsize) -> pa.Array:
    """The content, up to `length`, as an Arrow array, without a copy."""
    offsets = pa.py_buffer(np.array([0, min(length, len(content))], dtype=np.int64))
    return pa.Array.from_buffers(kind, 1, [None, offsets, pa.py_buffer(content)])


def plain(text: str) -> str:
    """Drop the differences that nobody can see, which would split one category in two."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.replace("\ufeff", "").replace("\xa0", " "))
    return text.strip()


def _is_utf8(content: bytes) -> bool:
    try:
        as_one_value(content, pa.large_string()).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _detect(content: bytes, reading: Reading) -> str:
    import charset_normalizer

    match = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS).best()
    if match is None:
        raise _not_text(reading, "cp1252")
    if match.encoding == "cp1252":
        reading.note(
            "read as Windows-1252; if letters look wrong, name the encoding, "
            f"as in {setting(encoding='cp1250')}"
        )
    return str(match)


def _decode_as(content: bytes, encoding: str, reading: Reading) -> str:
    try:
        return content.decode(encoding)
    except LookupError:
        raise reading.doubt(
            f"{encoding!r} is not an encoding; use one such as {setting(encoding='cp1252')}"
        ) from None
    except UnicodeError as error:
        raise reading.doubt(
            f"it is not {encoding} text ({error}); correct `data.read.encoding`, or remove it"
        ) from None


def _not_text(reading: Reading, likely: str) -> Exception:
    return reading.doubt(
        "it is not Parquet, .xlsx or text in a known encoding; if it is text, save it as UTF-8 "
        f"or name its encoding, as in {setting(encoding=likely)}"
    )
