"""`--min-score` and `--max-drop`, and the earlier run that `--from` names."""

import math
from pathlib import Path
from typing import Any

from halvetune.errors import GateError, HalvetuneError, as_yaml
from halvetune.keys.scalars import read_scalar
from halvetune.results.folder import RunFolder
from halvetune.results.stored import header_of
from halvetune.results.summary_keys import has_whole_score, names_a_winner

Summary = dict[str, Any]

# With another column in one of these roles, a score answers another question.
_ROLES = ("target", "weights", "groups", "time")
# Labels that would not have been the positive one where `data.positive` was left out.
_NEGATIVE_BY_DEFAULT = ("0", "-1", "false")


def earlier_run(path: Path) -> Summary:
    folder = RunFolder(path)
    try:
        folder.settle()
        summary = folder.summary()
    except OSError as error:
        raise HalvetuneError(f"--from: cannot read {path}: {error.strerror or error}") from error
    if summary is None:
        fix = "name a run's folder, or run it again to make its summary"
        raise HalvetuneError(f"--from: {path} is not a run that has ended; {fix}")
    if not names_a_winner(summary):
        raise HalvetuneError(f"--from: the run in {path} has no winner; finish it, or name another")
    return summary | {"out": str(path)}


def check_comparable(earlier: Summary, header: dict[str, Any], has_test_score: bool) -> str | None:
    """Raises if `--max-drop` cannot compare the runs; else gives any doubt about doing so."""
    _require_same_scoring(earlier, header["plan"]["scoring"][0], has_test_score)
    if not (has_test_score or has_whole_score(earlier)):
        problem = "the earlier run's budget ended before its winner's score was complete"
        raise HalvetuneError(f"--max-drop: {problem}; run that one again, to go on")
    before = header_of(RunFolder(Path(earlier["out"])))
    _require_same_roles(before["plan"]["data"], header["plan"]["data"])
    return _doubt_about_floor(earlier, before, header)


def _require_same_scoring(earlier: Summary, scoring: str, has_test_score: bool) -> None:
    if earlier["scoring"] != scoring:
        problem = f"the earlier run scored {earlier['scoring']}, and this one scores {scoring}"
        raise HalvetuneError(f"--max-drop: {problem}; give both the same scoring")
    if (earlier["test_score"] is not None) != has_test_score:
        problem = "only one of the two runs has a test score"
        fix = "give both data.test, or neither; a run with `refit: false` has none"
        raise HalvetuneError(f"--max-drop: {problem}; {fix}")


def _require_same_roles(before: dict[str, Any], now: dict[str, Any]) -> None:
    changed = [role for role in _ROLES if before[role] not in (now[role], [now[role]])]
    if _differ_in_positive(before["positive"], now["positive"]):
        changed.append("positive")
    if changed:
        role = changed[0]
        problem = f"data.{role} was {as_yaml(before[role])} and is now {as_yaml(now[role])}"
        raise HalvetuneError(
            f"--max-drop: {problem}, so the scores do not compare; "
            "give both runs the same, or leave --max-drop out this once"
        )


def _doubt_about_floor(
    earlier: Summary, before: dict[str, Any], header: dict[str, Any]
) -> str | None:
    """Why an unchanged model may score differently than in the earlier run."""
    old, new = (each["fingerprint"]["spec"] for each in (before, header))
    is_drawn = header["plan"]["data"]["n_test_rows"] and not header["plan"]["data"]["test_file"]
    if is_drawn and earlier["versions"]["halvetune"] == "0.1.0":
        cause = "halvetune 0.1.0 drew other test rows"
    elif is_drawn and any(old[key] != new[key] for key in ("data.test", "random_state")):
        cause = "another data.test or random_state draws other test rows"
    elif (
        earlier["test_score"] is None
        and earlier["status"] == "budget"
        and (earlier["best_n_resources"] < earlier["max_resources"])
    ):
        cause = "the earlier run's budget ended below the full resource"
    else:
        return None
    return f"--max-drop is less exact this time, as {cause}"


def _differ_in_positive(first: Any, second: Any) -> bool:
    given = [label for label in (first, second) if label is not None]
    spellings = [str(label).removesuffix(".0") for label in given]
    if len(given) == 1:
        return spellings[0].lower() in _NEGATIVE_BY_DEFAULT
    return first != second and len(set(spellings)) > 1


def check_gates(
    summary: Summary, min_score: float | None, earlier: Summary | None, max_drop: float | None
) -> None:
    name = "test_score" if summary["test_scores"] else "best_score"
    score = _number(summary[name])
    floors = {f"--min-score {min_score}": min_score}
    if earlier and max_drop is not None:
        before = _number(earlier[name])
        floors[f"the earlier run's {before:.6g} less --max-drop {max_drop}"] = before - max_drop
    is_whole = score is not None and has_whole_score(summary)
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
