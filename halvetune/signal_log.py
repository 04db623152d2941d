"""The signals that a command has received. It imports next to nothing, to be ready at once."""

import signal

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
RECEIVED: list[int] = []


def hold_signals() -> None:
    """Note them, until the command can answer."""
    for number in STOP_SIGNALS:
        signal.signal(number, lambda number, _: RECEIVED.append(number))
