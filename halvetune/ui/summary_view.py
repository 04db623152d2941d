"""The closing summary."""

from collections.abc import Iterator
from typing import Any

from rich.console import Console
from rich.text import Text

from halvetune.ui import wording

_MOST_MESSAGES = 3
_LABEL_WIDTH = 10
_WARNING_LABELS = ("note", "close", "edge", "failed", "warned")
_ENDINGS = {"budget": ", ended by its time budget", "interrupted": ", interrupted"}


def print_summary(console: Console, summary: dict[str, Any]) -> None:
    if summary["best_params"] is not None:
        has_won = (
            summary["status"] != "interrupted" and summary["best_n_folds"] == summary["n_folds"]
        )
        title = "Winner" if has_won else "Leader so far"
        console.print(f"{title}: candidate {summary['best_candidate']}", style="bold green")
        for line in summary["best_params_yaml"].splitlines():
            console.print(f"  {wording.printable(line)}", soft_wrap=True)
        console.print()
    for label, text in summary_lines(summary):
        style = "yellow" if label in _WARNING_LABELS else "dim"
        line = Text.assemble((label.ljust(_LABEL_WIDTH), style), wording.printable(text))
        console.print(line, soft_wrap=True)


def summary_lines(summary: dict[str, Any]) -> Iterator[tuple[str, str]]:
    if summary["best_score"] is not None:
        yield from _scores(summary)
    for rival in summary["too_close_to_call"][:_MOST_MESSAGES]:
        gap = f"{rival['gap']:.2g} behind on {wording.counted(rival['n_folds'], 'fold')}"
        yield "close", f"candidate {rival['candidate']} is too close to call: {gap}"
    for sentence in summary["at_edges"]:
        yield "edge", sentence
    for label, messages in (("failed", summary["failures"]), ("warned", summary["warnings"])):
        for each in messages[:_MOST_MESSAGES]:
            yield label, f"{wording.counted(each['count'], 'fit')}: {each['message']}"
    work = f"{wording.counted(summary['n_fits'], 'fit')} of "
    work += wording.counted(summary["n_candidates"], "candidate")
    ending = _ENDINGS.get(summary["status"], "")
    yield "search", f"{work} in {wording.duration(summary['elapsed_seconds'])}{ending}"
    yield "folder", summary["out"]


def _scores(summary: dict[str, Any]) -> Iterator[tuple[str, str]]:
    best = summary["best_score"]
    mean = f"{summary['scoring']} {wording.score(best)} +/- {summary['best_score_std']:.2g}"
    resource = f"{summary['best_n_resources']:,} {wording.resource_name(summary['resource'])}"
    yield "score", f"{mean} over {wording.counted(summary['best_n_folds'], 'fold')}, {resource}"
    if summary["test_score"] is not None:
        yield "test", wording.score(summary["test_score"])
    if summary["best_rounds"]:
        yield "rounds", f"{summary['best_rounds']}, by early stopping"
    for name, other in summary["baseline"].items():
        yield name, f"{wording.score(other)} (the winner: {best - other:+.2g})"
        if best <= other:
            yield "note", f"the winner does not beat the {name} model"
