"""A live value's *form*: what stands for it in results, and in the keys of caches."""

import re
from types import FunctionType
from typing import Any

import numpy as np

from halvetune.digests import digest, import_path_of

_SCALARS = (str, int, float, bool, type(None))
_MOST_ITEMS = 64  # A longer array is more data than a setting.
_LONGEST_TEXT = 80
_DIGITS = 8
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def form_of(value: Any) -> Any:
    """Fit for JSON. An object's text may not tell it from another, so a digest follows it."""
    if isinstance(value, np.ndarray | np.generic) and value.size <= _MOST_ITEMS:
        value = value.tolist() if value.dtype.kind in "biufU" else value
    if type(value) in _SCALARS:
        return value
    if type(value) in (list, tuple):
        return [form_of(item) for item in value]
    if type(value) is dict and all(type(form_of(key)) in (str, int, bool) for key in value):
        return {form_of(key): form_of(item) for key, item in value.items()}
    is_code = isinstance(value, type | FunctionType)
    if is_code and (path := import_path_of(value)):
        return {"function": path}
    text = value.__name__ if is_code else _ADDRESS.sub("", " ".join(repr(value).split()))
    return f"{text[:_LONGEST_TEXT]} #{digest(value)[:_DIGITS]}"


def is_plain(value: Any) -> bool:
    """Whether it holds nothing but numbers, text and None."""
    if type(value) in (list, tuple, dict):
        return all(map(is_plain, value.items() if type(value) is dict else value))
    return type(value) in _SCALARS
