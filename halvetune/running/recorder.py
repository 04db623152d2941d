"""Writes a search's fits and entries to the journal."""

from halvetune.engine.jobs import Result
from halvetune.engine.ladder import Entry, Ladder
from halvetune.fitting.fidelity import fidelity_of
from halvetune.fitting.problem import Report
from halvetune.planning.plan import Plan
from halvetune.results.claim import Claim
from halvetune.results.plain_json import to_json
from halvetune.results.records import Ended, Entered, Fit


class Recorder:
    """This one writes nothing: a search without a folder has all its results in its ladder."""

    def fit(self, result: Result, at: float) -> None:
        pass

    def failure(self, report: Report) -> None:
        pass

    def entries(self, ladder: Ladder) -> None:
        """Those that are new since the last call."""

    def ending(self, ladder: Ladder, winner: Entry | None) -> None:
        pass

    def secure(self) -> None:
        """Make all so far survive a power cut. It raises if the folder has gone."""


class FolderRecorder(Recorder):
    def __init__(self, plan: Plan, claim: Claim, renumbered: dict[str, int | None]) -> None:
        self._renumbered = renumbered  # See `Entered`.
        self._plan = plan
        self._claim = claim
        self._journal = claim.folder.journal
        self._ladder: Ladder | None = None  # The one that the journal describes.

    def failure(self, report: Report) -> None:
        job = report.result.job
        where = "the refit" if job.is_refit else f"fold {job.fold} at {job.resource}"
        title = f"candidate {job.candidate} failed on {where}: {to_json(self._plan.forms(job))}"
        self._claim.require_held()
        self._claim.folder.log(f"{title}\n{report.traceback or report.result.error}\n")

    def secure(self) -> None:
        self._claim.require_held()
        self._journal.sync()

    def fit(self, result: Result, at: float) -> None:
        plan, job = self._plan, result.job
        digest, fidelity = plan.params_digest(job.candidate), fidelity_of(plan.problem, job)
        self._journal.append(Fit(result, plan.forms(job), at, digest, fidelity))

    def entries(self, ladder: Ladder) -> None:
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
