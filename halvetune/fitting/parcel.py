"""A fit's model or exception. It is pickled only if it has to leave its process."""

from typing import Any, Self

import cloudpickle

from halvetune.compat import unpickled_with_own_code


class Parcel:
    def __init__(self, *held: Any, pickled: bytes | None = None) -> None:
        """It holds one object, or its pickle."""
        self._held = held
        self._pickled = pickled

    def pickled(self) -> bytes:
        if self._pickled is None:
            self._pickled = cloudpickle.dumps(self._held[0])
        return self._pickled

    def as_pickle(self) -> Self:
        return type(self)(pickled=self.pickled())

    def opened(self) -> Any:
        return self._held[0] if self._held else unpickled_with_own_code(self.pickled())
