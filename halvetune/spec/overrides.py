"""`--set dotted.key=value`, read and written."""

import json
import re
from collections.abc import Iterator
from typing import Any

from halvetune.errors import HalvetuneError, KeyPath, MistakeCollector, as_yaml, dotted, mistake
from halvetune.keys.limits import Allowance
from halvetune.keys.scalars import read_scalar
from halvetune.spec.locations import Locations
from halvetune.spec.reading import Document

_PLACE = "--set"
# Below these keys stands a column's name, which may hold dots, and is text even if it is digits.
_BY_COLUMN = ("data.read.dtype.", "data.read.na_values.")
# A name that holds `=` is written as a JSON string.
_QUOTED_COLUMN = re.compile(
    r'([^="]*\.)("(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})+") *=(.*)', re.S
)


def apply_override(
    raw: dict[Any, Any], override: str, locations: Locations, found: MistakeCollector
) -> None:
    name, equals, text = _partition(override)
    names_a_column = name.startswith(_BY_COLUMN)
    parts = name.split(".", 3 if names_a_column else -1)
    if not equals or not all(parts):
        raise HalvetuneError(f"{_PLACE}: got {override!r}; write key=value, as in factor=2")
    Allowance(_PLACE).spend(depth=len(parts))
    key: KeyPath = tuple(n if type(n := read_scalar(part)) is int else part for part in parts)
    if names_a_column:
        key = tuple(parts)
    value = Document(text, f"{_PLACE}: {name}", found, has_lines=False).read(key)
    locations.replace(key, _PLACE)
    with found.check():
        parent = _parent_of(raw, key, locations)
        _require_room(parent, key, len(key) - 1)
        parent[key[-1]] = value


def overrides_for(key: str, value: Any) -> Iterator[str]:
    """One for each key and column of a mapping, so that none undoes another."""
    if not isinstance(value, dict):
        yield f"{key}={as_yaml(value)}"
        return
    for name, each in value.items():
        is_plain = name.isprintable() and name == name.strip() and not {"=", '"'} & set(name)
        yield from overrides_for(f"{key}.{name if is_plain else as_yaml(name)}", each)


def _partition(override: str) -> tuple[str, str, str]:
    """The dotted key with a column's name unquoted, the `=` if there is one, and the value."""
    match = _QUOTED_COLUMN.fullmatch(override.lstrip())
    if match and match[1] in _BY_COLUMN:
        return match[1] + json.loads(match[2], strict=False), "=", match[3]
    name, equals, text = override.partition("=")
    return name.strip(), equals, text


def _parent_of(node: Any, key: KeyPath, locations: Locations) -> Any:
    """The container of the key's last part, made where it is missing."""
    for depth, part in enumerate(key[:-1]):
        _require_room(node, key, depth)
        child = node.get(part) if isinstance(node, dict) else node[part]
        if child is None:
            node[part] = {}
            locations.record(key[: depth + 1], _PLACE)
        elif isinstance(child, str) and key[depth + 1] == "params":
            node[part] = {"class": child}
        node = node[part]
    return node


def _require_room(node: Any, key: KeyPath, depth: int) -> None:
    parent = dotted(key[:depth])
    if isinstance(node, list):
        if key[depth] not in range(len(node)):
            raise mistake(key, f"{parent} is a list of {len(node)}; give a position, from 0")
    elif not isinstance(node, dict):
        raise mistake(key, f"{parent} is a single value, without keys; set {parent} itself")
