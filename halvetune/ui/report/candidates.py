"""The report's table: each candidate where it got to."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from halvetune.results.rung_scores import RungScores
from halvetune.results.stored import StoredRun
from halvetune.ui import wording
from halvetune.ui.report.effects import is_number
from halvetune.ui.summary_words import has_winner


class Cell(NamedTuple):
    text: str = ""
    number: float | None = None  # What to sort by, in place of the text.


@dataclass(frozen=True)
class Table:
    headers: list[str]
    rows: list[list[Cell]]


def candidate_table(
    run: StoredRun, rungs: list[RungScores], params: dict[int, dict[str, Any]]
) -> Table:
    reached: dict[int, RungScores | None] = {}
    for rung in reversed(rungs):
        reached |= {c: rung for c in rung.standings if c not in reached}
    reached |= {candidate: None for candidate in params if candidate not in reached}
    outcomes, names = _outcomes(run), sorted({name for each in params.values() for name in each})
    best = run.summary["best_candidate"]
    in_order = sorted(reached, key=lambda c: (c != best, outcomes.get(c) == "failed"))
    rows = [
        [
            _count(rank),
            Cell(str(candidate), candidate),
            Cell(outcomes.get(candidate) or _stop(candidate, reached[candidate], run)),
            *_scores(candidate, reached[candidate]),
            *(_value(params[candidate][n]) if n in params[candidate] else Cell() for n in names),
        ]
        for rank, candidate in enumerate(in_order, start=1)
    ]
    resource = wording.resource_name(run.plan["resource"])
    headers = ["rank", "candidate", "outcome", "score", "spread", resource, "folds", "fit (s)"]
    return Table([*headers, *names], rows)


def _outcomes(run: StoredRun) -> dict[int, str]:
    """A failure counts only on a candidate's largest resource: more rows may have cured it."""
    furthest: dict[int, tuple[int, bool]] = {}
    for fit in run.fits:
        candidate, resource, _ = fit.result.job
        step = resource, bool(fit.result.error)
        furthest[candidate] = max(step, furthest.get(candidate, step))
    summary = run.summary
    return {
        **{candidate: "failed" for candidate, (_, has_failed) in furthest.items() if has_failed},
        **{rival["candidate"]: "too close to call" for rival in summary["too_close_to_call"]},
        summary["best_candidate"]: "winner" if has_winner(summary) else "leader",
    }


def _stop(candidate: int, rung: RungScores | None, run: StoredRun) -> str:
    if rung is None:
        return "unfinished"
    if run.summary["status"] != "complete":
        return "scored"
    if rung.n_resources < run.plan["rungs"][-1]["n_resources"]:
        return "cut"
    n_run = rung.standings[candidate].n_folds_run
    if n_run < run.summary["n_folds"]:
        return f"cut after {wording.counted(n_run, 'fold')}"
    return "finalist"


def _scores(candidate: int, rung: RungScores | None) -> list[Cell]:
    if rung is None:
        return [Cell()] * 5
    standing = rung.standings[candidate]
    return [
        Cell(wording.score(standing.score), standing.score),
        Cell(wording.difference(standing.spread), standing.spread)
        if len(rung.folds) > 1
        else Cell(),
        _count(rung.n_resources),
        _count(len(rung.folds)),
        Cell(wording.difference(standing.fit_seconds), round(standing.fit_seconds, 6)),
    ]


def _count(n: int) -> Cell:
    return Cell(f"{n:,}", n)


def _value(form: Any) -> Cell:
    return Cell(wording.value(form), form if is_number(form) else None)
