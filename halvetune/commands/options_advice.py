"""Errors give their fix as a line of a spec; `init` and `predict` take it as an option."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from halvetune.errors import HalvetuneError, Mistakes, as_yaml
from halvetune.spec import parse_value

_SPEC_LINE = re.compile(r"`(data\.\w+): ([^`]+)`")


@contextmanager
def advising_set() -> Iterator[None]:
    try:
        yield
    except HalvetuneError as error:
        lines = [m.message for m in error.mistakes] if isinstance(error, Mistakes) else [str(error)]
        raise HalvetuneError(_SPEC_LINE.sub(_as_options, "\n".join(lines))) from error


def _as_options(line: re.Match[str]) -> str:
    key = line[1]
    try:
        value = parse_value(line[2])
    except HalvetuneError:  # A sketch such as [...], or a name with a backquote in it.
        return line[0]
    settings = (f"{name}={as_yaml(each)}" for name, each in _settings(key, value))
    return "`" + " ".join(f"--set {shlex.quote(each)}" for each in settings) + "`"


def _settings(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    """One option for each key and column, so that none undoes another."""
    if isinstance(value, dict) and not any("=" in str(name) for name in value):
        for name, each in value.items():
            yield from _settings(f"{key}.{name}", each)
    else:
        yield key, value
