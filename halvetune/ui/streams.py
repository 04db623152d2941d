"""A command's stdout and stderr, made safe from users' prints and from readers that leave."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO, cast

from halvetune.errors import HalvetuneError


class _Unbreakable:
    """Hours of search must not end because `head` has read enough."""

    def __init__(self, stream: TextIO, *, holds_result: bool) -> None:
        self._stream = stream
        self._holds_result = holds_result

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._attempt(lambda: self._stream.write(text))
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, action: Callable[[], object]) -> None:
        try:
            action()
        except OSError as error:
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())
            if self._holds_result and not isinstance(error, BrokenPipeError):
                raise HalvetuneError(f"cannot write to stdout: {error.strerror}") from error


@contextmanager
def result_stream() -> Iterator[TextIO]:
    """The one way to stdout. All else that is printed goes to stderr."""
    stdout = _reserve_stdout() if sys.stdout is sys.__stdout__ else sys.stdout
    stderr = cast(TextIO, _Unbreakable(sys.stderr or _writer(2), holds_result=False))
    with redirect_stdout(stderr), redirect_stderr(stderr):
        yield cast(TextIO, _Unbreakable(stdout, holds_result=True))


def _reserve_stdout() -> TextIO:
    """By descriptor, since compiled code and other programs print too."""
    # Left closed, a standard descriptor would go to the next file opened, such as the journal.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.dup2(1, descriptor, inheritable=False)
    os.dup2(2, 1)
    return _writer(descriptor)


def _writer(descriptor: int) -> TextIO:
    encoding = getattr(sys.stdout, "encoding", None)
    return open(descriptor, "w", encoding=encoding, errors="backslashreplace", closefd=False)
