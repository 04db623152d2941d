"""The journal: a header, then one checksummed line of JSON for each finished fit."""

import json
import math
import os
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from halvetune.engine.jobs import Job, Result
from halvetune.errors import HalvetuneError
from halvetune.results.plain_json import to_json

FORMAT = 1
_LINE = b'{"crc":"%08x","record":%s}\n'
_START = _LINE[: _LINE.index(b"%")]
_RECORD = slice(len(_LINE % (0, b"")) - 2, -2)


@dataclass(frozen=True, slots=True)
class Fit:
    result: Result
    params: dict[str, Any]
    at: float  # Seconds of running, over all the commands that worked on this run.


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

    def fits(self) -> Iterator[Fit]:
        return (_fit_of(json.loads(line[_RECORD])) for line in islice(self._lines(), 1, None))

    def verify(self) -> int:
        """How many bytes the whole lines hold."""
        return sum(map(len, self._lines()))

    def without_failures(self) -> bytes:
        return b"".join(line for line in self._lines() if "error" not in json.loads(line[_RECORD]))

    def open(self, header: dict[str, Any]) -> None:
        """Get ready to append."""
        n_sound_bytes = self.verify()
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)
        self._descriptor = os.open(self.path, flags, 0o666)
        # Left in place, half a line would fuse with the next.
        os.ftruncate(self._descriptor, n_sound_bytes)
        if not n_sound_bytes:
            self._write({"format": FORMAT, **header})
            self.sync()

    def append(self, fit: Fit) -> None:
        result = fit.result
        values = {name: getattr(result, name) for name in Result.__slots__ if name != "job"}
        said = {name: value for name, value in values.items() if value}
        self._write({**result.job._asdict(), "params": fit.params, **said, "at": round(fit.at, 3)})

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
        mend = "delete that line to repeat its fit, " if number > 1 else ""
        return HalvetuneError(
            f"{self.path}:{number}: the journal is damaged; restore it from a copy, "
            f"{mend}or start again with --fresh"
        )


def _line(record: bytes) -> bytes:
    return _LINE % (zlib.crc32(record), record)


def _fit_of(record: dict[str, Any]) -> Fit:
    job = Job(*(record.pop(name) for name in Job._fields))
    params, at = record.pop("params"), record.pop("at")
    for name in ("scores", "train_scores"):
        record[name] = tuple(map(_score, record.get(name, ())))
    record["warnings"] = tuple(record.get("warnings", ()))
    return Fit(Result(job, **record), params, at)


def _score(stored: float | str | None) -> float:
    if isinstance(stored, str):
        return float(stored.replace(".", ""))
    return math.nan if stored is None else stored
