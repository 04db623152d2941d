"""Messages are written for a spec and a command. This says them of arguments."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from halvetune.errors import (
    ArgumentError,
    Fix,
    HalvetuneError,
    KeyPath,
    Message,
    Mistakes,
)

_PHRASES = {
    r"; or use `data\.drop`|, or use `data\.drop`": "",
    r"check `data\.features` and `data\.drop`": "check the columns of X",
    r"(use )?`data\.drop`": "leave it out of X",
    r"name a column in data\.weights": "give one weight for each",
    r"name the column in data\.groups": "pass groups to fit",
    r"give data\.target": "pass y to fit",
    r"needs a column to predict": "needs y, and it is None",
    r"needs the column of queries": "needs each row's query",
    r"give the column the dtype str in data\.read": "turn them into text",
    r"; name another column": "",
    r"; write \{function: ([\w.]+)\}": r"; pass \1 itself",
    r"`preprocess: (\w+)`": r'preprocess="\1"',
    r"early_stopping: \{rounds: \.\.\.\} at the top of the spec": (
        'early_stopping={"rounds": ...} in SearchCV'
    ),
    r"set cv: ": "set cv=",
    r"\b(\w+): true\b": r"\1=True",
    r"\b(\w+): false\b": r"\1=False",
    r"sample it with param_distributions and n_candidates": "give n_candidates",
    r"\bdata\.target\b": "y",
    r"\bdata\.weights\b": "sample_weight",
    r"\bdata\.(groups|positive)\b": r"\1",
    r"run it again, without --fresh, to go on": "with out, fit again to go on",
    r"the same command goes on": "with out the next fit goes on",
    r"(with|the) --fresh": r"\1 fresh=True",
    r"--jobs": "n_jobs",
    r"--(out|cluster|fresh)\b": r"\1",
    r"\bgot null\b": "got None",
}
_ARGUMENTS = {"target": "y", "weights": "sample_weight"}


def in_python(message: str | Message) -> str:
    text = Message(message).spelt(_as_python)
    for phrase, words in _PHRASES.items():
        text = re.sub(phrase, words, text)
    return text


@contextmanager
def naming_arguments(space: str) -> Iterator[None]:
    """`space` is the name under which the space was given."""
    try:
        yield
    except Mistakes as error:
        lines = (f"{_named(m.key, space)}: {in_python(m.explanation)}" for m in error.mistakes)
        raise ArgumentError("\n".join(lines), error.mistakes) from error.__cause__
    except HalvetuneError as error:
        if type(error) is not HalvetuneError:
            raise
        raise HalvetuneError(in_python(error.explanation)) from error.__cause__


def _named(key: KeyPath, space: str) -> str:
    name, *path = key
    if name == "data":
        return _ARGUMENTS.get(str(path[0]), str(path[0])) if path else "X"
    if name == "fit_params" and path:
        return str(path[0])
    name = space if name in ("param_grid", "param_distributions") and path else name
    return f"{name}{''.join(f'[{each!r}]' for each in path)}"


def _as_python(fix: Fix) -> str:
    if fix.key == "data.features":
        return f"X[{fix.value!r}]"
    return f"X.drop(columns={fix.value!r})" if fix.key == "data.drop" else str(fix)
