"""From a path to bytes, and from bytes to text."""

from io import BytesIO

from pandas.io.common import (  # type: ignore[import-not-found, unused-ignore]
    get_handle,
    infer_compression,
)

from halvetune.errors import Message, did_you_mean
from halvetune.tables.reading import Reading, setting


def read_bytes(reading: Reading) -> bytes:
    """Called once for a file, since a pipe gives its bytes only once."""
    path = reading.path
    try:
        return path.read_bytes()
    except FileNotFoundError:
        neighbours = (each.name for each in path.parent.glob("*"))
        raise reading.unreadable(f"no such file{did_you_mean(path.name, neighbours)}") from None
    except IsADirectoryError:
        raise reading.unreadable("it is a folder; name a file in it") from None
    except (OSError, ValueError) as error:
        raise reading.unreadable(f"it cannot be opened: {error}") from error


def unpacked(content: bytes, reading: Reading) -> bytes:
    compression = infer_compression(reading.path, "infer")
    try:
        with get_handle(BytesIO(content), "rb", compression=compression, is_text=False) as opened:
            return bytes(opened.handle.read())
    except Exception as error:  # Each decompressor has errors of its own.
        raise reading.unreadable(f"it cannot be unpacked: {error}") from error


def decoded(content: bytes, reading: Reading) -> str:
    from bs4.dammit import UnicodeDammit

    # A byte order mark decides, or else the first of these that fits.
    named = reading.options.get("encoding")
    encodings = [named] if named else ["utf-8", reading.hint("encoding") or "windows-1252"]
    result = UnicodeDammit(content, user_encodings=encodings)
    fix = Message("name the encoding, as in ", setting(encoding="cp1250"))
    if result.contains_replacement_characters:
        raise reading.doubt("it is no table in a known format or encoding; if it is text, ", fix)
    if not str(result.original_encoding).startswith(("utf", str(named).lower())):
        reading.note(Message(f"read as {result.original_encoding}; if letters look wrong, ", fix))
    return result.unicode_markup or ""
