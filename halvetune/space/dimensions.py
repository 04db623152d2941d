"""The values that one parameter can take.

A *pick* is how a candidate stores its choice: a position for a list, else the value itself.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from halvetune.space.distributions import family_name, is_discrete, is_number
from halvetune.space.forms import form_of

Array = NDArray[Any]

_EDGE_SHARE = 0.03
_RARE_TAIL = 1e-6
_MAX_LISTED = 12


class Dimension(ABC):
    @property
    def size(self) -> int | None:
        """How many values there are, if they can be counted."""
        return None

    @abstractmethod
    def describe(self) -> str: ...

    @abstractmethod
    def sampled(self) -> Any:
        """What `ParameterSampler` draws picks from."""

    @abstractmethod
    def picks_at(self, quantiles: Array, random: np.random.RandomState) -> Array: ...

    def picks_numbered(self, positions: Array) -> Array:
        return positions

    def pick_of(self, form: Any) -> Any:
        """The pick that gives this form, or None."""
        return None

    def form(self, pick: Any) -> Any:
        return form_of(pick)

    def value(self, pick: Any) -> Any:
        return pick.item() if isinstance(pick, np.generic) else pick

    def given(self, pick: Any) -> Any:
        """The user's own object, where the value is a seeded copy."""
        return self.value(pick)

    def possible_values(self, picks: Array) -> list[Any]:
        """All that these picks can give, or nothing if they are sure to be numbers."""
        return [self.value(pick) for pick in picks]

    def identities(self, picks: Array) -> list[Hashable]:
        return [identity(self.form(pick)) for pick in picks.tolist()]

    def edge(self, form: Any) -> tuple[float, int] | None:
        """The end that the value is at, with -1 for the low one and 1 for the high one."""
        return None


@dataclass(frozen=True)
class Choices(Dimension):
    forms: list[Any]
    values: list[Any]
    originals: list[Any] | None = None

    @property
    def size(self) -> int:
        return len(self.forms)

    @cached_property
    def _identities(self) -> list[Hashable]:
        return [identity(form) for form in self.forms]

    def describe(self) -> str:
        shown = [_show(form) for form in self.forms]
        if len(shown) <= _MAX_LISTED:
            return ", ".join(shown)
        return f"{', '.join(shown[:3])}, ..., {shown[-1]} ({len(shown):,} values)"

    def sampled(self) -> range:
        return range(self.size)

    def picks_at(self, quantiles: Array, random: np.random.RandomState) -> Array:
        return (quantiles * self.size).astype(np.int64)

    def pick_of(self, form: Any) -> int | None:
        wanted = identity(form)
        return self._identities.index(wanted) if wanted in self._identities else None

    def form(self, pick: Any) -> Any:
        return deepcopy(self.forms[pick])

    def value(self, pick: Any) -> Any:
        return self.values[pick]

    def given(self, pick: Any) -> Any:
        return (self.originals or self.values)[pick]

    def possible_values(self, picks: Array) -> list[Any]:
        return self.values

    def identities(self, picks: Array) -> list[Hashable]:
        return [self._identities[pick] for pick in picks.tolist()]

    def edge(self, form: Any) -> tuple[float, int] | None:
        numbers = set(filter(is_number, self.forms))
        # Of two values the winner is always at an edge, which says nothing.
        if len(numbers) < 3 or not is_number(form):
            return None
        if form == min(numbers):
            return form, -1
        # Null usually means no limit, so it lies beyond the largest number.
        return (form, 1) if form == max(numbers) and None not in self.forms else None


@dataclass(frozen=True)
class Draws(Dimension):
    """A distribution that can only be drawn from."""

    distribution: Any

    def describe(self) -> str:
        return f"drawn from {family_name(self.distribution)}"

    def sampled(self) -> Any:
        return self.distribution

    def picks_at(self, quantiles: Array, random: np.random.RandomState) -> Array:
        draws = (self.distribution.rvs(random_state=random) for _ in quantiles)
        return np.fromiter(draws, dtype=object, count=len(quantiles))

    def extremes(self) -> list[Any]:
        """Values that the estimator must accept if it is to accept all."""
        return [self.value(pick) for pick in self.picks_at(np.empty(20), np.random.RandomState(0))]


