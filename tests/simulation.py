"""Drives the engine with made-up scores: no fits, processes or clocks."""

import math
from random import Random

from halvetune.engine.jobs import Result


def scored(job, score, stunted=False):
    if math.isnan(score):
        return Result(job, error=f"candidate {chr(97 + job.candidate % 26)}", stunted=stunted)
    return Result(job, (score,), stunted=stunted)


def simulate(search, result_of, n_workers=1, seed=0):
    """Runs the search to its end, finishing its jobs in a random order; gives the results."""
    random, busy, history = Random(seed), {}, []
    while not search.finished:
        for worker in range(n_workers):
            if worker not in busy and (job := search.take(worker)):
                assert job not in search.ladder.results
                assert job not in busy.values()
                busy[worker] = job
        assert busy or search.finished, "the search waits for nothing"
        if busy:
            history.append(result_of(busy.pop(random.choice(sorted(busy)))))
            search.record(history[-1])
    return history
