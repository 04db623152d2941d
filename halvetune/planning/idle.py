"""Refuses a searched parameter that no candidate would heed."""

from typing import Any

from halvetune.errors import MistakeCollector
from halvetune.models.walking import places_in
from halvetune.space.space import Space


def check_searched_have_effect(examples: list[Any], space: Space) -> None:
    found = MistakeCollector()
    by_prefix = [{place.prefix: place.adapter for place in places_in(each)} for each in examples]
    for name in space.names:
        path, joint, leaf = name.rpartition("__")
        owners = [adapters[path + joint] for adapters in by_prefix if path + joint in adapters]
        needs = [owner.why_idle(leaf) for owner in owners]
        if needs and all(needs) and _varies(name, space):
            problem = f"it has no effect on {owners[0].name} without {needs[0]}"
            found.add((*space.key, name), f"{problem}; set that, or remove it from the search")
    found.raise_if_any()


def _varies(name: str, space: Space) -> bool:
    return any(
        each.dimensions[name].size != 1 for each in space.subspaces if name in each.dimensions
    )
