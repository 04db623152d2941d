"""A fix reads as a line of a spec by default; `init` and `predict` take it as `--set` options."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager

from halvetune.errors import Fix, HalvetuneError, Mistakes
from halvetune.spec.overrides import overrides_for


@contextmanager
def fixes_as_options() -> Iterator[None]:
    try:
        yield
    except HalvetuneError as error:
        # There is no spec in which the user could look a key up.
        message = error.without_keys("\n") if isinstance(error, Mistakes) else error.explanation
        raise HalvetuneError(message.spelt(as_options), error.mistakes) from error


def as_options(fix: Fix) -> str:
    options = (f"--set {shlex.quote(each)}" for each in overrides_for(fix.key, fix.value))
    return f"`{' '.join(options)}`"
