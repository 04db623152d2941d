import math
from fractions import Fraction
from functools import partial
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from halvetune.engine.backlog import Backlog, Placement
from halvetune.engine.jobs import Job
from halvetune.engine.policy import Field
from halvetune.engine.schedule import Rung, Schedule
from halvetune.engine.search import Search
from halvetune.methods.asha.policy import Asha
from halvetune.methods.asha.rungs import asha_rungs
from halvetune.methods.halving.policy import Halving
from halvetune.methods.halving.rungs import halving_counts, halving_rungs
from tests.simulation import scored, simulate

SEEDS = st.integers(0, 10**6)


class World:
    """A random search with ties, twins, failures, and candidates that need more rows."""

    def __init__(self, method, seed):
        random = Random(seed)
        self.seed, self.n = seed, random.randint(1, 25)
        self.failure_rate = random.choice([0, 0.05, 0.4])
        self.n_levels = random.choice([1, 3, 1000])
        self.twins = {self.n - 1: 0} if self.n > 1 and random.random() < 0.3 else {}
        self.protected = random.choice([None, self.n // 2])
        factor, n_folds = Fraction(random.choice(["3/2", "2", "3"])), random.randint(1, 3)
        sizes = {"smallest": 2, "largest": random.randint(2, 40), "n_folds": n_folds}
        counts = halving_counts(self.n, factor, random.choice(["up", "down"]))
        rungs = {
            "full": (Rung(self.n, 10, n_folds),),
            "halving": halving_rungs(counts, factor=factor, aggressive=seed % 2, **sizes),
            "asha": asha_rungs(self.n, factor=factor, skipped=0, **sizes),
        }[method]
        self.schedule = Schedule(method, rungs, factor)
        self.asha = partial(Asha, bootstrap_count=random.choice([0, 0, 3]))

    def search(self):
        placement = Placement(lambda job: (job.candidate % 3, job.fold))
        policy = self.asha if self.schedule.method == "asha" else Halving
        field = Field(range(self.n), self.protected)
        return Search(self.schedule, policy, field, self.twins, placement)

    def result(self, job):
        random = Random(f"{self.seed} {job}")
        fails = random.random() < self.failure_rate
        stunted = random.random() < self.failure_rate
        return scored(job, math.nan if fails else random.randrange(self.n_levels), stunted)

    def finished(self, n_workers=1, seed=0):
        search = self.search()
        return search, simulate(search, self.result, n_workers, seed)


def outcome(search):
    return search.ladder.entries, search.winner()


@given(st.sampled_from(["full", "halving"]), SEEDS, st.integers(2, 9))
def test_neither_workers_nor_finishing_order_change_the_ladder(method, seed, n_workers):
    world = World(method, seed)
    assert outcome(world.finished(n_workers, seed)[0]) == outcome(world.finished()[0])


@given(st.sampled_from(["full", "halving", "asha"]), SEEDS, st.floats(0, 1))
def test_replaying_any_prefix_ends_the_same_and_repeats_no_fit(method, seed, share):
    world = World(method, seed)
    whole, history = world.finished(1 if method == "asha" else 3, seed)
    prefix, resumed = history[: round(share * len(history))], world.search()
    resumed.replay(prefix)
    rest = simulate(resumed, world.result)
    assert outcome(resumed) == outcome(whole)
    assert sorted(r.job for r in prefix + rest) == sorted(r.job for r in history)


@given(st.sampled_from(["full", "halving", "asha"]), SEEDS, st.integers(1, 5))
def test_the_winner_is_the_best_on_the_top_rung_and_failures_stay_put(method, seed, n_workers):
    world = World(method, seed)
    search, _ = world.finished(n_workers, seed)
    ladder, winner = search.ladder, search.winner()
    assert set(ladder.entries[0]) == set(range(world.n))
    assert winner or world.failure_rate
    scores = [ladder.score(candidate, ladder.top) for candidate in ladder.entries[-1]]
    best = max((score for score in scores if not math.isnan(score)), default=None)
    assert (winner and ladder.score(*winner)) == best
    if world.protected is not None and not world.failure_rate:
        assert world.protected in ladder.entries[-1]
    for rung in range(ladder.top if method == "halving" else 0):
        for candidate in ladder.entries[rung + 1]:
            assert all(r.stunted for r in ladder.finished(candidate, rung) if r.error)


def entrants(score_of, counts=(6, 3, 1), stunted=lambda job: False):
    """Who entered each rung, where rung n has resource n."""
    rungs = tuple(Rung(count, rung, 1) for rung, count in enumerate(counts))
    search = Search(Schedule("halving", rungs, Fraction(2)), Halving, Field(range(counts[0])))
    simulate(search, lambda job: scored(job, score_of(job), stunted(job)))
    return [sorted(each) for each in search.ladder.entries]


def test_ties_fall_to_the_rung_below_and_then_to_the_lower_number():
    scores = [[1, 2, 3, 1, 1, 1], [0, 5, 5], [9, 9, 9]]
    assert entrants(lambda job: scores[job.resource][job.candidate])[1:] == [[0, 1, 2], [2]]


def test_a_rung_of_ties_cuts_nobody_and_the_next_returns_to_the_plan():
    assert entrants(lambda job: job.candidate * job.resource)[1:] == [[0, 1, 2, 3, 4, 5], [5]]


def test_when_all_the_promoted_fail_the_best_of_the_cut_take_their_place():
    def score(job):
        return math.nan if job.candidate == 5 and job.resource == 2 else job.candidate

    assert entrants(score)[2] == [4, 5]


def test_the_promoted_who_all_lacked_rows_keep_their_second_chance():
    def is_stunted(job):
        return job.candidate > 2 and job.resource == 1

    found = entrants(lambda job: math.nan if is_stunted(job) else job.candidate, stunted=is_stunted)
    assert found[2] == [2, 3, 4, 5]


@pytest.mark.parametrize("worker", [0, 1])
def test_a_promotion_waits_for_the_worker_that_holds_its_model(worker):
    backlog = Backlog(Placement(lambda job: job.candidate))
    backlog.add([Job(7, 1, 0)])
    assert backlog.take(worker) == Job(7, 1, 0)
    backlog.add([Job(7, 2, 0), Job(7, 4, 0)])
    assert backlog.take(1 - worker) is None
    assert [backlog.take(worker), backlog.steal()] == [Job(7, 2, 0), Job(7, 4, 0)]
    assert not backlog
