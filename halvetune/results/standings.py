"""`standings.json`: what a run's outputs show, for the next command to build on."""

import json
from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class Standings:
    entries: list[tuple[int, int, tuple[int, ...]]]  # The candidate, rung and folds of each row.
    winner: tuple[int, int] | None
    test_scores: list[str]  # As text, which keeps NaN and infinities.
    is_complete: bool
    n_in_field: int
    n_results: int
    time_budget: float | None
    had_budget: bool  # In this command or an earlier one.

    def to_json(self) -> bytes:
        return f"{json.dumps(vars(self))}\n".encode()

    @classmethod
    def from_json(cls, stored: Any) -> Self | None:
        try:
            entries = [(int(c), int(rung), tuple(folds)) for c, rung, folds in stored["entries"]]
            return cls(**stored | {"entries": entries})
        except (KeyError, TypeError, ValueError):
            return None
