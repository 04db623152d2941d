"""The one walk through a model and all that it wraps."""

import random
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from halvetune.models.adapter import Adapter, Part
from halvetune.models.conditions import Labels, addressed_to
from halvetune.models.registry import adapt, generators_of_libraries


@dataclass(frozen=True)
class Place:
    """Where an estimator stands. Each flag of `Part` holds only if it does all the way down."""

    adapter: Adapter
    prefix: str = ""  # What the names of its parameters begin with.
    knows_rows: bool = True
    keeps_columns: bool = True
    predicts: bool = True
    fitted_once: bool = True
    labels: Labels = Labels.SAME

    def of(self, part: Part) -> "Place":
        return Place(
            adapt(part.model),
            f"{self.prefix}{part.name}__",
            self.knows_rows and part.knows_rows,
            self.keeps_columns and part.keeps_columns,
            self.predicts and part.predicts,
            self.fitted_once and part.fitted_once,
            max(self.labels, part.labels, key=lambda each: each.value),
        )


def places_in(model: Any) -> list[Place]:
    """The model first, and each wrapper before its parts."""
    return list(_from(Place(adapt(model))))


def resamples(model: Any) -> bool:
    return any(hasattr(place.adapter.model, "fit_resample") for place in places_in(model))


def places_fitted_with(model: Any) -> list[Place]:
    """The model, and those inside it that no stand-in can reach."""
    whole = Place(adapt(model))
    hidden = (whole.of(part) for part in whole.adapter.parts() if not part.knows_rows)
    return [whole, *(place for each in hidden for place in _from(each))]


def _from(place: Place) -> Iterator[Place]:
    yield place
    for part in place.adapter.parts():
        yield from _from(place.of(part))


def complete(model: Any, searched: Collection[str]) -> list[str]:
    """Add, in place, what each part's settings imply. Gives the notes for the user."""
    names = dict.fromkeys(searched)
    notes = (each.adapter.complete(addressed_to(each.prefix, names)) for each in places_in(model))
    return [note for note in notes if note]


def seed_unseeded(value: Any, seed: int) -> None:
    """Seed, in place, an estimator with all that it holds, or a shuffling splitter."""
    if isinstance(value, type):
        return
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            seed_unseeded(item, seed)
    elif hasattr(value, "get_params"):
        adapt(value).seed(seed)
        seed_unseeded(value.get_params(deep=False), seed)
    elif _shuffles(value) and getattr(value, "random_state", seed) is None:
        value.random_state = seed


def seed_generators(model: Any, seed: int) -> None:
    """For all that takes no seed, such as a scoring function that adds noise."""
    seed %= 2**32
    np.random.seed(seed)
    random.seed(seed)
    for place in places_in(model):
        place.adapter.seed_library(seed)


@contextmanager
def generators_kept() -> Iterator[None]:
    """Undoes `seed_generators`, and whatever a fit has drawn."""
    with ExitStack() as stack:
        stack.callback(np.random.set_state, np.random.get_state(legacy=False))
        stack.callback(random.setstate, random.getstate())
        for each in generators_of_libraries():
            stack.enter_context(each)
        yield


def _shuffles(splitter: Any) -> bool:
    return hasattr(splitter, "get_n_splits") and bool(getattr(splitter, "shuffle", True))