@dataclass(frozen=True)
class Quantiles(Draws):
    """A distribution of numbers with known ends and quantiles."""

    @cached_property
    def is_discrete(self) -> bool:
        return is_discrete(self.distribution)

    @cached_property
    def ends(self) -> list[float]:
        # Rounded, because SciPy's upper end is a sum: 0.1 + 0.2 is past 0.3.
        return [
            int(end) if self.is_discrete and math.isfinite(end) else float(f"{end:.14g}")
            for end in self.distribution.support()
        ]

    @property
    def size(self) -> int | None:
        low, high = self.ends
        return int(high - low) + 1 if self.is_discrete and math.isfinite(high - low) else None

    def describe(self) -> str:
        low, high = (f"{end:g}" if isinstance(end, float) else str(end) for end in self.ends)
        notes = [family_name(self.distribution), *(["integers"] if self.is_discrete else [])]
        if not all(map(math.isfinite, self.ends)):
            notes.append("90% in {:.3g} to {:.3g}".format(*self.distribution.ppf([0.05, 0.95])))
        return f"{low} to {high} ({', '.join(notes)})"

    def picks_at(self, quantiles: Array, random: np.random.RandomState) -> Array:
        values = self.distribution.ppf(quantiles)
        return np.asarray(values).astype(np.int64 if self.is_discrete else float)

    def picks_numbered(self, positions: Array) -> Array:
        return positions + int(self.ends[0])

    def pick_of(self, form: Any) -> Any:
        return form if is_number(form) else None

    def identities(self, picks: Array) -> list[Hashable]:
        return list(map(repr if self.is_discrete else float, picks.tolist()))

    def form(self, pick: Any) -> float:
        return int(pick) if self.is_discrete else float(pick)

    def value(self, pick: Any) -> float:
        return self.form(pick)

    def possible_values(self, picks: Array) -> list[Any]:
        return []

    def extremes(self) -> list[Any]:
        low, high = self.ends
        if not self.is_discrete:  # The ends themselves are never drawn.
            low, high = (math.nextafter(low, high), math.nextafter(high, low))
        tails = self.distribution.ppf([_RARE_TAIL, 1 - _RARE_TAIL])
        pairs = zip(self.ends, (low, high), tails, strict=True)
        return [self.form(inner if math.isfinite(end) else tail) for end, inner, tail in pairs]

    def edge(self, form: Any) -> tuple[float, int] | None:
        if not is_number(form) or (self.size is not None and self.size < 3):
            return None
        low, high = self.ends
        below, up_to = self.distribution.cdf([form - 1 if self.is_discrete else form, form])
        if below <= _EDGE_SHARE and math.isfinite(low):
            return low, -1
        return (high, 1) if up_to >= 1 - _EDGE_SHARE and math.isfinite(high) else None


def dimension_of(distribution: Any) -> Draws:
    has_quantiles = all(hasattr(distribution, name) for name in ("ppf", "cdf", "support"))
    return Quantiles(distribution) if has_quantiles else Draws(distribution)


def identity(form: Any) -> Hashable:
    """Equal for equal forms, but unlike `==` it tells 1, 1.0 and True apart."""
    return form if isinstance(form, float) else repr(form)


def _show(form: Any) -> str:
    match form:
        case None:
            return "null"
        case bool():
            return str(form).lower()
        case list(items) | {"tuple": list(items)}:
            return f"[{', '.join(map(_show, items))}]"
        case {"function": str(path)}:
            return path
        case {"class": str(path)}:
            params = (form.get("params") or {}).items()
            return f"{path.rpartition('.')[2]}({', '.join(f'{k}={_show(v)}' for k, v in params)})"
        case dict():
            return f"{{{', '.join(f'{_show(k)}: {_show(v)}' for k, v in form.items())}}}"
    return str(form)
