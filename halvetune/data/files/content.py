"""From a path to bytes, and from bytes to text."""

import unicodedata

import charset_normalizer
from pandas.io.common import get_handle  # type: ignore[import-not-found, unused-ignore]

from halvetune.data.files.reading import Reading, setting
from halvetune.errors import did_you_mean

# Other code pages cannot be told apart on the few accents of a table; the user names them.
_UNICODE = ["ascii", "utf_8", "utf_16", "utf_32"]
_ENCODINGS = [*_UNICODE, "cp1252"]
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


def decode(content: bytes, reading: Reading) -> str:
    """The text, with `\\n` for every line end."""
    encoding = reading.options.get("encoding")
    text = _decode_as(content, encoding, reading) if encoding else _detect(content, reading)
    if text.count("\0", 0, _START) * 3 > len(text[:_START]):
        raise _not_text(reading, "utf-16-be" if text.startswith("\0") else "utf-16-le")
    if "\r" in text:
        # "\r\r\n" is what Python's csv module writes on Windows when it is opened carelessly.
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return plain(text)


def plain(text: str) -> str:
    """Drop the differences that nobody can see, which would split one category in two."""
    for invisible, replacement in (("\ufeff", ""), ("\0", ""), ("\xa0", " ")):
        if invisible in text:
            text = text.replace(invisible, replacement)
    return unicodedata.normalize("NFC", text)


def _detect(content: bytes, reading: Reading) -> str:
    match = charset_normalizer.from_bytes(
        content, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None:
        raise _not_text(reading, "cp1252")
    if match.encoding not in _UNICODE:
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
