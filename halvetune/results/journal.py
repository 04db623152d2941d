"""The journal: a header, then one checksummed line of JSON for each record."""

import json
import os
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from halvetune.errors import HalvetuneError
from halvetune.results.plain_json import to_json
from halvetune.results.records import Fit, Record, as_json, from_json

FORMAT = 2
_LINE = b'{"crc":"%08x","record":%s}\n'
_START = _LINE[: _LINE.index(b"%")]
_RECORD = slice(len(_LINE % (0, b"")) - 2, -2)


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._descriptor: int | None = None
        self._is_synced = True

    def is_ours(self) -> bool:
        """Whether it begins as a journal does, even one cut off in its first bytes."""
        if not self.path.is_file():
            return False
        with self.path.open("rb") as file:
            return _START.startswith(file.read(len(_START)))

    def has_header(self) -> bool:
        """Sound or not."""
        with self.path.open("rb") as file:
            return file.readline().endswith(b"\n")

    def is_in_place(self) -> bool:
        """Whether the file that is being appended to, if any, is still the one at its path."""
        descriptor = self._descriptor
        return descriptor is None or os.path.samestat(os.fstat(descriptor), self.path.stat())

    def header(self) -> dict[str, Any] | None:
        line = next(self._lines(), None)
        if line is None:
            return None
        header = dict(json.loads(line[_RECORD]))
        if "format" not in header:
            raise self._damage(1)
        if header["format"] > FORMAT:
            raise HalvetuneError(f"{self.path} is from a later halvetune; upgrade to open it")
        return header

    def records(self) -> Iterator[Record]:
        return map(_record_in, islice(self._lines(), 1, None))

    def fits(self) -> Iterator[Fit]:
        return (record for record in self.records() if isinstance(record, Fit))

    def verify(self) -> int:
        """How many bytes the whole lines hold."""
        return sum(map(len, self._lines()))

    def without_failures(self) -> bytes:
        """The header and the fits that scored. The entries go too, as failures shaped them."""
        lines = self._lines()
        header = next(lines, b"")
        kept = (
            line
            for line in lines
            if isinstance(record := _record_in(line), Fit) and not record.result.error
        )
        return header + b"".join(kept)

    def open(self, header: dict[str, Any]) -> None:
        """Get ready to append."""
        self.close()
        n_sound_bytes = self.verify()
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)
        self._descriptor = os.open(self.path, flags, 0o666)
        # Left in place, half a line would fuse with the next.
        os.ftruncate(self._descriptor, n_sound_bytes)
        if not n_sound_bytes:
            self._write({"format": FORMAT, **header})
            self.sync()

    def append(self, record: Record) -> None:
        self._write(as_json(record))

    def sync(self) -> None:
        """Make all lines survive a power cut. Apart from `append`, so workers need not wait."""
        if not self._is_synced and self._descriptor is not None:
            os.fsync(self._descriptor)
            self._is_synced = True

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def _write(self, record: dict[str, Any]) -> None:
        assert self._descriptor is not None
        line = _line(to_json(record).encode())
        while line:
            line = line[os.write(self._descriptor, line) :]
        self._is_synced = False

    def _lines(self) -> Iterator[bytes]:
        if not self.path.exists():
            return
        with self.path.open("rb") as file:
            for number, line in enumerate(file, start=1):
                if not line.endswith(b"\n"):  # A kill tears only the last line, before its end.
                    return
                if line != _line(line[_RECORD]):
                    raise self._damage(number)
                yield line

    def _damage(self, number: int) -> HalvetuneError:
        mend = "delete that line to repeat its work, " if number > 1 else ""
        return HalvetuneError(
            f"{self.path}:{number}: the journal is damaged; restore it from a copy, "
            f"{mend}or start again with --fresh"
        )


def _line(record: bytes) -> bytes:
    return _LINE % (zlib.crc32(record), record)


def _record_in(line: bytes) -> Record:
    return from_json(json.loads(line[_RECORD]))
