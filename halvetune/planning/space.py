"""The search space of a spec, checked against its estimator."""

from dataclasses import dataclass
from typing import Any, Self

from halvetune.errors import KeyPath, MistakeCollector
from halvetune.planning.objects import Builder
from halvetune.planning.subspace import Subspace, SubspaceReader
from halvetune.spec import Spec
from halvetune.spec.rules import subspaces_of


@dataclass(frozen=True)
class Space:
    subspaces: list[Subspace]
    key: KeyPath
    estimator: Any
    resource: str | None
    seed: int

    @classmethod
    def from_spec(cls, spec: Spec, estimator: Any) -> Self:
        """Raises `Mistakes` for every name or value that the estimator would refuse or ignore."""
        name = "param_distributions" if spec.param_grid is None else "param_grid"
        resource = None if spec.resource in ("n_samples", "epochs") else spec.resource
        space = cls([], (name,), estimator, resource, spec.random_state)
        found = MistakeCollector()
        with found.check():
            Builder(checks_values=True).build(spec.estimator, ("estimator",), "estimator")
        for key, forms in subspaces_of(getattr(spec, name), space.key):
            with found.check():
                space.subspaces.append(space.read(forms, key))
        found.raise_if_any()
        return space

    def read(self, forms: dict[str, Any], key: KeyPath) -> Subspace:
        return SubspaceReader(self.estimator, self.resource, self.seed).read(forms, key)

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
