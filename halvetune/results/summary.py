"""`summary.json`: how a run ended, who won, and how sure that is."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from halvetune.engine.jobs import BASELINES, Job, Result, mean_rounds
from halvetune.engine.ladder import Entry, Ladder
from halvetune.keys.scalars import write_yaml
from halvetune.results.folder import LOG
from halvetune.results.tally import Tally

if TYPE_CHECKING:  # It imports scikit-learn, which `show` does without.
    from halvetune.fitting.parcel import Parcel

_N_RIVALS = 5  # More would lengthen the summary with ever less likely ones.
_CONFIDENCE = 0.95  # The customary level; a higher one calls more leads noise.

_Test = Callable[[NDArray[np.float64]], bool]


@dataclass(frozen=True)
class Ending:
    leader: Entry | None  # The winner, or else the best so far.
    seconds: float
    interrupted: bool
    winner: Entry | None = None
    refit: Result | None = None
    model: "Parcel | None" = None
    out_of_time: bool = False
    n_too_slow: int = 0  # Fits that were stopped so that the others had time.
    fatal: str | None = None  # Why the search was stopped.
    at_edges: Sequence[str] = ()


@np.errstate(over="ignore", invalid="ignore")  # The squares of a diverged score may be infinite.
def summarize(
    ending: Ending,
    ladder: Ladder,
    tally: Tally,
    forms: Callable[[Job], dict[str, Any]],
    header: dict[str, Any],
) -> dict[str, Any]:
    """`header` is the journal's."""
    scorers, winner = header["plan"]["scoring"], ending.winner
    is_noise = partial(_is_noise, folds=header["plan"]["folds"])
    status, error = _status(ending, tally)
    shown = ending.winner if status == "failed" else ending.leader
    test_scores = dict(zip(scorers, ending.refit.scores if ending.refit else (), strict=False))
    return {
        "status": status,
        "error": error,
        **_best(shown, ending.refit, ladder, forms),
        "test_score": test_scores.get(scorers[0]),
        "test_scores": test_scores,
        "scoring": scorers[0],
        "method": ladder.schedule.method,
        "n_folds": ladder.schedule.n_folds,
        "max_resources": ladder.schedule.rungs[-1].n_resources,
        "n_candidates": len({entry.candidate for entry in ladder.begun_entries()}),
        "n_fits": tally.n_fits.total(),
        "n_failed": tally.failures.total(),
        "failures": tally.failures.grouped(),
        "warnings": [*_too_slow(ending.n_too_slow), *tally.warnings.grouped()],
        "baseline": _baseline(ladder),
        "baselines_too_close": _baselines_too_close(winner, ladder, is_noise) if winner else [],
        "too_close_to_call": _too_close(winner, ladder, forms, is_noise) if winner else [],
        "at_edges": list(ending.at_edges),
        "resource": header["plan"]["resource"],
        "has_model": ending.model is not None,
        "elapsed_seconds": round(ending.seconds, 3),
        "versions": header["fingerprint"]["versions"],
    }


def _too_slow(n_fits: int) -> list[dict[str, Any]]:
    message = "stopped as too slow for time_budget; to score their candidates, raise or remove it"
    return [{"message": message, "count": n_fits}] if n_fits else []


def _status(ending: Ending, tally: Tally) -> tuple[str, str | None]:
    """The status, and why there is no usable winner if there is none."""
    see_log = f"; {LOG} has the traceback"
    if ending.interrupted:
        return "interrupted", None
    if ending.fatal:
        return "failed", f"{ending.fatal}{see_log}"
    if ending.refit and ending.refit.error:
        return "failed", f"the winner's refit failed: {ending.refit.error}{see_log}"
    if ending.winner:
        return "budget" if ending.out_of_time else "complete", None
    if ending.out_of_time:
        fix = "raise time_budget, or run it again, without --fresh, to go on"
        return "budget", f"the budget ended before any candidate could be fitted in full; {fix}"
    causes = "".join(f"\n  {f['count']} x {f['message']}" for f in tally.failures.grouped(5))
    return "failed", f"no candidate could be scored on the last rung{see_log}{causes}"


def _best(
    entry: Entry | None,
    refit: Result | None,
    ladder: Ladder,
    forms: Callable[[Job], dict[str, Any]],
) -> dict[str, Any]:
    results = ladder.finished(*entry) if entry else []
    jobs = [result.job for result in results]
    scores = [result.score for result in results if not result.error]
    # A short budget may have hurried the refit, or left a winner that only had a lower resource.
    rounds = refit.rounds if refit and refit.rounds else mean_rounds(results)
    params = forms(refit.job if refit else jobs[0]) if scores else None
    return {
        "best_params": params,
        # JSON cannot say {0: 1}, as a class_weight does.
        "best_params_yaml": write_yaml(params) if scores else None,
        "best_score": float(np.mean(scores)) if scores else None,
        "best_score_std": float(np.std(scores)) if scores else None,
        "best_n_resources": jobs[0].resource if scores else None,
        "best_n_folds": len(scores),
        "best_candidate": entry.candidate if entry and scores else None,
        "best_rounds": rounds,
    }


def _baseline(ladder: Ladder) -> dict[str, float]:
    means = {
        name: float(np.mean(ladder.fold_scores(candidate, ladder.top, ladder.all_folds)))
        for candidate, name in BASELINES.items()
    }
    return {name: mean for name, mean in means.items() if not math.isnan(mean)}


def _too_close(
    winner: Entry, ladder: Ladder, forms: Callable[[Job], dict[str, Any]], is_noise: _Test
) -> list[dict[str, Any]]:
    """Finalists whose gap to the winner, fold by fold, is within its own noise."""
    close, seen = [], {ladder.jobs(*winner, [0])[0]}
    for rival in ladder.ranked(winner.rung)[: _N_RIVALS + 1]:
        folds, job = ladder.entries[winner.rung][rival], ladder.jobs(rival, winner.rung, [0])[0]
        if job in seen or len(folds) < 2:
            continue
        seen.add(job)
        gaps = np.array(ladder.fold_scores(*winner, folds))
        gaps -= ladder.fold_scores(rival, winner.rung, folds)
        if is_noise(gaps):
            gap = {"gap": float(gaps.mean()), "n_folds": len(folds)}
            close.append({"candidate": rival, "params": forms(job), **gap})
    return close


def _baselines_too_close(winner: Entry, ladder: Ladder, is_noise: _Test) -> list[str]:
    scores = np.array(ladder.fold_scores(*winner, ladder.all_folds))
    return [
        name
        for candidate, name in BASELINES.items()
        if is_noise(scores - ladder.fold_scores(candidate, ladder.top, ladder.all_folds))
    ]


def _is_noise(gaps: NDArray[np.float64], folds: dict[str, Any]) -> bool:
    """Whether a lead, given fold by fold, fails a one-sided paired t-test.

    Folds share training rows, so the variance is corrected as Nadeau and Bengio (2003) do.
    """
    from scipy.special import stdtrit  # Slow to import, and `show` can do without.

    if len(gaps) < 2 or not np.isfinite(gaps.sum()):
        return False
    error = gaps.std(ddof=1) * math.sqrt(1 / len(gaps) + folds["scored_per_trained"])
    return bool(gaps.mean() <= stdtrit(len(gaps) - 1, _CONFIDENCE) * error)
