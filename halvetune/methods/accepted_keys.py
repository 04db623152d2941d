"""How a method declares the keys that it takes."""

from dataclasses import dataclass

RUNG_KEYS = ("resource", "factor", "min_resources", "max_resources")


@dataclass(frozen=True)
class AcceptedKeys:
    """Of the keys that only some methods accept, those that this one does."""

    keys: tuple[str, ...] = ()
    words: tuple[tuple[str, str], ...] = ()  # Such as ("min_resources", "exhaust").
