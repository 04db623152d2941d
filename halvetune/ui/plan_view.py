"""What `plan` prints: an answer to "what will this do?"."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from halvetune.ui import wording

_MOST_COLUMNS_NAMED = 30  # A wide table would fill the screen; --json has them all.


def print_plan(console: Console, plan: dict[str, Any]) -> None:
    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="dim", no_wrap=True)
    facts.add_column(overflow="fold")
    for label, lines in _facts(plan):
        for place, line in enumerate(lines):
            facts.add_row("" if place else label, wording.printable(line))
    parts: list[Table | str] = [facts, "", _rungs(plan), "", *_work(plan)]
    for part in parts:
        for segments in console.render_lines(part, pad=False) or [[]]:
            text = Text.assemble(*((each.text, each.style or "") for each in segments))
            text.rstrip()  # Tables pad their last column.
            console.print(text, soft_wrap=True)


def _facts(plan: dict[str, Any]) -> Iterator[tuple[str, list[str]]]:
    folds = plan["folds"]
    yield "data", _data(plan["data"])
    yield "notes", plan["notes"]
    yield "columns", _treatments(plan["data"]["treatments"])
    yield "model", [plan["estimator"]]
    for place, space in enumerate(plan["space"]):
        yield "or" if place else "space", [f"{name}: {values}" for name, values in space.items()]
    yield "scoring", [", ".join(plan["scoring"])]
    shuffled = ", shuffled" if folds["shuffled"] else ""
    yield "folds", [f"{folds['n_folds']} by {folds['splitter']}{shuffled}"]
    factor = "" if plan["method"] == "full" else f", factor {plan['factor']:g}"
    yield "method", [plan["method"] + factor]
    if plan["n_probed"]:
        probed = wording.counted(plan["n_probed"], "candidate")
        yield "", [f"{probed} first check whether the folds agree; if not, cuts use more folds"]


def _data(data: dict[str, Any]) -> list[str]:
    features = wording.counted(data["n_features"], "feature")
    size = f"{wording.counted(data['n_rows'], 'row')}, {features}"
    test = f", and {data['n_test_rows']:,} test rows set aside" if data["n_test_rows"] else ""
    roles = ("target", "positive", "groups", "weights", "time")
    facts = [f"{role} {wording.value(data[role])}" for role in roles if data[role] is not None]
    if data["n_classes"]:
        facts.append(f"{data['n_classes']} classes (the rarest {data['rarest_share']:.1%})")
    return [f"{data['source']}: {size}{test}", *([", ".join(facts)] if facts else [])]


def _treatments(treatments: dict[str, str]) -> list[str]:
    columns = defaultdict(list)
    for name, treatment in treatments.items():
        columns[treatment].append(name)
    lines = []
    for treatment, names in columns.items():
        n_more = len(names) - _MOST_COLUMNS_NAMED
        more = f" and {n_more:,} more" if n_more > 0 else ""
        lines.append(f"{treatment}: {', '.join(names[:_MOST_COLUMNS_NAMED])}{more}")
    return lines


def _rungs(plan: dict[str, Any]) -> Table:
    table = Table(box=None, header_style="dim", pad_edge=False)
    candidates = "candidates (expected)" if plan["expected"] else "candidates"
    for header in ("rung", candidates, wording.resource_name(plan["resource"]), "folds"):
        table.add_column(header, justify="right")
    for place, rung in enumerate(plan["rungs"]):
        numbers = (place, rung["n_candidates"], rung["n_resources"], rung["n_folds"])
        table.add_row(*(f"{number:,}" for number in numbers))
    return table


def _work(plan: dict[str, Any]) -> Iterator[str]:
    fits = wording.counted(plan["n_fits"], "fit")
    text = f"About {fits}" if plan["expected"] else fits
    if plan["share_of_full_search"] < 1:
        text += f", {plan['share_of_full_search']:.1%} of the work of a full search"
    if plan["open_ended"]:
        text += f"; more candidates are drawn until {wording.duration(plan['time_budget'])} are up"
    yield f"{text}."
    if "estimated_seconds" in plan:
        yield f"Estimated time: {_estimate(plan)}."


def _estimate(plan: dict[str, Any]) -> str:
    if plan["estimated_seconds"] is None:
        return f"unknown, as every timed fit failed ({wording.printable(plan['estimate_error'])})"
    time = wording.duration(plan["estimated_seconds"])
    if plan["estimated_from"] == "budget":
        return f"{time}, the time budget"
    time += f" with {wording.counted(plan['estimated_jobs'], 'job')}"
    return time if plan["estimated_from"] == "fits" else f"{time} or far more; no fit ended in time"
