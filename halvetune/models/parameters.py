"""What one parameter of an estimator accepts, as far as its class declares."""

import inspect
import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from halvetune.compat import asks_for_methods, declared_constraints
from halvetune.keys.import_paths import is_import_path
from halvetune.models.registry import adapter_class


@lru_cache(maxsize=256)
def constructor_defaults(owner: type) -> dict[str, Any]:
    """Named arguments, with those of the parents that `**kwargs` is handed on to."""
    defaults: dict[str, Any] = {}
    for parent in owner.__mro__[:-1]:
        if "__init__" in vars(parent):
            _, *arguments = inspect.signature(vars(parent)["__init__"]).parameters.values()
            named = [p for p in arguments if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
            defaults = {each.name: each.default for each in named} | defaults
            if not any(each.kind is each.VAR_KEYWORD for each in arguments):
                break
    return defaults


@dataclass(frozen=True)
class Parameter:
    owner: type
    name: str
    is_step: bool = False

    @cached_property
    def _constraints(self) -> list[Any]:
        return declared_constraints(self.owner, self.name)

    @property
    def takes_estimator(self) -> bool:
        by_constraint = any(map(asks_for_methods, self._constraints))
        return self.is_step or by_constraint or self.name.endswith(("estimator", "remainder"))

    @property
    def takes_class(self) -> bool:
        return self.name in adapter_class(self.owner).uncalled_settings

    def accepts(self, value: Any) -> bool:
        return not self._constraints or any(_holds(each, value) for each in self._constraints)

    def needs_tuple(self, items: list[Any]) -> bool:
        if not self.accepts(items):
            return self.accepts(tuple(items))
        if self.name in adapter_class(self.owner).tuple_settings:
            return True
        default = constructor_defaults(self.owner).get(self.name)
        return isinstance(default, tuple) and self.accepts(tuple(items))

    def requirement(self) -> str:
        shown = [str(each) for each in self._constraints if not each.hidden]
        return f"{self.owner.__name__} needs {self.name} to be {' or '.join(shown)}"

    def refusal(self, value: Any) -> str:
        message = f"got {value!r:.60}, but {self.requirement()}"
        if is_import_path(value) and self.accepts(len):
            return f"{message}; write {{function: {value}}}"
        if isinstance(value, float) and value.is_integer() and self.accepts(int(value)):
            return f"{message}; write {int(value)}"
        return message

    def goes_beyond(self, edge: float, direction: int) -> bool:
        """Whether values just past the edge, and of the same meaning, are allowed."""
        if not self._constraints:
            # Undeclared: counts and penalties end at 0 or 1, and fractions at 1.
            return edge != 1 and (direction > 0 or edge > 0)
        steps = [math.nextafter(edge, direction * math.inf)]
        if isinstance(edge, int):
            steps.append(edge + direction)
        holding = [each for each in self._constraints if _holds(each, edge)]
        return any(_holds(each, step) for each in holding for step in steps)


def _holds(constraint: Any, value: Any) -> bool:
    try:
        return bool(constraint.is_satisfied_by(value))
    except (TypeError, ValueError, OverflowError):
        return False
