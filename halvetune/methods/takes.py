"""How a method declares the keys that it takes."""

from dataclasses import dataclass

RUNG_KEYS = ("resource", "factor", "min_resources", "max_resources")


@dataclass(frozen=True)
class Takes:
    """What a method takes, of the things that not all methods do."""

    keys: tuple[str, ...] = ()
    words: tuple[tuple[str, str], ...] = ()  # A key, and a word that stands for its number.
