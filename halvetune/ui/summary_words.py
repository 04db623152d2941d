"""A run's summary in words: at its close, in `show` and in the report."""

from collections.abc import Iterator
from enum import StrEnum, auto
from typing import Any

from halvetune.results.summary_keys import has_whole_score, names_a_winner
from halvetune.ui import wording


class Label(StrEnum):
    """Of the lines that are set apart from the others."""

    NOTE = auto()
    CLOSE = auto()
    EDGE = auto()
    FAILED = auto()
    WARNED = auto()
    STATE = auto()
    ERROR = auto()
    FOLDER = auto()


Line = tuple[str, str]  # A label, and its text.

_MOST_MESSAGES = 3  # Of each kind, to keep the winner on the screen. The report has more.
_LONGEST_MESSAGE = 200  # Characters, for the same reason.
_ENDINGS = {
    "budget": ", ended by its time budget",
    "interrupted": ", interrupted",
    "running": " so far",
}


def has_winner(summary: dict[str, Any]) -> bool:
    has_ended = summary["status"] not in ("interrupted", "running")
    return bool(has_ended and (has_whole_score(summary) or names_a_winner(summary)))


def headline(summary: dict[str, Any]) -> str:
    if summary["best_params"] is None:
        return "No winner" if summary["error"] else "No score yet"
    title = "Winner" if has_winner(summary) else "Leader so far"
    return f"{title}: candidate {summary['best_candidate']}"


def summary_lines(summary: dict[str, Any]) -> Iterator[Line]:
    if summary["best_score"] is not None:
        yield from _scores(summary)
    yield from cautions(summary)
    for label, messages in (
        (Label.FAILED, summary["failures"]),
        (Label.WARNED, summary["warnings"]),
    ):
        for each in messages[:_MOST_MESSAGES]:
            message = wording.shortened(" ".join(each["message"].split()), _LONGEST_MESSAGE)
            yield label, f"{wording.counted(each['count'], 'fit')}: {message}"
        if messages[_MOST_MESSAGES:]:
            yield label, "and in other ways, which `halvetune report` lists"
    yield "search", work_done(summary)
    yield Label.FOLDER, summary["out"]


def cautions(summary: dict[str, Any]) -> Iterator[Line]:
    """What to know before trusting the winner."""
    if names_a_winner(summary) and not has_whole_score(summary):
        fix = "run it again, to go on"
        yield Label.NOTE, f"time ran out, so the score is incomplete and passes no gate; {fix}"
    for name in summary["baseline"]:
        if (ahead := gain(summary, name)) is None:
            continue
        if ahead <= 0:
            yield Label.NOTE, f"the winner does not beat the {name} model"
        elif name in summary.get("baselines_too_close", ()):
            yield Label.NOTE, f"the gain over the {name} model is within the folds' noise"
    for rival in summary["too_close_to_call"][:_MOST_MESSAGES]:
        side = "behind" if rival["gap"] > 0 else "ahead"
        gap = f"{wording.difference(abs(rival['gap']))} {side}" if rival["gap"] else "level"
        folds = wording.counted(rival["n_folds"], "fold")
        yield Label.CLOSE, f"candidate {rival['candidate']} is too close to call: {gap} on {folds}"
    if others := [str(each["candidate"]) for each in summary["too_close_to_call"][_MOST_MESSAGES:]]:
        yield Label.CLOSE, f"also too close, of the five best rivals: {' and '.join(others)}"
    for sentence in summary["at_edges"]:
        yield Label.EDGE, sentence


def plan_lines(plan: dict[str, Any]) -> Iterator[Line]:
    data = plan["data"]
    yield "model", f"{plan['estimator']}, by {plan['method']}"
    yield "data", f"{data['source']}, {wording.counted(data['n_rows'], 'row')}"


def state_lines(summary: dict[str, Any], plan: dict[str, Any]) -> Iterator[Line]:
    """Why there is no final result, if there is none."""
    about = "about " if plan["expected"] else ""
    planned = f"{summary['n_fits']:,} of {about}{plan['n_fits']:,} fits"
    is_on_plan = not plan["open_ended"] and summary["n_fits"] <= plan["n_fits"]
    progress = f" at {planned}" if is_on_plan else ""
    if summary["status"] == "running":
        yield Label.STATE, f"still running{progress}"
    elif summary["status"] == "interrupted":
        yield Label.STATE, f"stopped{progress}; repeat its run command to go on"
    elif summary["error"]:
        yield Label.ERROR, summary["error"].partition("\n")[0]


def work_done(summary: dict[str, Any]) -> str:
    fits = wording.counted(summary["n_fits"], "fit")
    candidates = wording.counted(summary["n_candidates"], "candidate")
    ending = _ENDINGS.get(summary["status"], "")
    return f"{fits} of {candidates} in {wording.duration(summary['elapsed_seconds'])}{ending}"


def gain(summary: dict[str, Any], baseline: str) -> float | None:
    """None for a mere leader, whose folds or resource may not be the baseline's."""
    best, other = summary["best_score"], summary["baseline"][baseline]
    are_finite = isinstance(best, float) and isinstance(other, float)
    return best - other if has_winner(summary) and has_whole_score(summary) and are_finite else None


def score_text(stored: float | str | None) -> str:
    """JSON holds NaN as null, and an infinity as text."""
    return wording.score(stored) if isinstance(stored, int | float) else stored or "not a number"


def score_basis(summary: dict[str, Any]) -> str:
    n_run, n_folds = summary["best_n_folds"], summary["n_folds"]
    folds = wording.counted(n_folds, "fold")
    if n_run < n_folds:
        folds = f"{n_run} of {folds}"
    n_used = summary["best_n_resources"]
    n_most = summary.get("max_resources", n_used)
    resource = f"{n_used:,} of {n_most:,}" if n_used < n_most else f"{n_used:,}"
    return f"over {folds}, {resource} {wording.resource_name(summary['resource'])}"


def score_spread(summary: dict[str, Any]) -> str | None:
    """One fold has none."""
    spread = summary["best_score_std"]
    return (
        wording.difference(spread) if summary["best_n_folds"] > 1 and spread is not None else None
    )


def _scores(summary: dict[str, Any]) -> Iterator[Line]:
    spread = score_spread(summary)
    mean = score_text(summary["best_score"]) + (f" +/- {spread}" if spread else "")
    yield "score", f"{summary['scoring']} {mean} {score_basis(summary)}"
    if tests := summary["test_scores"]:
        yield "test", ", ".join(f"{name} {score_text(score)}" for name, score in tests.items())
    if summary["best_rounds"]:
        yield "rounds", f"{summary['best_rounds']}, by early stopping"
    for name, other in summary["baseline"].items():
        ahead = gain(summary, name)
        compared = "" if ahead is None else f" (the winner: {wording.difference(ahead, '+')})"
        yield name, score_text(other) + compared
