"""Progress for logs: a line for each rung, and a sign of life now and then."""

import sys
from typing import Any, TextIO

from halvetune.results.progress import Progress
from halvetune.running.options import Watcher
from halvetune.ui import wording

# CI services end a job that says nothing for ten minutes.
_FIRST_SILENCE, _LONGEST_SILENCE = 30.0, 300.0


def headline(plan: dict[str, Any]) -> str:
    scoring, method = plan["scoring"][0], plan["method"]
    return wording.printable(f"{plan['name']}: {plan['estimator']}, {scoring}, by {method}")


def opening_notes(plan: dict[str, Any], n_recalled: int) -> list[str]:
    resumed = [f"going on from {wording.counted(n_recalled, 'finished fit')}"] if n_recalled else []
    return [wording.printable(note) for note in plan["notes"]] + resumed


class Quiet(Watcher):
    def remark(self, text: str) -> None:
        print(wording.printable(f"note: {text}"), file=sys.stderr, flush=True)


class PlainLines(Quiet):
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._resource = ""
        self._n_reported = 0
        self._silence = _FIRST_SILENCE
        self._next_sign_of_life: float | None = None

    def begin(self, plan: dict[str, Any], n_recalled: int) -> None:
        self._resource = wording.resource_name(plan["resource"])
        for line in (headline(plan), *opening_notes(plan, n_recalled)):
            self._say(line)

    def update(self, progress: Progress) -> None:
        elapsed = wording.duration(progress.elapsed)
        for rung in progress.rungs[self._n_reported :]:
            if not rung.is_done:
                break
            if rung.has_begun:
                who = wording.counted(rung.n_candidates, "candidate")
                work = (
                    f"{rung.n_resources:,} {self._resource}, {wording.counted(rung.n_done, 'fit')}"
                )
                self._say(f"rung {self._n_reported} done: {who}, {work} ({elapsed})")
            self._n_reported += 1
        if self._next_sign_of_life is None or progress.elapsed > self._next_sign_of_life:
            if self._next_sign_of_life is not None:
                best = [f", best {wording.score(each.score)}" for each in progress.leaders[:1]]
                self._say(f"{wording.counted(progress.n_fits, 'fit')}{''.join(best)} ({elapsed})")
                self._silence = min(2 * self._silence, _LONGEST_SILENCE)
            self._next_sign_of_life = progress.elapsed + self._silence

    def _say(self, line: str) -> None:
        print(line, file=self._stream, flush=True)
