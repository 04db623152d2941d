"""From a path to bytes, and from bytes to UTF-8."""

import codecs
import re

from pandas.io.common import get_handle  # type: ignore[import-not-found, unused-ignore]

from halvetune.data.files.reading import Reading, setting
from halvetune.errors import did_you_mean

# Other code pages cannot be told apart on the few accents of a table; the user names them.
_ENCODINGS = ["utf-8", "windows-1252"]
_CONTROL_CHARACTER = re.compile(r"[\x01-\x08\x0e-\x19]")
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
    if encoding := reading.options.get("encoding"):
        content = _decode_as(content, encoding, reading).encode()
    elif not content.isascii():
        content = _recoded(content, reading)
    if content.count(b"\0", 0, _START) * 3 > len(content[:_START]):
        raise _not_text(reading, "utf-16-be" if content.startswith(b"\0") else "utf-16-le")
    if b"\0" in content:  # Padding, from exports of fixed width.
        content = content.replace(b"\0", b"")
    return content.removeprefix(codecs.BOM_UTF8)


def _recoded(content: bytes, reading: Reading) -> bytes:
    from bs4.dammit import UnicodeDammit

    # It goes by a byte order mark, else by the first encoding that fits, and never by odds.
    decoded = UnicodeDammit(content, user_encodings=_ENCODINGS)
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or ""
    if encoding == "windows-1252" and not _CONTROL_CHARACTER.search(text, 0, _START):
        reading.note(
            "read as Windows-1252; if letters look wrong, name the encoding, "
            f"as in {setting(encoding='cp1250')}"
        )
    elif not encoding.startswith("utf") or decoded.contains_replacement_characters:
        raise _not_text(reading, "cp1250")
    return text.encode()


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
