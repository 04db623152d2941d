"""A search as it is asked for, in live objects."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from halvetune.data.dataset import Dataset
from halvetune.methods.settings import Settings
from halvetune.space.space import Space
from halvetune.space.subspace import Subspace
from halvetune.tables import Precedent

ChooseWinner = Callable[[dict[str, Any]], Any]  # From results to the place of a row.

NAMED_ROLES = ("target", "groups", "weights", "time", "positive")


@dataclass(frozen=True)
class Origin:
    """Where a request came from. It is described and recorded, and decides nothing."""

    name: str = "search"
    folder: Path = field(default_factory=Path.cwd)
    source: str | None = None  # The data's file or loader.
    test_file: str | None = None
    roles: Mapping[str, Any] = field(default_factory=lambda: dict.fromkeys(NAMED_ROLES))
    notes: Sequence[str] = ()
    precedent: Precedent = field(default_factory=lambda: Precedent({}))
    # By key, a file's digest or a loader's data.
    contents: Mapping[str, str | Dataset] = field(default_factory=dict)
    names_scorers: bool = False  # Even a single one has columns under its own name.
    import_paths: Set[str] = frozenset()
    spec_text: Callable[[], str] = str  # For the run's folder; a long spec is slow to write.


@dataclass(frozen=True)
class Request:
    """Planning seeds and adjusts the estimator, splitter and scorers in place: give it copies."""

    estimator: Any
    space: Space  # From `read_space`.
    data: Dataset
    scorers: dict[str, Any]  # The first decides.
    settings: Settings
    test: Dataset | float | None = None  # Rows, or the fraction to set aside.
    cv: Any = None  # A splitter, a number of folds, or None for the default.
    fit_params: dict[str, Any] = field(default_factory=dict)
    positive: Any = None
    earlier_winner: Subspace | None = None  # One point, which takes part and is never cut.
    padded: set[str] = field(default_factory=set)  # Columns that had spaces around their values.
    examples: list[Any] | None = None  # From `examples_of`, if they have been made already.
    choose_winner: ChooseWinner | None = None
    config: dict[str, Any] = field(default_factory=dict)  # See `Problem`.
    origin: Origin = field(default_factory=Origin)

    @property
    def is_routed(self) -> bool:
        return bool(self.config.get("enable_metadata_routing"))
