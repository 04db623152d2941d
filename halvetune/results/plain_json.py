"""JSON that every parser accepts."""

import json
import math
from typing import Any


def to_json(value: Any, indent: int | None = None) -> str:
    try:
        return json.dumps(value, allow_nan=False, indent=indent)
    except ValueError:
        return json.dumps(_finite(value), indent=indent)


def _finite(value: Any) -> Any:
    """NaN becomes null, and an infinity the text that YAML spells it with."""
    match value:
        case float() if not math.isfinite(value):
            return None if math.isnan(value) else ".inf" if value > 0 else "-.inf"
        case dict():
            return {key: _finite(item) for key, item in value.items()}
        case list() | tuple():
            return [_finite(item) for item in value]
    return value
