"""The report's table: each candidate where it got to."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from halvetune.engine.ladder import Entry
from halvetune.results.rung_scores import fold_means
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


def candidate_params(run: StoredRun) -> dict[int, dict[str, Any]]:
    """Without the resource, which may be a parameter too."""
    resource = run.plan["resource"]
    return {
        candidate: {n: form for n, form in run.history.params(entry).items() if n != resource}
        for candidate, entry in _furthest(run).items()
    }


def candidate_table(run: StoredRun, params: dict[int, dict[str, Any]]) -> Table:
    names = sorted({name for each in params.values() for name in each})
    rows = [
        [
            _count(rank),
            Cell(str(candidate), candidate),
            Cell(_outcome(run, entry)),
            *_scores(run, entry),
            *(_value(params[candidate][n]) if n in params[candidate] else Cell() for n in names),
        ]
        for rank, (candidate, entry) in enumerate(_furthest(run).items(), start=1)
    ]
    resource = wording.resource_name(run.plan["resource"])
    headers = ["rank", "candidate", "outcome", "score", "spread", resource, "folds", "fit (s)"]
    return Table([*headers, *names], rows)


def _furthest(run: StoredRun) -> dict[int, Entry]:
    """Each candidate's first entry in the ranking, in that order."""
    furthest: dict[int, Entry] = {}
    for entry in run.history.ladder.ranking(run.history.winner):
        furthest.setdefault(entry.candidate, entry)
    return furthest


def _outcome(run: StoredRun, entry: Entry) -> str:
    summary, ladder = run.summary, run.history.ladder
    if entry.candidate == summary["best_candidate"]:
        return "winner" if has_winner(summary) else "leader"
    if any(rival["candidate"] == entry.candidate for rival in summary["too_close_to_call"]):
        return "too close to call"
    if not ladder.is_scored(entry):
        return "unfinished" if ladder.is_promising(*entry) else "failed"
    if summary["status"] != "complete":
        return "scored"
    rungs, n_run = ladder.schedule.rungs, len(ladder.finished(*entry))
    if rungs[entry.rung].n_resources < rungs[-1].n_resources:
        return "cut"
    if n_run < summary["n_folds"]:
        return f"cut after {wording.counted(n_run, 'fold')}"
    return "finalist"


def _scores(run: StoredRun, entry: Entry) -> list[Cell]:
    ladder = run.history.ladder
    results = ladder.finished(*entry)
    size = [_count(results[0].job.resource), _count(len(results))]
    if not ladder.is_promising(*entry):
        return [Cell(), Cell(), *size, Cell()]
    means = fold_means([run.history.fits[result.job] for result in results])
    return [
        Cell(wording.score(means.score), means.score),
        Cell(wording.difference(means.spread), means.spread) if len(results) > 1 else Cell(),
        *size,
        Cell(wording.difference(means.fit_seconds), round(means.fit_seconds, 6)),
    ]


def _count(n: int) -> Cell:
    return Cell(f"{n:,}", n)


def _value(form: Any) -> Cell:
    return Cell(wording.value(form), form if is_number(form) else None)
