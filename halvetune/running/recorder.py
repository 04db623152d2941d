"""Writes a search's fits and entries to the journal."""

from halvetune.engine.jobs import Result
from halvetune.engine.ladder import Entry, Ladder
from halvetune.fitting.fidelity import fidelity_of
from halvetune.planning.plan import Plan
from halvetune.results.journal import Journal
from halvetune.results.records import Ended, Entered, Fit


class Recorder:
    def __init__(self, plan: Plan, journal: Journal, renumbered: dict[str, int | None]) -> None:
        self._renumbered = renumbered  # See `Entered`.
        self._plan = plan
        self._journal = journal
        self._ladder: Ladder | None = None  # The one that the journal describes.

    def fit(self, result: Result, at: float) -> None:
        plan, job = self._plan, result.job
        digest, fidelity = plan.params_digest(job.candidate), fidelity_of(plan.problem, job)
        self._journal.append(Fit(result, plan.forms(job), at, digest, fidelity))

    def entries(self, ladder: Ladder) -> None:
        """Those that are new since the last call."""
        if not (entries := ladder.take_new_entries()):
            return
        twins = {each: ladder.twins[each] for each, _ in entries if each in ladder.twins}
        anew, self._ladder = ladder is not self._ladder, ladder
        renumbered = self._renumbered if anew else {}
        self._journal.append(Entered(entries, twins, anew, renumbered))

    def ending(self, ladder: Ladder, winner: Entry | None) -> None:
        self.entries(ladder)
        self._journal.append(Ended(winner))
        self._journal.sync()
