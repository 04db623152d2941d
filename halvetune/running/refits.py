"""The winner's fit on all rows. A leader may be refitted and then lose, so there can be several."""

from halvetune.engine.jobs import Job, mean_rounds
from halvetune.engine.search import Search
from halvetune.fitting.problem import Order, Report
from halvetune.planning.plan import Plan

# A refit may take this many times `fit_timeout`, on top of its share of further rows.
_PATIENCE = 3
_SECONDS_WORTH_THREADS = 0.1  # In a quicker fit, starting threads may cost more than they save.


class Refits:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._reports: dict[Job, Report | None] = {}  # None while it runs.
        # An earlier command's hurried one. It serves only a search that is cut short too.
        self.stopgap: Report | None = None
        self.was_hurried = False  # One could not wait for the rounds of all its folds.

    @property
    def is_running(self) -> bool:
        return None in self._reports.values()

    def take(self, search: Search, is_hurried: bool) -> Job | None:
        """It starts beside the winner's last folds, unless it needs the rounds that they find."""
        settings = self._plan.settings
        waits = settings.early_stopping and not is_hurried
        winner = search.winner() if waits else search.sure_winner()
        if not (winner and settings.refit):
            return None
        if (job := search.refit_job(winner)) in self._reports or self._stopgap_for(job, search):
            return None
        self._reports[job] = None
        self.was_hurried |= bool(settings.early_stopping) and is_hurried
        return job

    def order(self, search: Search, job: Job, threads: int) -> Order:
        jobs = (job._replace(fold=fold) for fold in search.ladder.all_folds)
        folds = [search.ladder.results[each] for each in jobs if each in search.ladder.results]
        is_quick = all(result.fit_seconds < _SECONDS_WORTH_THREADS for result in folds)
        # A model that is grown from earlier fits looks quicker on its folds than it is.
        if folds and is_quick and not self._plan.problem.growth:
            threads = 1
        return self._plan.order(job, threads, mean_rounds(folds))

    def timeout(self, job: Job) -> float | None:
        limit = self._plan.settings.fit_timeout
        return limit and limit * _PATIENCE * self._plan.problem.refit_scale(job.resource)

    def abandon(self, search: Search) -> list[Job]:
        """Those of leaders who have lost, which the caller should stop."""
        winner = search.winner()
        needed = winner and search.refit_job(winner)
        running = (job for job, report in self._reports.items() if report is None)
        unneeded = [job for job in running if job != needed]
        for job in unneeded:
            del self._reports[job]
        return unneeded

    def record(self, report: Report) -> None:
        self._reports[report.result.job] = report

    def of_winner(self, search: Search) -> Report | None:
        if (winner := search.winner()) is None:
            return None
        job = search.refit_job(winner)
        return self._reports.get(job) or self._stopgap_for(job, search)

    def _stopgap_for(self, job: Job, search: Search) -> Report | None:
        serves = self.stopgap and self.stopgap.result.job == job and search.cut_short
        return self.stopgap if serves else None

    def is_owed(self, search: Search) -> bool:
        return bool(self._plan.settings.refit and search.winner() and not self.of_winner(search))
