"""The ladder's scores in groups within which they compare: same resource, same folds."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import fmean

from halvetune.engine.ladder import Entry, Ladder
from halvetune.results.history import History
from halvetune.results.records import Fit


@dataclass(frozen=True, slots=True)
class FoldMeans:
    """Of one candidate's fits on some folds."""

    score: float
    spread: float
    fit_seconds: float
    at: float  # When the last of them came in.


@dataclass(frozen=True)
class RungScores:
    n_resources: int
    folds: frozenset[int]
    means: dict[int, FoldMeans]  # By candidate, in the order of the ladder's ranking.

    @property
    def scores(self) -> list[float]:
        return [each.score for each in self.means.values()]


def rung_scores(history: History) -> list[RungScores]:
    """Lowest first. Rungs that repeat both resource and folds are one, and so are twins."""
    ladder, by_rung = history.ladder, defaultdict(list)
    for entry in ladder.ranking(history.winner):
        by_rung[entry.rung].append(entry)
    groups: dict[tuple[int, frozenset[int]], dict[int, FoldMeans]] = defaultdict(dict)
    for rung, entries in sorted(by_rung.items()):
        resource = ladder.schedule.rungs[rung].n_resources
        for folds in _folds_to_compare(ladder, rung, entries):
            for candidate, fits in _scored_on(history, entries, folds):
                groups[resource, folds].setdefault(candidate, fold_means(fits))
    return [RungScores(*shape, means) for shape, means in groups.items()]


def fold_means(fits: list[Fit]) -> FoldMeans:
    scores = [fit.result.score for fit in fits]
    mean = fmean(scores)
    return FoldMeans(
        score=mean,
        spread=math.dist(scores, [mean] * len(scores)) / math.sqrt(len(scores)),
        fit_seconds=fmean(fit.result.fit_seconds for fit in fits),
        at=max(fit.at for fit in fits),
    )


def _folds_to_compare(ladder: Ladder, rung: int, entries: list[Entry]) -> list[frozenset[int]]:
    scored = [entry for entry in entries if ladder.is_scored(entry)]
    unfinished = [e for e in entries if not ladder.is_scored(e) and ladder.is_promising(*e)]
    # Fits go fold by fold, so a rung that was left half-way is also shown on the folds it has.
    partial = _commonest_folds(ladder, unfinished) if len(unfinished) > len(scored) else []
    if ladder.schedule.rungs[rung].n_folds == len(ladder.all_folds):
        return [*partial, frozenset(ladder.all_folds)]
    # `race` picks its folds as it goes, and may take more of them than it planned.
    return [*partial, *_commonest_folds(ladder, scored)]


def _commonest_folds(ladder: Ladder, entries: list[Entry]) -> list[frozenset[int]]:
    """One set of folds, or none without entries."""
    counts = Counter(frozenset(r.job.fold for r in ladder.finished(*each)) for each in entries)
    return [folds for folds, _ in counts.most_common(1)]


def _scored_on(
    history: History, entries: list[Entry], folds: Iterable[int]
) -> Iterator[tuple[int, list[Fit]]]:
    seen = set()
    for entry in entries:
        jobs = history.ladder.jobs(*entry, sorted(folds))
        fits = [history.fits[job] for job in jobs if job in history.fits]
        is_scored = len(fits) == len(jobs) and all(math.isfinite(f.result.score) for f in fits)
        if is_scored and jobs[0] not in seen:
            seen.add(jobs[0])
            yield entry.candidate, fits
