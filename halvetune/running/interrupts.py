"""Turns Ctrl-C and SIGTERM into a request to stop, so that nothing is left half written."""

import signal
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from halvetune.errors import Interrupted
from halvetune.signal_log import RECEIVED, STOP_SIGNALS

_T = TypeVar("_T")


@contextmanager
def raising_signals() -> Iterator[None]:
    """For a command. Afterwards, a signal ends the process at once and in silence."""

    def interrupt(number: int, frame: object) -> None:
        RECEIVED.append(number)  # Python and libraries swallow some exceptions.
        raise Interrupted(number)

    _answer_with(interrupt)
    try:
        if RECEIVED:
            raise Interrupted(RECEIVED[0])
        yield
    except Exception as error:
        if RECEIVED:  # A library that is interrupted as it loads raises an error of its own.
            raise Interrupted(RECEIVED[0]) from error
        raise
    finally:
        _answer_with(signal.SIG_DFL)
        RECEIVED.clear()


class Signals(list[int]):
    """Those that have come while they were deferred."""

    _is_urgent = False

    @contextmanager
    def deferred(self, numbers: Collection[int]) -> Iterator[None]:
        self.extend(RECEIVED)
        earlier = _answer_with(self._note, numbers)
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def unless_interrupted(self, work: Callable[[], _T]) -> _T | None:
        """For a fit in this process, which may take hours."""
        try:
            self._is_urgent = True
            result = None if self else work()
        except KeyboardInterrupt:
            self._is_urgent, result = False, None
            self.append(signal.SIGINT)
        finally:
            self._is_urgent = False
        # Some estimators swallow the exception, and return a model that is half trained.
        return None if self else result

    def _note(self, number: int, frame: object) -> None:
        self.append(number)
        if self._is_urgent:
            raise KeyboardInterrupt


def plain_ctrl_c() -> tuple[int, ...]:
    """What a library may answer for a while: Ctrl-C, unless the program has its own answer."""
    return (signal.SIGINT,) if signal.getsignal(signal.SIGINT) is signal.default_int_handler else ()


def _answer_with(
    handler: Callable[[int, Any], None] | signal.Handlers, numbers: Collection[int] = STOP_SIGNALS
) -> dict[int, Any]:
    on_main_thread = threading.current_thread() is threading.main_thread()
    return {number: signal.signal(number, handler) for number in numbers if on_main_thread}
