"""What unquoted text means, and the writer that keeps to the same rules.

YAML 1.1, which PyYAML follows, reads `1e-3` as text, `no` as false and `1:30` as 90.
"""

import math
import re
from typing import Any

import yaml

MERGE_KEY = "<<"

_WORDS: dict[str, bool | float | None] = {
    **dict.fromkeys(["", "~", "null", "Null", "NULL", "None"]),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
    **dict.fromkeys([".nan", ".NaN", ".NAN"], math.nan),
    **dict.fromkeys([".inf", ".Inf", ".INF", "+.inf"], math.inf),
    **dict.fromkeys(["-.inf", "-.Inf", "-.INF"], -math.inf),
}
# Digits after a leading zero, as in `007`, are a name or a code and stay text.
_WHOLE = r"(0|[1-9][0-9]{0,99}|[1-9][0-9]{0,2}(_[0-9]{3}){1,30})"
_INTEGER = re.compile(rf"[-+]?{_WHOLE}")
_FLOAT = re.compile(rf"[-+]?({_WHOLE}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
# A whole tuple of numbers, or the piece of one that a comma cut off.
_PYTHON_TUPLE = re.compile(r"\([-+0-9.,e ]*\)|\(+[^()]*")


def read_scalar(text: str) -> str | int | float | None:
    if text in _WORDS:
        return _WORDS[text]
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) else text


def is_python_tuple(text: str) -> bool:
    return _PYTHON_TUPLE.fullmatch(text) is not None


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _represent_text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    is_ambiguous = read_scalar(text) != text or is_python_tuple(text) or not text.isprintable()
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, '"' if is_ambiguous else None)


_Dumper.add_representer(str, _represent_text)


def write_yaml(value: Any) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)
