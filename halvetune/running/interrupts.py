"""Turns Ctrl-C and SIGTERM into a request to stop, so that nothing is left half written."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from halvetune.errors import Interrupted
from halvetune.signal_log import RECEIVED, STOP_SIGNALS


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


@contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Gives a list to which the signals are added as they come."""
    received = list(RECEIVED)
    earlier = _answer_with(lambda number, _: received.append(number))
    try:
        yield received
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler or signal.SIG_DFL)


def _answer_with(handler: Callable[[int, Any], None] | signal.Handlers) -> dict[int, Any]:
    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = STOP_SIGNALS if on_main_thread else ()
    return {number: signal.signal(number, handler) for number in numbers}
