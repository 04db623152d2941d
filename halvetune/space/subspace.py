"""One mapping of a search space."""

import math
from dataclasses import dataclass
from typing import Any

from halvetune.models.parameters import Parameter
from halvetune.space.dimensions import Dimension


@dataclass(frozen=True)
class Subspace:
    """Dimensions in the order of their names, as scikit-learn sorts them."""

    dimensions: dict[str, Dimension]
    parameters: dict[str, list[Parameter]]

    @property
    def size(self) -> int | None:
        sizes = [dimension.size for dimension in self.dimensions.values()]
        return None if None in sizes else math.prod(filter(None, sizes))

    def likeness(self, forms: dict[str, Any]) -> tuple[bool, int]:
        """Greater for a sub-space that a candidate more surely comes from."""
        shared = forms.keys() & self.dimensions.keys()
        held = sum(self.dimensions[name].pick_of(forms[name]) is not None for name in shared)
        return forms.keys() == self.dimensions.keys(), held
