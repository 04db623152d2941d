"""The methods and samplers that a spec may name. `planning` finds each one's code by its name."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Takes:
    """What a method takes, of the things that not all methods do."""

    keys: tuple[str, ...] = ()
    words: tuple[tuple[str, str], ...] = ()  # A key, and a word that stands for its number.


_RUNG_KEYS = ("resource", "factor", "min_resources", "max_resources")
_SMALLEST = ("min_resources", "smallest")

METHODS = {
    "race": Takes(_RUNG_KEYS),
    "halving": Takes(
        (*_RUNG_KEYS, "aggressive_elimination", "rounding"),
        (("min_resources", "exhaust"), _SMALLEST, ("n_candidates", "exhaust")),
    ),
    "asha": Takes(
        (*_RUNG_KEYS, "min_early_stopping_rate", "bootstrap_count"),
        (_SMALLEST, ("min_resources", "auto")),
    ),
    "full": Takes(),
}
SAMPLERS = ("random", "sobol")

_ASKS_FOR_HALVING = ("min_resources", "max_resources", "aggressive_elimination", "rounding")


def chosen_method(raw: dict[Any, Any]) -> Any:
    if raw.get("method") is not None:
        return raw["method"]
    return "halving" if any(raw.get(key) is not None for key in _ASKS_FOR_HALVING) else "race"


def methods_taking(key_or_word: object) -> list[str]:
    """Empty for what is no concern of the method."""
    return [name for name, takes in METHODS.items() if key_or_word in (*takes.keys, *takes.words)]
