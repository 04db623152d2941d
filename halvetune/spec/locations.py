"""Where each key of a spec was written."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from halvetune.errors import HalvetuneError, KeyPath, Message, Mistake, Mistakes, dotted
from halvetune.keys.scalars import read_scalar

_MAX_SHOWN = 50  # A long list can hold a mistake in each item; about a screenful is enough.


class Locations:
    """Maps keys to `file:line` or `--set`."""

    def __init__(self, root: str) -> None:
        self._locations: dict[KeyPath, str] = {(): root}

    def record(self, key: KeyPath, place: str) -> None:
        self._locations[key] = place

    def replace(self, key: KeyPath, place: str) -> None:
        """Record a key whose whole value was replaced."""
        self._locations = {k: v for k, v in self._locations.items() if k[: len(key)] != key}
        self.record(key, place)

    def _find(self, key: KeyPath) -> str:
        """The place of the key, or of its nearest parent that was written down."""
        known: KeyPath = ()
        for part in key:
            # A dotted key gives its numbers as text.
            spellings: list[Any] = [(*known, part), (*known, read_scalar(str(part)))]
            written = next((each for each in spellings if each in self._locations), None)
            if written is None:
                break
            known = written
        return self._locations[known]

    @contextmanager
    def locating(self) -> Iterator[None]:
        try:
            yield
        except Mistakes as error:
            raise HalvetuneError(self._report(error.mistakes), error.mistakes) from error

    def _report(self, mistakes: Iterable[Mistake]) -> Message:
        lines = [
            Message.joining(
                ": ", filter(None, [self._find(each.key), dotted(each.key), each.explanation])
            )
            for each in mistakes
        ]
        if len(lines) > _MAX_SHOWN:
            lines[_MAX_SHOWN:] = [Message(f"and {len(lines) - _MAX_SHOWN:,} more")]
        return Message.joining("\n", lines)
