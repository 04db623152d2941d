"""The errors that a user can act on. Any other exception is a bug and keeps its traceback."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

KeyPath = tuple[str | int, ...]

_LONGEST_QUOTE = 60
_MOST_LISTED = 6


class HalvetuneError(Exception):
    """Bad spec, data or usage. The message says where, what, and how to fix it."""

    exit_code = 2


class RunError(HalvetuneError):
    """A run ended badly, but its results so far are written."""

    def __init__(self, message: str, summary: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.summary = summary


class NoWinnerError(RunError):
    exit_code = 3


class GateError(RunError):
    exit_code = 4


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM. No `except Exception` may swallow it."""

    def __init__(
        self, signal_number: int, summary: dict[str, Any] | None = None, *, was_fresh: bool = False
    ) -> None:
        command = "the same command" + " without --fresh" * was_fresh
        super().__init__(f"interrupted; no finished fit is lost, and {command} goes on")
        self.exit_code = 128 + signal_number
        self.summary = summary


@dataclass(frozen=True)
class Mistake:
    """What is wrong at one key of the spec, such as `("data", "target")`, and the fix."""

    key: KeyPath
    message: str


class Mistakes(HalvetuneError):
    """Mistakes known by key alone; whoever holds the spec's source adds files and lines."""

    def __init__(self, *mistakes: Mistake) -> None:
        super().__init__(*mistakes)
        self.mistakes = mistakes

    def __str__(self) -> str:
        return "\n".join(f"{dotted(each.key)}: {each.message}" for each in self.mistakes)


def mistake(key: KeyPath | str, message: str) -> Mistakes:
    """One mistake to raise, at a key path or a dotted key."""
    return Mistakes(Mistake(tuple(key.split(".")) if isinstance(key, str) else key, message))


class MistakeCollector:
    """Runs independent checks to their end, so that users see every mistake at once."""

    def __init__(self) -> None:
        self._found: list[Mistake] = []

    @contextmanager
    def check(self) -> Iterator[None]:
        try:
            yield
        except Mistakes as error:
            self._found += error.mistakes

    def add(self, key: KeyPath | str, message: str) -> None:
        self._found += mistake(key, message).mistakes

    def raise_if_any(self) -> None:
        if self._found:
            raise Mistakes(*dict.fromkeys(self._found))


def dotted(key: KeyPath) -> str:
    return ".".join(map(str, key))


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """`; did you mean 'x'?` for the nearest choice, or nothing if none is near."""
    nearest = get_close_matches(word, list(choices), n=1)
    return f"; did you mean {nearest[0]!r}?" if nearest else ""


def quoted(text: str) -> str:
    return repr(text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}...")


def listed(values: Iterable[object]) -> str:
    shown = [quoted(str(value)) if isinstance(value, str) else str(value) for value in values]
    more = len(shown) - _MOST_LISTED
    return ", ".join(shown[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def as_yaml(value: object) -> str:
    """JSON values are valid YAML."""
    return json.dumps(value, ensure_ascii=False, default=str)
