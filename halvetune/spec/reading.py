"""YAML text to plain values, with the line of every key.

Built on the parser's events: PyYAML's own loader keeps no lines, lets the last of two equal keys
win, and recurses without limit.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from halvetune.errors import HalvetuneError, KeyPath, MistakeCollector
from halvetune.keys.limits import MAX_BYTES, MAX_DEPTH, Allowance
from halvetune.keys.scalars import MERGE_KEY, is_python_tuple, read_scalar
from halvetune.spec.locations import Locations

_PARSER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CORE_TAG = "tag:yaml.org,2002:"
_TEXT_TAGS = {"!", f"{_CORE_TAG}str"}
_OTHER_TAGS = {_CORE_TAG + name for name in ("int", "float", "bool", "null", "seq", "map")}


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise HalvetuneError(f"{path}: cannot read the spec: {reason}") from error
    if len(raw) > MAX_BYTES:
        raise HalvetuneError(
            f"{path}: a spec has at most {MAX_BYTES:,} bytes; is this a data file?"
        )
    try:
        return raw.decode(json.detect_encoding(raw))  # YAML has the encodings of JSON.
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise HalvetuneError(f"{path}:{line}: not UTF-8 text; save the spec as UTF-8") from error


def parse_value(text: str) -> Any:
    """One YAML value, read by the same rules as a spec."""
    found = MistakeCollector()
    document = Document(text, repr(text[:40]), found, has_lines=False)
    value = document.read()
    with document.locations.locating():
        found.raise_if_any()
    return value


class Document:
    """Broken syntax raises; mistakes after which reading can go on are added to `found`."""

    def __init__(
        self, text: str, source: str, found: MistakeCollector, has_lines: bool = True
    ) -> None:
        self._text = text
        self._lines = re.split("\r\n|[\n\r\x85\u2028\u2029]", text)
        self._source = source
        self._found = found
        self._has_lines = has_lines
        self._lines_with_tuples: set[int] = set()
        self._events = self._expanded_events()
        self.locations = Locations(self._place(0))

    def read(self, key: KeyPath = ()) -> Any:
        try:
            first = next(self._events, None)
            value = None if first is None else self._value(first, key)
            if (second := next(self._events, None)) is not None:
                raise self._error(_line(second), "a second document; remove the '---' before it")
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error) from error
        except (yaml.YAMLError, UnicodeError) as error:
            raise self._character_error() from error
        return value

    def _expanded_events(self) -> Iterator[yaml.Event]:
        """The events of values, each alias replaced by the events of its anchor."""
        allowance = Allowance(self._source)
        past: list[yaml.Event] = []
        anchors: dict[str | None, slice] = {}
        open_values: list[tuple[str | None, int]] = []
        for parsed in yaml.parse(self._text, Loader=_PARSER):
            if not isinstance(parsed, yaml.NodeEvent | yaml.CollectionEndEvent):
                continue
            is_alias = isinstance(parsed, yaml.AliasEvent)
            for event in past[self._anchored(parsed, anchors)] if is_alias else [parsed]:
                if isinstance(event, yaml.NodeEvent):
                    allowance.spend(len(open_values), len(getattr(event, "value", "")))
                    open_values.append((None if is_alias else event.anchor, len(past)))
                past.append(event)
                if not isinstance(event, yaml.CollectionStartEvent):
                    anchor, start = open_values.pop()
                    anchors[anchor] = slice(start, len(past))
                yield event

    def _anchored(self, alias: Any, anchors: dict[str | None, slice]) -> slice:
        if alias.anchor not in anchors:
            problem = f"*{alias.anchor} must come after a complete value marked &{alias.anchor}"
            raise self._error(_line(alias), f"{problem}; quote it if it is text")
        return anchors[alias.anchor]

    def _value(self, event: yaml.Event, key: KeyPath) -> Any:
        tag = getattr(event, "tag", None)
        if tag and tag not in _TEXT_TAGS | _OTHER_TAGS:
            forms = "{class: path}, {function: path} or {tuple: [...]}"
            raise self._error(_line(event), f"the tag {tag} is not read; write {forms}")
        if isinstance(event, yaml.ScalarEvent):
            return self._scalar(event, key)
        if isinstance(event, yaml.SequenceStartEvent):
            return self._sequence(key)
        return self._mapping(key)

    def _children(self) -> Iterator[yaml.Event]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _scalar(self, event: yaml.ScalarEvent, key: KeyPath) -> Any:
        if event.tag in _TEXT_TAGS or (event.style and not event.tag):
            return event.value
        if is_python_tuple(event.value) and _line(event) not in self._lines_with_tuples:
            self._lines_with_tuples.add(_line(event))
            written = self._lines[_line(event)].strip()[:200]
            fixed = re.sub(r",?\s?\)", "]", written).replace("(", "[")
            self._found.add(
                key, f"YAML has no (tuples); write `{fixed}`, or quote it if it is text"
            )
        return read_scalar(event.value)

    def _sequence(self, key: KeyPath) -> list[Any]:
        items = []
        for index, event in enumerate(self._children()):
            self.locations.record((*key, index), self._place(_line(event)))
            items.append(self._value(event, (*key, index)))
        return items

    def _mapping(self, key: KeyPath) -> dict[Any, Any]:
        own: dict[Any, Any] = {}
        merged: dict[Any, Any] = {}
        lines: dict[Any, int] = {}
        for event in self._children():
            if not isinstance(event, yaml.ScalarEvent):
                raise self._error(_line(event), "a key must be a name, not a list or a mapping")
            if event.value == MERGE_KEY and not event.style:
                merged = self._merged(next(self._events), key) | merged
                continue
            name = self._value(event, key)
            if name in lines:
                both = f"on lines {lines[name] + 1} and {_line(event) + 1}"
                self._found.add((*key, name), f"given twice, {both}; keep one")
            lines[name] = _line(event)
            self.locations.record((*key, name), self._place(_line(event)))
            own[name] = self._value(next(self._events), (*key, name))
        return merged | own

    def _merged(self, event: yaml.Event, key: KeyPath) -> dict[Any, Any]:
        value = self._value(event, (*key, MERGE_KEY))
        sources = value if isinstance(value, list) else [value]
        if not all(isinstance(source, dict) for source in sources):
            raise self._error(_line(event), "<< takes a mapping or a list of mappings")
        return {name: item for source in reversed(sources) for name, item in source.items()}

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> HalvetuneError:
        line = min(error.problem_mark.line if error.problem_mark else 0, len(self._lines) - 1)
        problem = str(error.problem)  # PyYAML tells its errors apart only by their words.
        if "nesting depth" in problem:  # The parser looks ahead, and met its own limit.
            Allowance(self._source).spend(depth=MAX_DEPTH + 1)
        if re.match(r"[ -]*\t", self._lines[line]):
            return self._error(line, "YAML forbids tabs in indentation; use spaces")
        message = f"not valid YAML: {problem}"
        if error.context and error.context_mark and self._has_lines:
            message += f" ({error.context} from line {error.context_mark.line + 1})"
        if "escape" in problem or "hexdecimal" in problem:
            message += "; put text with backslashes in 'single quotes'"
        elif "\t" in self._lines[line]:
            message += "; use spaces in place of tabs"
        return self._error(line, message)

    def _character_error(self) -> HalvetuneError:
        forbidden = yaml.reader.Reader.NON_PRINTABLE
        line = next((n for n, text in enumerate(self._lines) if forbidden.search(text)), 0)
        return self._error(line, "a control character or broken text; save the spec as UTF-8")

    def _error(self, line: int, message: str) -> HalvetuneError:
        return HalvetuneError(f"{self._place(line)}: {message}")

    def _place(self, line: int) -> str:
        return f"{self._source}:{line + 1}" if self._has_lines else self._source


def _line(event: yaml.Event) -> int:
    return event.start_mark.line if event.start_mark else 0
