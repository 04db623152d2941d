"""A search space."""

from dataclasses import dataclass
from typing import Any

from halvetune.errors import KeyPath
from halvetune.space.distributions import is_number
from halvetune.space.subspace import Subspace


@dataclass(frozen=True)
class Edge:
    """A value at an end of its range."""

    name: str
    value: float
    end: float
    direction: int  # -1 at the low end, and 1 at the high one.

    def is_beyond(self, other: Any) -> bool:
        """Whether the value is further towards this end than `other` is."""
        return is_number(other) and self.direction * (self.value - other) > 0

    @property
    def advice(self) -> str:
        side, way = ("low", "below") if self.direction < 0 else ("high", "above")
        return (
            f"{self.name} = {self.value:g} is at the {side} end of its range; "
            f"try values {way} {self.end:g}."
        )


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

    def edges(self, forms: dict[str, Any]) -> list[Edge]:
        """A candidate's values at an end of their range, where the range could be wider."""
        home = self.subspaces[self.home_of(forms)]
        edges = []
        for name, dimension in home.dimensions.items():
            edge = None if name.endswith("random_state") else dimension.edge(forms.get(name))
            if edge and all(each.goes_beyond(*edge) for each in home.parameters[name]):
                edges.append(Edge(name, forms[name], *edge))
        return edges
