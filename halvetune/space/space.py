"""A search space."""

from dataclasses import dataclass
from typing import Any

from halvetune.errors import KeyPath
from halvetune.space.subspace import Subspace


@dataclass(frozen=True)
class Space:
    subspaces: list[Subspace]
    is_grid: bool  # Every point is tried; else candidates are drawn.

    @property
    def key(self) -> KeyPath:
        return ("param_grid" if self.is_grid else "param_distributions",)

    @property
    def size(self) -> int | None:
        """The number of points, or None if a distribution is continuous or has no end."""
        sizes = [subspace.size for subspace in self.subspaces]
        return None if None in sizes else sum(filter(None, sizes))

    @property
    def names(self) -> list[str]:
        return sorted({name for subspace in self.subspaces for name in subspace.dimensions})

    def describe(self) -> list[dict[str, str]]:
        return [
            {name: dimension.describe() for name, dimension in subspace.dimensions.items()}
            for subspace in self.subspaces
        ]

    def home_of(self, forms: dict[str, Any]) -> int:
        """The position of the sub-space that a candidate most likely comes from."""
        return max(range(len(self.subspaces)), key=lambda n: self.subspaces[n].likeness(forms))

    def edges(self, forms: dict[str, Any]) -> list[str]:
        """A sentence for each value at an end of its range, where the range could be wider."""
        home = self.subspaces[self.home_of(forms)]
        sentences = []
        for name, dimension in home.dimensions.items():
            edge = None if name.endswith("random_state") else dimension.edge(forms.get(name))
            if edge and all(each.goes_beyond(*edge) for each in home.parameters[name]):
                end, side, way = edge[0], *(("low", "below") if edge[1] < 0 else ("high", "above"))
                sentences.append(
                    f"{name} = {forms[name]:g} is at the {side} end of its range; "
                    f"try values {way} {end:g}."
                )
        return sentences
