"""`--min-score` and `--max-drop`, and the earlier run that `--from` names."""

import math
from pathlib import Path
from typing import Any

from halvetune.errors import GateError, HalvetuneError
from halvetune.results.folder import RunFolder
from halvetune.spec.scalars import read_scalar

Summary = dict[str, Any]

_NEEDED = {"status", "error", "scoring", "best_params_yaml", "best_score", "test_score"}


def earlier_run(path: Path) -> Summary:
    summary = RunFolder(path).summary() if path.is_dir() else None
    if summary is None or not summary.keys() >= _NEEDED:
        raise HalvetuneError(f"--from: {path} is not a run that has ended; name a run's folder")
    if summary["status"] not in ("complete", "budget") or summary["error"]:
        raise HalvetuneError(f"--from: the run in {path} has no winner; finish it, or name another")
    return summary


def require_comparable(earlier: Summary, scoring: str, has_test_score: bool) -> None:
    if earlier["scoring"] != scoring:
        problem = f"the earlier run scored {earlier['scoring']}, and this one scores {scoring}"
        raise HalvetuneError(f"--max-drop: {problem}; give both the same scoring")
    if (earlier["test_score"] is not None) != has_test_score:
        problem = "only one of the two runs has a test score"
        raise HalvetuneError(f"--max-drop: {problem}; give both data.test, or neither")


def check_gates(
    summary: Summary, min_score: float | None, earlier: Summary | None, max_drop: float | None
) -> None:
    name = "test_score" if summary["test_scores"] else "best_score"
    score = _number(summary[name])
    floors = {f"--min-score {min_score}": min_score}
    if earlier and max_drop is not None:
        before = _number(earlier[name])
        floors[f"the earlier run's {before:.6g} less --max-drop {max_drop}"] = before - max_drop
    is_whole = score is not None and summary["best_n_folds"] == summary["n_folds"]
    failed = [
        gate
        for gate, floor in floors.items()
        if floor is not None and not (is_whole and _reaches(score, floor))
    ]
    if failed:
        verdict = f"is {score:.6g}, below" if is_whole else "is incomplete, so it cannot pass"
        raise GateError(f"{name} {verdict} {' and '.join(failed)}", summary)


def _number(stored: Any) -> Any:
    """JSON holds an infinity as text."""
    return read_scalar(stored) if isinstance(stored, str) else stored


def _reaches(score: float, floor: float) -> bool:
    # In floats, 0.8 - 0.1 is above 0.7.
    return score >= floor or math.isclose(score, floor, rel_tol=1e-12)
