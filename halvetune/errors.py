"""The errors that a user can act on. Any other exception is a bug and keeps its traceback."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

KeyPath = tuple[str | int, ...]

# Enough to recognise a value or a list, while the message stays a few lines long.
_LONGEST_QUOTE = 60
_MOST_LISTED = 6
_UNSAFE_IN_YAML = re.compile(r"[\x7f-\x9f\u2028\u2029\ufffe\uffff]")


@dataclass(frozen=True)
class Fix:
    """A setting that mends a mistake. A mapping sets the keys that it names, and no others.

    >>> print(Fix("data.read", {"sep": ";"}))
    `data.read: {sep: ";"}`
    """

    key: str  # Dotted.
    value: Any = field(hash=False)

    def __str__(self) -> str:
        """As a line of a spec."""
        if not isinstance(self.value, dict):
            return f"`{self.key}: {as_yaml(self.value)}`"
        pairs = (f"{name}: {as_yaml(each)}" for name, each in self.value.items())
        return f"`{self.key}: {{{', '.join(pairs)}}}`"


@dataclass(frozen=True, init=False)
class Message:
    """Words with fixes among them, so that each command can spell the fixes in its own way.

    To add to a message, make it a part of another. An f-string would turn its fixes into words.
    """

    parts: tuple[str | Fix, ...]

    def __init__(self, *parts: "str | Fix | Message") -> None:
        nested = (part.parts if isinstance(part, Message) else [part] for part in parts)
        object.__setattr__(self, "parts", tuple(part for some in nested for part in some))

    @classmethod
    def joining(cls, separator: str, messages: Iterable["str | Message"]) -> "Message":
        return cls(*[part for each in messages for part in (separator, each)][1:])

    @property
    def fixes(self) -> list[Fix]:
        return [part for part in self.parts if isinstance(part, Fix)]

    def spelt(self, spell: Callable[[Fix], str]) -> str:
        return "".join(part if isinstance(part, str) else spell(part) for part in self.parts)

    def __str__(self) -> str:
        return self.spelt(str)


@dataclass(frozen=True)
class Mistake:
    """What is wrong at one key of the spec, such as `("data", "target")`, and the fix."""

    key: KeyPath
    explanation: str | Message

    @property
    def message(self) -> str:
        """The explanation as plain text, with its fixes as lines of a spec."""
        return str(self.explanation)


class HalvetuneError(Exception):
    """Bad spec, data or usage. The message says where, what, and how to fix it."""

    exit_code = 2

    def __init__(self, message: str | Message, mistakes: Iterable[Mistake] = ()) -> None:
        super().__init__(str(message))
        self.explanation = Message(message)
        self.mistakes = tuple(mistakes)  # Those that the message reports, if it is about keys.


class ArgumentError(HalvetuneError, ValueError, TypeError):
    """A bad argument of `SearchCV`. scikit-learn's own are of both these kinds."""


class RunError(HalvetuneError):
    """A run ended badly, but its results so far are written."""

    def __init__(self, message: str, summary: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.summary = summary


class NoWinnerError(RunError, ValueError, TypeError):
    """Bad rows make every fit fail, and scikit-learn's callers expect one of these for them."""

    exit_code = 3


class GateError(RunError):
    exit_code = 4


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM. No `except Exception` may swallow it."""

    def __init__(
        self, signal_number: int, summary: dict[str, Any] | None = None, *, was_fresh: bool = False
    ) -> None:
        command = "the same command without --fresh" if was_fresh else "the same command"
        super().__init__(f"interrupted; no finished fit is lost, and {command} goes on")
        self.exit_code = 128 + signal_number
        self.summary = summary


class Mistakes(HalvetuneError):
    """Mistakes known by key alone; whoever holds the spec's source adds files and lines."""

    def __init__(self, *mistakes: Mistake) -> None:
        lines = (Message(f"{dotted(each.key)}: ", each.explanation) for each in mistakes)
        super().__init__(Message.joining("\n", lines), mistakes)
        self.args = mistakes  # Unpickling calls the class with these.

    def __str__(self) -> str:
        return str(self.explanation)

    def without_keys(self, separator: str) -> Message:
        return Message.joining(separator, (each.explanation for each in self.mistakes))


def mistake(key: KeyPath | str, message: str | Message) -> Mistakes:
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

    def add(self, key: KeyPath | str, message: str | Message) -> None:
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
    """JSON values are valid YAML, once the characters that YAML forbids or folds are escaped."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    return _UNSAFE_IN_YAML.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
