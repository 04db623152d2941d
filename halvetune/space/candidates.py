"""Candidates drawn from a space. They are stored as picks and assembled when asked for."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, Self

import numpy as np

from halvetune.space.dimensions import Array, Dimension
from halvetune.space.space import Space
from halvetune.space.subspace import Subspace


@dataclass(frozen=True, eq=False)
class Candidates:
    """`homes[i]` is candidate i's sub-space, and `picks[i]` its pick in each dimension there."""

    space: Space
    homes: Array
    picks: Array
    extras: tuple[Subspace, ...] = ()

    def __len__(self) -> int:
        return len(self.homes)

    def forms(self, candidate: int) -> dict[str, Any]:
        """The candidate in plain forms, fit for JSON."""
        return {name: each.form(pick) for name, each, pick in self._picks_of(candidate)}

    def params(self, candidate: int) -> dict[str, Any]:
        """The candidate for `set_params`; its objects are the space's own, so copy them."""
        return {name: each.value(pick) for name, each, pick in self._picks_of(candidate)}

    def given(self, candidate: int) -> dict[str, Any]:
        return {name: each.given(pick) for name, each, pick in self._picks_of(candidate)}

    def possible_values(self) -> Iterator[Any]:
        """The values that candidates may hold, apart from those of numeric distributions."""
        for home, subspace in enumerate(self._subspaces):
            for column, dimension in enumerate(subspace.dimensions.values()):
                yield from dimension.possible_values(self.picks[self.homes == home, column])

    def twins(self) -> dict[int, int]:
        """Each repeated candidate, to its first occurrence."""
        first: dict[Hashable, int] = {}
        firsts = (first.setdefault(key, n) for n, key in enumerate(self._identities()))
        return {n: original for n, original in enumerate(firsts) if original != n}

    def with_extra(self, extra: Subspace) -> Self:
        """These candidates and the one point of `extra`, which need not lie in the space."""
        picks = np.zeros((1, len(extra.dimensions)), dtype=self.picks.dtype)
        longer = self._joined(np.array([len(self._subspaces)]), picks)
        return replace(longer, extras=(*self.extras, extra))

    def followed_by(self, more: Self) -> Self:
        """These candidates under their numbers, and then those of `more` that are new."""
        both = self._joined(more.homes, more.picks)
        return both._without([n for n in both.twins() if n >= len(self)])

    def without_twins(self, at_most: int | None = None) -> Self:
        return self._without(list(self.twins()), at_most)

    def _without(self, candidates: list[int], at_most: int | None = None) -> Self:
        kept = np.delete(np.arange(len(self)), candidates)[:at_most]
        return replace(self, homes=self.homes[kept], picks=self.picks[kept])

    def _joined(self, homes: Array, picks: Array) -> Self:
        width = max(self.picks.shape[1], picks.shape[1])
        padded = [
            np.pad(each, ((0, 0), (0, width - each.shape[1]))) for each in (self.picks, picks)
        ]
        return replace(self, homes=np.r_[self.homes, homes], picks=np.concatenate(padded))

    @property
    def _subspaces(self) -> list[Subspace]:
        return [*self.space.subspaces, *self.extras]

    def _picks_of(self, candidate: int) -> Iterator[tuple[str, Dimension, Any]]:
        dimensions = self._subspaces[self.homes[candidate]].dimensions
        return zip(dimensions, dimensions.values(), self.picks[candidate], strict=False)

    def _identities(self) -> list[Hashable]:
        identities: list[Hashable] = [None] * len(self)
        for home, subspace in enumerate(self._subspaces):
            rows = np.flatnonzero(self.homes == home)
            dimensions = enumerate(subspace.dimensions.values())
            columns = [each.identities(self.picks[rows, n]) for n, each in dimensions]
            keys = zip(repeat(tuple(subspace.dimensions)), *columns, strict=False)
            for row, key in zip(rows.tolist(), keys, strict=False):
                identities[row] = key
        return identities
