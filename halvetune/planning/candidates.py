"""Candidates drawn from a space. They are stored as picks and assembled when asked for."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, Self

import numpy as np

from halvetune.planning.dimensions import Array, Dimension
from halvetune.planning.space import Space
from halvetune.planning.subspace import Subspace

_ABSENT = 0.5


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
        """The candidate in the spec's own forms, fit for JSON."""
        return {name: each.form(pick) for name, each, pick in self._picks_of(candidate)}

    def params(self, candidate: int) -> dict[str, Any]:
        """The candidate for `set_params`; no object is shared between calls."""
        return {name: each.value(pick) for name, each, pick in self._picks_of(candidate)}

    def twins(self) -> dict[int, int]:
        """Each repeated candidate, to its first occurrence."""
        first: dict[Hashable, int] = {}
        firsts = (first.setdefault(key, n) for n, key in enumerate(self._identities()))
        return {n: original for n, original in enumerate(firsts) if original != n}

    def coordinates(self) -> Array:
        """One point in the unit cube for each candidate, for a surrogate model."""
        subspaces = self.space.subspaces
        homes, picks, is_known = self._within_space()
        blocks: dict[tuple[str, str, int], Array] = {}
        for home, subspace in enumerate(subspaces):
            for column, (name, dimension) in enumerate(subspace.dimensions.items()):
                rows = np.flatnonzero((homes == home) & is_known[:, column])
                points = dimension.coordinates(picks[rows, column])
                # Sub-spaces share columns where they search a name over the same values.
                axis = (name, dimension.describe(), points.shape[1])
                blocks.setdefault(axis, np.full((len(self), axis[2]), _ABSENT))[rows] = points
        one_hot = np.equal.outer(homes, np.arange(len(subspaces) if len(subspaces) > 1 else 0))
        return np.hstack([*blocks.values(), one_hot.astype(float)])

    def with_extra(self, forms: dict[str, Any]) -> Self:
        """These candidates and one more, which need not lie in the space."""
        extra = self.space.read({name: [form] for name, form in forms.items()}, self.space.key)
        width = max(self.picks.shape[1], len(forms))
        picks = np.zeros((len(self) + 1, width), dtype=self.picks.dtype)
        picks[:-1, : self.picks.shape[1]] = self.picks
        homes = np.append(self.homes, len(self._subspaces))
        return replace(self, homes=homes, picks=picks, extras=(*self.extras, extra))

    def without_twins(self, at_most: int | None = None) -> Self:
        kept = np.delete(np.arange(len(self)), list(self.twins()))[:at_most]
        return replace(self, homes=self.homes[kept], picks=self.picks[kept])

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

    def _within_space(self) -> tuple[Array, Array, Array]:
        """Homes and picks with the extras moved into the space, and which picks are known."""
        homes, picks = (
            self.homes.copy(),
            self.picks.astype(object if self.extras else self.picks.dtype),
        )
        is_known = np.ones(picks.shape, dtype=bool)
        for row in np.flatnonzero(homes >= len(self.space.subspaces)).tolist():
            forms = self.forms(row)
            homes[row] = self.space.home_of(forms)
            dimensions = self.space.subspaces[homes[row]].dimensions
            for column, (name, dimension) in enumerate(dimensions.items()):
                picks[row, column] = dimension.pick_of(forms[name]) if name in forms else None
                is_known[row, column] = picks[row, column] is not None
        return homes, picks, is_known
