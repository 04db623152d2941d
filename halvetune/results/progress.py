"""A search as it stands, for those who watch it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from halvetune.results.tally import Tally

if TYPE_CHECKING:  # The views import this before the workers have begun to warm up.
    from halvetune.engine.search import Search


@dataclass(frozen=True)
class RungProgress:
    n_candidates: int  # Those who have entered, or those expected while none has.
    n_resources: int
    n_folds: int
    n_done: int
    n_fits: int
    has_begun: bool
    is_done: bool


@dataclass(frozen=True)
class Leader:
    candidate: int
    score: float  # The mean over the folds that have finished.
    n_resources: int
    n_folds: int
    params: dict[str, Any]


@dataclass(frozen=True)
class Progress:
    rungs: list[RungProgress]
    leaders: list[Leader]
    failures: list[dict[str, Any]]
    n_fits: int
    n_workers: int
    elapsed: float
    remaining: float | None  # Infinite while it is unknown, and None at the end.
    is_refitting: bool


def leaders(search: "Search", n: int, forms_of: Callable[[int], dict[str, Any]]) -> list[Leader]:
    ladder = search.ladder
    return [
        Leader(
            entry.candidate,
            ladder.mean_so_far(entry),
            ladder.schedule.rungs[entry.rung].n_resources,
            len(ladder.finished(*entry)),
            forms_of(entry.candidate),
        )
        for entry in ladder.leaders(n, search.winner())
    ]


def rung_progress(search: "Search", tally: Tally) -> list[RungProgress]:
    ladder, rungs = search.ladder, []
    fills_as_it_goes = ladder.schedule.fills_as_it_goes
    for place, (rung, entries) in enumerate(
        zip(ladder.schedule.rungs, ladder.entries, strict=True)
    ):
        is_passed = not fills_as_it_goes and any(ladder.entries[place + 1 :])
        is_done = search.finished or is_passed
        n_candidates = len(entries) or (0 if is_done else rung.n_candidates)
        if fills_as_it_goes and not (is_done or ladder.schedule.open_ended):
            n_candidates = max(n_candidates, rung.n_candidates)
        n_asked = sum(map(len, entries.values()))
        is_shared = sum(each.n_resources == rung.n_resources for each in ladder.schedule.rungs) > 1
        if is_shared or search.finished:
            n_done = sum(len(ladder.finished(candidate, place)) for candidate in entries)
        else:
            n_done = n_asked if is_done else min(n_asked, tally.n_fits[rung.n_resources])
        n_fits = n_done if is_done else max(n_asked, n_candidates * rung.n_folds)
        rungs.append(
            RungProgress(
                n_candidates, rung.n_resources, rung.n_folds, n_done, n_fits, bool(entries), is_done
            )
        )
    return rungs
