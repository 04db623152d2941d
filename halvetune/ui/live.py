"""The live table."""

import math
from collections import Counter
from typing import Any

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from halvetune.results.progress import Progress, RungProgress
from halvetune.ui import wording
from halvetune.ui.plain import Quiet, headline, opening_notes

# A table that is taller than the terminal cannot be redrawn in place, so each part has a limit.
_MOST_RUNGS = 8
_MOST_FAILURES = 2
_MOST_LEADERS = 8
_FRAME_LINES = 8  # The title, headers, blank lines, the footer and the prompt below.
_LEADER_COLUMNS_WIDTH = 30  # Kept for the number, score, resource and folds.
_NARROWEST_PARAM = 7  # Narrower, a value would be mostly an ellipsis.


class LiveTable(Quiet):
    def __init__(self, console: Console) -> None:
        self._console = console
        self._live = Live(
            console=console, auto_refresh=False, redirect_stdout=False, redirect_stderr=False
        )
        self._plan: dict[str, Any] = {}

    def begin(self, plan: dict[str, Any], n_recalled: int) -> None:
        self._plan = plan
        for note in opening_notes(plan, n_recalled):
            self._console.print(note, style="dim")
        self._live.start()

    def update(self, progress: Progress) -> None:
        size = self._console.size
        self._live.update(render(self._plan, progress, size.width, size.height), refresh=True)

    def end(self) -> None:
        self._live.stop()
        self._console.print()


def render(plan: dict[str, Any], progress: Progress, width: int, height: int) -> RenderableType:
    failures = [
        _line(f"{each['count']:,} failed: {wording.printable(each['message'])}", "red")
        for each in progress.failures[:_MOST_FAILURES]
    ]
    rungs = _visible(progress.rungs)
    n_leaders = min(_MOST_LEADERS, height - _FRAME_LINES - len(rungs) - len(failures))
    return Group(
        _line(headline(plan), "bold"),
        "",
        _rungs(plan, rungs),
        "",
        _leaders(plan, progress, max(1, n_leaders), width),
        "",
        *failures,
        _footer(progress),
    )


def _line(text: str, style: str) -> Text:
    return Text(text, style, no_wrap=True, overflow="ellipsis")


def _visible(rungs: list[RungProgress]) -> list[tuple[int, RungProgress]]:
    current = max((place for place, rung in enumerate(rungs) if rung.has_begun), default=0)
    first = max(0, min(current - _MOST_RUNGS // 2, len(rungs) - _MOST_RUNGS))
    return list(enumerate(rungs))[first : first + _MOST_RUNGS]


def _table(*headers: str) -> Table:
    table = Table(box=None, header_style="dim", pad_edge=False, padding=(0, 1))
    for header in headers:
        table.add_column(header, justify="right", no_wrap=True)
    return table


def _rungs(plan: dict[str, Any], rungs: list[tuple[int, RungProgress]]) -> Table:
    table = _table(
        "rung", "candidates", wording.resource_name(plan["resource"]), "folds", "", "fits"
    )
    for place, rung in rungs:
        bar = ProgressBar(
            total=max(1, rung.n_fits),
            completed=max(1, rung.n_done) if rung.is_done and rung.has_begun else rung.n_done,
            width=28,
            complete_style="cyan",
            finished_style="green",
        )
        numbers = (place, rung.n_candidates, rung.n_resources, rung.n_folds)
        fits = f"{rung.n_done:,}" if rung.is_done else f"{rung.n_done:,}/{rung.n_fits:,}"
        style = "" if rung.has_begun else "dim"
        table.add_row(*(f"{number:,}" for number in numbers), bar, fits, style=style)
    return table


def _leaders(
    plan: dict[str, Any], progress: Progress, n_leaders: int, width: int
) -> RenderableType:
    leaders = progress.leaders[:n_leaders]
    if not leaders:
        return _line("waiting for the first score", "dim")
    names = list(dict.fromkeys(name for each in leaders for name in each.params))
    forms = [each.params for each in leaders]
    cells = {n: [wording.value(f[n]) if n in f else "" for f in forms] for n in names}
    widths = _param_widths(cells, width - _LEADER_COLUMNS_WIDTH)
    table = _table("#", "score", wording.resource_name(plan["resource"])[:7], "folds")
    for name, header in _headers(list(widths)).items():
        table.add_column(header, no_wrap=True, width=widths[name], overflow="ellipsis")
    for place, leader in enumerate(leaders):
        table.add_row(
            str(leader.candidate),
            wording.score(leader.score),
            f"{leader.n_resources:,}",
            str(leader.n_folds),
            *(cells[name][place] for name in widths),
            style="bold green" if place == 0 else "",
        )
    return table


def _headers(names: list[str]) -> dict[str, str]:
    """Without the step's name, unless that is what tells two apart."""
    leaves = {name: name.rpartition("__")[2] for name in names}
    uses = Counter(leaves.values())
    return {n: wording.printable(leaf if uses[leaf] == 1 else n) for n, leaf in leaves.items()}


def _param_widths(cells: dict[str, list[str]], room: int) -> dict[str, int]:
    """Narrow the widest columns until all fit, and leave out the last ones if none can give."""
    headers = _headers(list(cells))
    widths = {name: min(room, max(map(len, [headers[name], *cells[name]]))) for name in cells}
    while widths and sum(widths.values()) + 2 * len(widths) > room:
        widest = max(widths, key=widths.__getitem__)
        if widths[widest] > _NARROWEST_PARAM:
            widths[widest] -= 1
        else:
            widths.popitem()
    return widths


def _footer(progress: Progress) -> Text:
    workers = wording.counted(progress.n_workers, "worker")
    parts = [
        f"{wording.counted(progress.n_fits, 'fit')} on {workers}",
        f"{wording.duration(progress.elapsed)} elapsed",
    ]
    if progress.is_refitting and progress.remaining is not None:
        parts.append("refitting the winner")
    elif progress.remaining and math.isfinite(progress.remaining):
        parts.append(f"about {wording.duration(progress.remaining)} left")
    return _line(", ".join(parts), "dim")
