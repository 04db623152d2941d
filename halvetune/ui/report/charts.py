"""The report's charts, each as an image that a page can hold."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from halvetune.results.plain_json import to_json
from halvetune.results.rung_scores import RungScores
from halvetune.ui import wording
from halvetune.ui.report import drawing
from halvetune.ui.report.drawing import BLUE, MUTED, WINNER, data_url, dots, floor_of, label, star
from halvetune.ui.report.effects import Effect, is_number

MOST_CHOICES = 12  # More labels would crowd a small chart.
_CHARACTERS_ACROSS = 36  # What fits under a small chart before labels have to slant.
_SLANTED: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}


@dataclass(frozen=True)
class Charts:
    rungs: list[RungScores]
    summary: dict[str, Any]
    best: int | None  # The winner, or the leader.

    def name(self, rung: RungScores, between: str = ", ") -> str:
        resource = label(wording.resource_name(self.summary["resource"]), 16)
        return f"{rung.n_resources:,} {resource}{between}{wording.counted(len(rung.folds), 'fold')}"

    def paths(self) -> str:
        figure, axes = self._figure(drawing.WIDE)
        floor, paths = self._floor(), defaultdict(list)
        for place, (rung, colour) in enumerate(self._coloured()):
            xs = place + _jitter(list(rung.means), 0.07 if len(self.rungs) > 1 else 0.4)
            dots(axes, xs, rung.scores, floor, colour, zorder=3)
            for candidate, x, score in zip(rung.means, xs, rung.scores, strict=True):
                paths[candidate].append((x, max(score, floor)))
        lines = [path for path in paths.values() if len(path) > 1]
        is_many = len(lines) > drawing.MANY
        look: dict[str, Any] = {"color": BLUE, "alpha": 0.06 if is_many else 0.3, "linewidth": 0.8}
        axes.add_collection(LineCollection(lines, rasterized=is_many, **look))
        if self.best is not None and self.best in paths:
            name = f"candidate {self.best}"
            axes.plot(*np.array(paths[self.best]).T, "o-", color=WINNER, lw=2, zorder=4, label=name)
            self._untuned(axes, floor)
            drawing.legend(figure)
        names = [
            self.name(rung, "\n") + "\n" + wording.counted(len(rung.means), "candidate")
            for rung in self.rungs
        ]
        axes.set_xticks(range(len(names)), names, fontsize=9 if len(names) < 9 else 6)
        axes.set_xlim(-0.5, len(names) - 0.5)
        return data_url(figure)

    def progress(self) -> str:
        figure, axes = self._figure(drawing.HALF, "seconds since the start")
        floor = self._floor()
        end = max(each.at for rung in self.rungs for each in rung.means.values())
        for rung, colour in self._coloured():
            times, scores = np.array(sorted((s.at, s.score) for s in rung.means.values())).T
            bests = np.maximum.accumulate(np.maximum(scores, floor))
            is_new = np.diff(bests, prepend=-np.inf) > 0
            steps = [*times[is_new], end], [*bests[is_new], bests[-1]]
            axes.step(*steps, where="post", color=colour, lw=1.8, label=self.name(rung))
            axes.plot(times[is_new], bests[is_new], "o", color=colour, ms=3.5)
        drawing.legend(figure)
        return data_url(figure)

    def cost(self) -> str:
        figure, axes = self._figure(drawing.HALF, "seconds for one fit")
        for rung, colour in self._coloured():
            seconds = {c: max(each.fit_seconds, 1e-6) for c, each in rung.means.items()}
            xs = list(seconds.values())
            dots(axes, xs, rung.scores, self._floor(), colour, label=self.name(rung))
            if self.best in seconds:
                star(axes, seconds[self.best], rung.means[self.best].score)
        drawing.log_x(axes)
        drawing.legend(figure)
        return data_url(figure)

    def agreement(self, pairs: dict[int, tuple[float, float]], names: tuple[str, str]) -> str:
        figure, axes = self._figure(drawing.SMALL, f"score on {names[0]}")
        axes.set_ylabel(f"score on {names[1]}")
        before, after = zip(*pairs.values(), strict=True)
        dots(axes, np.maximum(before, floor_of(before)), after, floor_of(after))
        if self.best in pairs:
            star(axes, *pairs[self.best])
        axes.xaxis.set_major_locator(MaxNLocator(4))
        return data_url(figure)

    def effect(self, effect: Effect, rung: RungScores) -> str:
        """Numbers on a scale and other values, such as null, side by side."""
        figure, floor = Figure(figsize=drawing.SMALL), floor_of(rung.scores)
        parts = [(self._scale, 3)] if effect.numbers else []
        if effect.choices:
            parts.append((self._choices, 1))
        widths = [width for _, width in parts]
        panels = figure.subplots(1, len(parts), sharey=True, squeeze=False, width_ratios=widths)[0]
        panels[0].set_ylabel(label(self.summary["scoring"], 30))
        for (draw, _), axes in zip(parts, panels, strict=True):
            xs = draw(axes, effect)
            dots(axes, list(xs.values()), [rung.means[c].score for c in xs], floor)
            if self.best in xs:
                star(axes, xs[self.best], max(floor, rung.means[self.best].score))
        if effect.numbers and effect.is_log:
            drawing.log_x(panels[0])
        return data_url(figure)

    @staticmethod
    def _scale(axes: Axes, effect: Effect) -> dict[int, float]:
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        return effect.numbers

    @staticmethod
    def _choices(axes: Axes, effect: Effect) -> dict[int, float]:
        # Candidates come best first, so the values that are left out are the worst.
        forms = list({to_json(form): form for form in effect.choices.values()}.values())
        forms = sorted(forms[:MOST_CHOICES], key=sort_key)
        places = {to_json(form): place for place, form in enumerate(forms)}
        names = [label(wording.value(form), 22) for form in forms]
        room = _CHARACTERS_ACROSS // (4 if effect.numbers else 1)
        is_crowded = max(map(len, names)) * len(names) > room
        axes.set_xticks(range(len(names)), names, **(_SLANTED if is_crowded else {}))
        axes.set_xlim(-0.6, len(names) - 0.4)
        shown = {c: to_json(form) for c, form in effect.choices.items() if to_json(form) in places}
        nudges = _jitter(list(shown), 0.18)
        return {c: places[key] + by for (c, key), by in zip(shown.items(), nudges, strict=True)}

    def _figure(self, size: tuple[float, float], across: str = "") -> tuple[Figure, Axes]:
        figure = Figure(figsize=size)
        return figure, figure.add_subplot(xlabel=across, ylabel=label(self.summary["scoring"]))

    def _coloured(self) -> list[tuple[RungScores, Any]]:
        return list(zip(self.rungs, drawing.rung_colours(len(self.rungs)), strict=True))

    def _floor(self) -> float:
        return floor_of(*(rung.scores for rung in self.rungs))

    def _untuned(self, axes: Axes, floor: float) -> None:
        score = self.summary["baseline"].get("untuned")
        if is_number(score) and score >= floor:
            axes.axhline(score, color=MUTED, lw=1, ls="--", label="untuned model, on the last rung")


def sort_key(form: Any) -> tuple[bool, float, str]:
    return (False, form, "") if is_number(form) else (True, 0, wording.value(form))


def _jitter(candidates: list[int], reach: float) -> Any:
    """Spreads dots that would hide each other; a candidate is always moved alike."""
    # Multiples of the golden ratio lie evenly between 0 and 1.
    return (np.array(candidates) * 0.618034 + 0.5) % 1 * 2 * reach - reach
