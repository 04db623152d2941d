"""The methods and samplers that may be named, without the slow imports of their code."""

from typing import Any

from halvetune.methods.asha import keys as asha
from halvetune.methods.full import keys as full
from halvetune.methods.halving import keys as halving
from halvetune.methods.race import keys as race

METHODS = {
    "race": race.ACCEPTED,
    "halving": halving.ACCEPTED,
    "asha": asha.ACCEPTED,
    "full": full.ACCEPTED,
}
SAMPLERS = ("random", "sobol")


def chosen_method(raw: dict[Any, Any]) -> Any:
    if raw.get("method") is not None:
        return raw["method"]
    return "halving" if any(raw.get(key) is not None for key in halving.CHOSEN_BY) else "race"


def methods_taking(key_or_word: object) -> list[str]:
    """The methods that accept a key, or a key with a word. Empty if no method declares it."""
    return [name for name, its in METHODS.items() if key_or_word in (*its.keys, *its.words)]
