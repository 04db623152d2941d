"""A spec with comments. Names from the table are escaped, so that none can add a key or a line."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from halvetune.errors import KeyPath
from halvetune.keys.scalars import read_scalar, write_yaml

_WIDTH = 100  # A longer list or mapping gets a line for each item.
_PLAIN = re.compile(r"(?:[A-Za-z_]|\.\./)[\w./-]*", re.ASCII)
# YAML 1.1 reads these as true and false, so they are quoted for other tools' sake.
_TRUTHS_TO_OTHER_READERS = ("yes", "no", "on", "off")


@dataclass
class Draft:
    keys: dict[str, Any]
    # Lines to stand above a key.
    comments: dict[KeyPath, list[str]] = field(default_factory=lambda: defaultdict(list))

    def put(self, dotted_key: str, value: Any, *comments: str) -> None:
        key = tuple(dotted_key.split("."))
        (self.keys[key[0]] if key[1:] else self.keys)[key[-1]] = value
        self.comments[key] += comments

    def to_yaml(self) -> str:
        return "".join(f"{line}\n" for line in self._lines(self.keys, ()))

    def _lines(self, mapping: dict[Any, Any], parent: KeyPath) -> Iterator[str]:
        indent = "  " * len(parent)
        for name, value in mapping.items():
            key, start = (*parent, name), f"{indent}{inline(name)}:"
            yield from (f"{indent}# {_one_line(comment)}" for comment in self.comments[key])
            line = f"{start} {inline(value)}"
            if isinstance(value, dict) and value and (not parent or len(line) > _WIDTH):
                yield start
                yield from self._lines(value, key)
            elif isinstance(value, list) and len(line) > _WIDTH:
                yield start
                yield from (text for item in value for text in self._item(item, key))
            else:
                yield line

    def _item(self, item: Any, parent: KeyPath) -> Iterator[str]:
        indent = "  " * len(parent)
        line = f"{indent}- {inline(item)}"
        if len(line) <= _WIDTH or not isinstance(item, list | dict):
            yield line
            return
        if isinstance(item, list):
            lines = [text for each in item for text in self._item(each, (*parent, 0))]
        else:
            lines = list(self._lines(item, (*parent, 0)))
        yield f"{indent}- {lines[0].lstrip()}"
        yield from lines[1:]


def _one_line(text: str) -> str:
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def inline(value: Any) -> str:
    """YAML on one line."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(k)}: {inline(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(inline, value))}]"
    if not isinstance(value, str):
        return write_yaml(value).splitlines()[0]
    is_text = read_scalar(value) == value and value.lower() not in _TRUTHS_TO_OTHER_READERS
    if is_text and _PLAIN.fullmatch(value):
        return value
    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=math.inf).strip()
