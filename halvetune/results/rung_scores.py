"""The journal's scores, sorted into rungs within which they compare: same resource, same folds."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean, median_high
from typing import Any

from halvetune.results.journal import Fit
from halvetune.results.stored import StoredRun

Scored = dict[int, dict[int, Fit]]  # At one resource: by candidate, then by fold.


@dataclass(frozen=True, slots=True)
class Standing:
    score: float
    spread: float
    fit_seconds: float
    at: float  # When its last fold came in.
    n_folds_run: int  # At this resource; a finalist that was dropped has more than its rung.


@dataclass(frozen=True)
class RungScores:
    n_resources: int
    folds: frozenset[int]
    standings: dict[int, Standing]  # By candidate, best first.

    @property
    def scores(self) -> list[float]:
        return [standing.score for standing in self.standings.values()]


def rung_scores(run: StoredRun) -> list[RungScores]:
    """The rungs on which some candidate has all its scores, lowest first."""
    scored: dict[int, Scored] = defaultdict(lambda: defaultdict(dict))
    for fit in run.fits:
        candidate, resource, fold = fit.result.job
        if not fit.result.job.is_baseline and math.isfinite(fit.result.score):
            scored[resource][candidate][fold] = fit
    rungs: dict[tuple[int, frozenset[int]], RungScores] = {}
    for resource, n_folds in _shapes(run, scored):
        folds = _usual_folds(scored[resource], n_folds)
        standings = {
            candidate: _standing(fits, folds)
            for candidate, fits in scored[resource].items()
            if folds <= fits.keys()
        }
        if standings and len(folds) >= n_folds:
            ranked = sorted(standings.items(), key=lambda each: (-each[1].score, each[0]))
            rungs[resource, folds] = RungScores(resource, folds, dict(ranked))
    return list(rungs.values())


def candidate_params(run: StoredRun) -> dict[int, dict[str, Any]]:
    """Without the resource, which may be a parameter too."""
    fits = (fit for fit in run.fits if not fit.result.job.is_baseline)
    latest = {fit.result.job.candidate: fit.params for fit in fits}
    resource = run.plan["resource"]
    return {
        candidate: {name: form for name, form in params.items() if name != resource}
        for candidate, params in sorted(latest.items())
    }


def _shapes(run: StoredRun, scored: dict[int, Scored]) -> list[tuple[int, int]]:
    """Each rung's resource and number of folds."""
    shapes = {(rung["n_resources"], rung["n_folds"]) for rung in run.plan["rungs"]}
    for resource, candidates in scored.items():
        # Fits go fold by fold, so a rung that was left half-way is shown on the folds it has.
        n_usual = median_high(map(len, candidates.values()))
        if all(n_usual < n_folds for planned, n_folds in shapes if planned == resource):
            shapes.add((resource, n_usual))
    if run.summary["status"] == "budget" and run.summary["best_score"] is not None:
        # When time is up, the leader gets its remaining folds wherever it stands.
        shapes.add((run.summary["best_n_resources"], run.summary["best_n_folds"]))
    return sorted(shapes)


def _usual_folds(scored: Scored, n_planned: int) -> frozenset[int]:
    """`race` picks its folds as it goes, and may take more of them than it planned."""
    counts = Counter(fold for fits in scored.values() for fold in fits)
    fewest = min((count for _, count in counts.most_common(n_planned)), default=0)
    return frozenset(fold for fold, count in counts.items() if count >= fewest)


def _standing(fits: dict[int, Fit], folds: frozenset[int]) -> Standing:
    counted = [fits[fold] for fold in sorted(folds)]
    scores = [fit.result.score for fit in counted]
    mean = fmean(scores)
    return Standing(
        score=mean,
        spread=math.dist(scores, [mean] * len(scores)) / math.sqrt(len(scores)),
        fit_seconds=fmean(fit.result.fit_seconds for fit in counted),
        at=max((fit.at for fit in counted), default=0.0),
        n_folds_run=len(fits),
    )
