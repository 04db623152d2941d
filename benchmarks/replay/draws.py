"""What one seed sees of a recording: the pool in a new order, and shuffled folds in a new one."""

from dataclasses import replace

import numpy as np

from benchmarks.reference import regret
from benchmarks.tasks import N_FOLDS
from halvetune.engine.jobs import Job


class Draw:
    """Times are in average full-size fits, so that tasks compare."""

    def __init__(self, recording, seed):
        self.recording, self.seed, self._pool = recording, seed, recording
        self.places = np.random.default_rng(seed).permutation(len(recording.task.pool))
        self._turn = seed if recording.plan.schedule.shuffled_folds else 0

    def result(self, job):
        """The job's candidate is numbered by the draw."""
        return replace(self.fit(self.places[job.candidate], job.fold, job.resource), job=job)

    def fit(self, place, fold, n_rows=None):
        job = Job(int(place), n_rows or self.recording.n_rows, (fold + self._turn) % N_FOLDS)
        result = self.recording.result(job)
        return replace(result, fit_seconds=result.seconds / self._pool.seconds.mean())

    def refit_time(self, candidate):
        seconds, problem = self.recording.seconds, self.recording.plan.problem
        scale = problem.refit_scale(self.recording.n_rows)
        return scale * seconds[self.places[candidate]] / seconds.mean()

    def regret(self, winner, n_tried=None):
        """Among the first `n_tried`. A search without a winner is as good as a guess."""
        scores = self.recording.scores
        return 1.0 if winner is None else regret(scores[winner], scores[self.places[:n_tried]])


class OpenDraw(Draw):
    """Sobol points from the task's whole space, which a guide needs. Each seed records new fits."""

    def __init__(self, recording, seed):
        super().__init__(recording.of_whole_space(seed), seed)
        self.places, self._pool = np.arange(len(self.recording.plan.candidates)), recording

    def refit_time(self, candidate):
        scale = self.recording.plan.problem.refit_scale(self.recording.n_rows)
        return scale * self.fit(candidate, 0).seconds

    def regret(self, winner, n_tried=None):
        if winner is None:
            return 1.0
        score = np.mean([self.fit(winner, fold).score for fold in range(N_FOLDS)])
        return regret(score, self._pool.scores)
