import math
from fractions import Fraction
from functools import partial

import optuna
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from halvetune.engine.policy import Field
from halvetune.engine.schedule import Schedule
from halvetune.engine.search import Search
from halvetune.methods.asha.policy import Asha
from halvetune.methods.asha.rungs import asha_rungs
from tests.simulation import scored, simulate

optuna.logging.set_verbosity(optuna.logging.ERROR)
SCORES = st.sampled_from([math.nan, 0.0, 1.0, 1.0, 2.0]) | st.floats(-5, 5)


def asha(n, largest, *, smallest=1, factor=2, skipped=0, bootstrap=0, n_folds=1):
    sizes = {"smallest": smallest, "largest": largest, "n_folds": n_folds, "skipped": skipped}
    rungs = asha_rungs(n, factor=Fraction(factor), **sizes)
    policy = partial(Asha, bootstrap_count=bootstrap)
    return Search(Schedule("asha", rungs, Fraction(factor)), policy, Field(range(n)))


def last_step(study, score_at, largest):
    trial = study.ask()
    for step in range(1, largest):
        trial.report(score_at(step), step)
        if trial.should_prune():
            return step
    return largest


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=80)
@given(
    curves=st.lists(st.lists(SCORES, min_size=5, max_size=5), min_size=1, max_size=14),
    smallest=st.integers(1, 3),
    largest=st.integers(3, 20),
    factor=st.integers(2, 4),
    skipped=st.integers(0, 1),
)
def test_each_trial_stops_where_optunas_does(curves, smallest, largest, factor, skipped):
    pruner = optuna.pruners.SuccessiveHalvingPruner(smallest, factor, skipped)
    study = optuna.create_study(direction="maximize", pruner=pruner)
    theirs = [last_step(study, lambda step, c=c: c[step % 5], largest) for c in curves]
    # One more candidate keeps the search from concluding, which Optuna has no part for.
    search = asha(len(curves) + 1, largest, smallest=smallest, factor=factor, skipped=skipped)
    ours = {}
    while (job := search.take(0)).candidate < len(curves):
        ours[job.candidate] = job.resource
        search.record(scored(job, curves[job.candidate][job.resource % 5]))
    assert list(ours.values()) == theirs


@given(st.lists(SCORES, min_size=1, max_size=12), st.integers(1, 5))
def test_bootstrap_count_decides_each_arrival_as_optuna_does(scores, bootstrap):
    pruner = optuna.pruners.SuccessiveHalvingPruner(1, 2, bootstrap_count=bootstrap)
    study = optuna.create_study(direction="maximize", pruner=pruner)
    search = asha(len(scores) + 1, 2, bootstrap=bootstrap)
    while (job := search.take(0)).candidate < len(scores):
        score = scores[job.candidate]
        search.record(scored(job, score))
        if job.resource == 1:
            goes_on = last_step(study, lambda step, score=score: score, 2) == 2
            assert (job.candidate in search.ladder.entries[1]) == goes_on


def test_the_mean_over_folds_decides():
    folds = [(5, 5), (9, 0), (0, 12)]
    search = asha(3, 2, n_folds=2)
    simulate(search, lambda job: scored(job, folds[job.candidate][job.fold]))
    assert list(search.ladder.entries[1]) == [0, 2]


def test_a_trial_held_by_bootstrap_count_can_still_win():
    search = asha(6, 16, factor=4, bootstrap=3)
    simulate(search, lambda job: scored(job, [9, 8, 7, 1, 2, 3][job.candidate]))
    assert search.winner() == (0, 2)


@settings(max_examples=200)
@given(st.permutations(range(12)), st.integers(0, 13), st.integers(1, 4), st.integers(1, 12))
def test_whoever_is_best_on_every_rung_wins(scores, bootstrap, n_workers, n):
    search = asha(n, 16, bootstrap=bootstrap)
    simulate(search, lambda job: scored(job, scores[job.candidate]), n_workers)
    assert search.winner() == (scores.index(max(scores[:n])), 4)


def test_there_is_a_winner_when_the_leader_fails_higher_up():
    search = asha(4, 8)
    simulate(
        search,
        lambda job: scored(job, math.nan if job.candidate < 2 < job.resource else -job.candidate),
    )
    assert search.winner() == (2, 3)


def test_no_worker_waits_for_a_rung_to_fill():
    search = asha(9, 4)
    slow, quick = search.take(0), search.take(1)
    search.record(scored(quick, 1))
    assert search.take(1) == (quick.candidate, 2, 0)
    assert search.take(2) == (2, 1, 0)
    assert slow in search.in_flight
