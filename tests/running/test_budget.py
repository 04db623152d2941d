"""Four candidates on two folds, with made-up results and a clock that the test sets."""

import math
from unittest.mock import Mock

import pytest

from halvetune.engine.earlier import Earlier
from halvetune.engine.jobs import REFIT, Job, Result
from halvetune.engine.ladder import Entry
from halvetune.fitting.problem import Report
from halvetune.results.tally import Tally
from halvetune.running.budget import Budget
from halvetune.running.coordinator import Coordinator
from halvetune.running.pace import Pace
from halvetune.running.searching import new_search
from halvetune.spec import load_spec
from halvetune.spec.building.request import plan_spec

ROWS, STARTED = 150, 1000
SPEC = {
    "data": {"loader": "load_iris"},
    "estimator": "sklearn.svm.SVC",
    "param_grid": {"C": [1, 2, 3, 4]},
    "method": "full",
    "cv": 2,
    "time_budget": 100,
}


class World:
    def __init__(self, **keys):
        plan = plan_spec(load_spec(SPEC | keys))
        self.seconds, self.tally, self.search = 0, Tally(), new_search(plan, Earlier())
        pace = Pace(plan.schedule, self.tally)
        self.budget = Budget(plan, STARTED, pace, clock=lambda: STARTED + self.seconds)

    def fit(self, candidate, score, seconds, folds=(0, 1)):
        for fold in folds:
            result = Result(Job(candidate, ROWS, fold), (score,), fit_seconds=seconds)
            self.tally.add(result)
            self.search.record(result)

    def at(self, seconds):
        self.seconds = seconds
        return self.budget

    def closing_at(self, seconds, n_workers=1, **options):
        return self.at(seconds).closing(self.search, n_workers, **options)[:2]


def test_without_a_budget_time_never_runs_out():
    budget = World(time_budget=None).at(1e9)
    assert (budget.seconds_left, budget.is_overrun) == (math.inf, False)


@pytest.mark.parametrize(("seconds", "in_time", "late"), [(100, 106.9, 107.1), (1, 1.5, 1.6)])
def test_the_grace_is_a_share_of_the_budget_with_a_floor(seconds, in_time, late):
    world = World(time_budget=seconds)
    assert [world.at(each).is_overrun for each in (in_time, late)] == [False, True]


def test_the_last_seconds_are_not_worth_going_on_for():
    world = World()
    assert [world.at(each).has_time_to_spare for each in (91, 93)] == [True, False]


def test_without_a_result_it_searches_to_the_end():
    world = World()
    assert [world.closing_at(each) for each in (99, 100)] == [(None, False), (None, True)]


def test_it_keeps_back_the_time_of_the_refit():
    world = World()
    world.fit(0, 0.9, seconds=5)  # The refit takes twice that, after a fit that is in flight.
    assert [world.closing_at(each) for each in (84, 85)] == [(Entry(0, 0), False), ((0, 0), True)]
    assert world.closing_at(77, spare=True) == (Entry(0, 0), True)


def test_no_time_is_kept_for_a_refit_that_is_done_or_not_wanted():
    done, unwanted = World(), World(refit=False)
    done.budget.record_refit(Result(Job(0, ROWS, REFIT)))
    for world in (done, unwanted):
        world.fit(0, 0.9, seconds=5)
        assert [world.closing_at(each)[1] for each in (94, 95)] == [False, True]


def test_a_slow_refit_lengthens_what_is_kept_for_the_next():
    world = World()
    world.fit(0, 0.5, seconds=5)
    world.budget.record_refit(Result(Job(0, ROWS, REFIT), fit_seconds=30))
    world.fit(1, 0.9, seconds=5)
    assert [world.closing_at(each)[1] for each in (64, 65)] == [False, True]


def test_more_workers_finish_the_folds_beside_the_refit():
    world = World()
    world.fit(0, 0.9, seconds=5, folds=[0])
    world.closing_at(5)
    assert [world.closing_at(81, n_workers)[1] for n_workers in (1, 2)] == [True, False]


def test_a_leader_that_is_too_slow_gives_way_to_the_next():
    world = World()
    world.fit(0, 0.9, seconds=20)
    world.fit(1, 0.8, seconds=1)
    assert [world.closing_at(each)[0].candidate for each in (30, 70)] == [0, 1]


def test_an_estimate_of_too_late_is_not_believed_at_once():
    world = World()
    world.fit(0, 0.9, seconds=500)
    assert [world.closing_at(each)[1] for each in (0, 29, 31)] == [False, False, True]


def test_a_leader_that_fails_while_closing_gives_way_to_the_next():
    plan, now = plan_spec(load_spec(SPEC)), [0]
    earlier = [Result(Job(each, ROWS, 0), (each,), fit_seconds=2) for each in (0, 1)]
    coordinator = Coordinator(plan, Earlier(), earlier, 0, lambda: now[0])
    workers = Mock(n_workers=2, running=dict)
    for now[0] in (0, 96):
        coordinator.mind_budget(workers)
    assert coordinator.search.sure_winner() == (1, 0)
    coordinator.take_in(Report(Result(Job(1, ROWS, 1), error="diverged")))
    assert (coordinator.is_over, coordinator.winner) == (True, None)
    assert coordinator.reopen(workers)
    assert coordinator.search.sure_winner() == (0, 0)
