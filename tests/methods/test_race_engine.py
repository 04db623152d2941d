"""The decisions of `race`, on made-up scores and without any fit."""

import math
from collections import Counter
from fractions import Fraction
from functools import partial
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from halvetune.engine.earlier import Earlier
from halvetune.engine.jobs import UNTUNED, Job, Result
from halvetune.engine.ladder import Entry
from halvetune.engine.policy import Field
from halvetune.engine.schedule import Schedule
from halvetune.engine.search import Search
from halvetune.methods.race.policy import Race
from halvetune.methods.race.promotion import Layout
from halvetune.methods.race.rungs import Evidence, race_rungs
from halvetune.methods.race.sampler import Sampler
from tests.simulation import scored, simulate

THREE = Fraction(3)


def rungs_for(n_candidates=90, n_rows=27_000, rare_share=1.0, folds_differ=False, factor=THREE):
    evidence = Evidence(5, n_rows // 5, rare_share, folds_differ)
    smallest = evidence.fewest_rows(n_rows)
    return race_rungs(
        n_candidates, smallest=smallest, largest=n_rows, factor=factor, evidence=evidence
    )


def shape(rungs):
    return [(rung.n_candidates, rung.n_resources, rung.n_folds) for rung in rungs]


def on_a_line(numbers):
    return Layout(np.array(numbers, dtype=float)[:, None])


def race_policy(ladder, field, layout_of=on_a_line):
    return Race(ladder, field, layout_of, Sampler(field.candidates))


def new_search(n_candidates=90, protected=None, **settings):
    schedule = Schedule("race", rungs_for(min(n_candidates, 90)), THREE, **settings)
    return Search(schedule, race_policy, Field(range(n_candidates), protected))


def finish(search, score, n_workers=1, seed=0, stop_after=None):
    """Gives the results in their order; unlike `simulate`, it can stop half way."""
    order, running, results = Random(seed), [], []
    while not search.finished and len(results) != stop_after:
        while len(running) < n_workers and (job := search.take(len(running))):
            running.append(job)
        if search.finished:  # Asking for a job has shown that none is left.
            break
        job = running.pop(order.randrange(len(running)))
        results.append(scored(job, score(job)))
        search.record(results[-1])
    return results


def noisy(job):
    quality = Random(job.candidate).random()
    return quality + Random(str(job)).gauss(0, 0.03)


def run_out_of_time(search):
    search.wind_down(next(search.policy.closing_entries(), None))


def test_rows_grow_first_and_folds_last():
    expected = [(90, 1000, 1), (20, 3000, 1), (9, 9000, 1), (5, 27_000, 1), (3, 27_000, 5)]
    assert shape(rungs_for()) == expected


def test_tiny_data_and_a_handful_of_candidates_get_a_plain_search():
    assert shape(rungs_for(n_rows=400)) == [(90, 400, 5)]
    assert shape(rungs_for(n_candidates=4)) == [(4, 27_000, 5)]


def test_rare_positives_get_a_larger_first_rung_and_more_folds():
    assert shape(rungs_for(rare_share=0.01))[0] == (90, 9000, 3)


@given(
    st.integers(1, 100_000),
    st.integers(10, 10**7),
    st.floats(1e-4, 1),
    st.booleans(),
    st.sampled_from([Fraction(3, 2), Fraction(2), THREE, Fraction(10)]),
)
def test_every_ladder_narrows_to_all_rows_and_all_folds(n, n_rows, rare_share, differ, factor):
    counts, resources, folds = zip(
        *shape(rungs_for(n, n_rows, rare_share, differ, factor)), strict=True
    )
    assert (counts[0], resources[-1], folds[-1]) == (n, n_rows, 5)
    assert list(counts) == sorted(counts, reverse=True)
    assert counts[-1] >= min(n, 2)
    steps = list(zip(resources, folds, strict=True))
    assert steps == sorted(set(steps))


@pytest.mark.parametrize("shuffled", [True, False])
@pytest.mark.parametrize("seed", range(5))
def test_workers_and_their_timing_change_nothing(shuffled, seed):
    alone, together = (new_search(shuffled_folds=shuffled) for _ in range(2))
    finish(alone, noisy)
    results = finish(together, noisy, n_workers=2 + 3 * seed, seed=seed)
    assert together.ladder.entries == alone.ladder.entries
    assert together.winner() == alone.winner()
    assert len({result.job for result in results}) == len(results)


def test_a_clear_winner_alone_gets_the_last_folds():
    search = new_search(shuffled_folds=True)
    finish(search, lambda job: 10 if job.candidate == 7 else noisy(job))
    assert search.ladder.entries[-1] == {7: (0, 1, 2, 3, 4)}


def test_a_close_rival_that_wins_the_other_folds_is_the_winner():
    def score(job):
        return {1: 2.0, 2: 1.99 if job.fold == 0 else 2.02}.get(job.candidate) or noisy(job)

    search = new_search(shuffled_folds=True)
    finish(search, score)
    assert search.winner().candidate == 2


def test_unshuffled_folds_that_agree_keep_the_speed():
    search = new_search()
    results = finish(search, lambda job: job.candidate + job.fold)
    assert {len(folds) for folds in search.ladder.entries[0].values()} == {1}
    assert len(results) < 180


@pytest.mark.parametrize("contrary", range(5))
@pytest.mark.parametrize("weight", [1, 3])
def test_a_fold_that_ranks_in_reverse_does_not_choose_the_winner(contrary, weight):
    search = new_search()
    finish(search, lambda job: job.candidate * (-weight if job.fold == contrary else 1))
    assert search.winner().candidate == 89


@pytest.mark.parametrize("anytime", [False, True])
def test_finalists_that_fail_on_a_late_fold_give_way(anytime):
    search = new_search(shuffled_folds=True, anytime=anytime)
    finish(search, lambda job: np.nan if job.fold == 4 and job.candidate > 70 else job.candidate)
    assert search.winner().candidate == 70


@pytest.mark.parametrize("anytime", [False, True])
def test_the_protected_candidate_is_scored_on_everything(anytime):
    search = new_search(protected=0, shuffled_folds=True, anytime=anytime)
    finish(search, lambda job: job.candidate)
    assert search.ladder.entries[-1][0] == (0, 1, 2, 3, 4)
    assert search.winner().candidate == 89


@pytest.mark.parametrize("shuffled", [True, False])
@pytest.mark.parametrize("stop_after", [1, 7, 60, 150, 400, 1500])
def test_a_budget_may_end_at_any_moment_and_the_search_goes_on_later(shuffled, stop_after):
    settings = {"shuffled_folds": shuffled, "anytime": True, "open_ended": True}
    search = new_search(5000, **settings)
    results = finish(search, noisy, n_workers=3, stop_after=stop_after)
    run_out_of_time(search)
    for job in search.in_flight - set(search.abandon()):
        results.append(Result(job, (noisy(job),)))
        search.record(results[-1])
    closing = finish(search, noisy)
    assert len(closing) <= 5
    assert search.winner().rung == search.ladder.top
    first_score = search.ladder.score(*search.winner())

    resumed = new_search(5000, **settings)
    resumed.replay(results + closing)
    later = finish(resumed, noisy, stop_after=50)
    run_out_of_time(resumed)
    finish(resumed, noisy)
    assert not {r.job for r in later} & {r.job for r in results + closing}
    assert resumed.ladder.score(*resumed.winner()) >= first_score


def test_no_worker_waits_under_a_budget():
    search = new_search(5000, shuffled_folds=True, anytime=True, open_ended=True)
    assert all(search.take(worker) for worker in range(100))


def test_more_time_gives_a_better_winner():
    def best_after(n_fits):
        search = new_search(5000, shuffled_folds=True, anytime=True, open_ended=True)
        finish(search, lambda job: Random(job.candidate).random(), stop_after=n_fits)
        run_out_of_time(search)
        finish(search, lambda job: Random(job.candidate).random())
        return search.ladder.score(*search.winner())

    assert np.all(np.diff([best_after(n) for n in (5, 200, 5000)]) > 0)


def test_a_winner_found_during_the_probe_is_not_forgotten():
    settings = {"anytime": True, "open_ended": True}
    search = new_search(5000, **settings)
    results = finish(search, noisy, stop_after=12)
    run_out_of_time(search)
    results += finish(search, noisy)
    resumed = new_search(5000, **settings)
    resumed.replay(results)
    finish(resumed, noisy, stop_after=40)
    resumed.give_up()
    assert resumed.winner() == search.winner() is not None


def test_giving_up_takes_the_best_that_has_all_folds_even_from_the_probe():
    rungs = rungs_for(n_rows=800)
    search = Search(Schedule("race", rungs, THREE, anytime=True), race_policy, Field(range(90)))
    results = finish(search, lambda job: job.candidate, stop_after=22)
    search.give_up()
    assert search.winner().candidate == max(result.job.candidate for result in results[:20])


def test_ties_do_not_all_go_on_under_a_budget():
    search = new_search(5000, shuffled_folds=True, anytime=True, open_ended=True)
    finish(search, lambda job: min(0.4, Random(job.candidate).random()), stop_after=600)
    sizes = [len(entries) for entries in search.ladder.entries]
    assert sizes[1] < sizes[0] / 2
    assert sum(len(folds) == 5 for folds in search.ladder.entries[-1].values()) <= 2


@pytest.mark.parametrize("anytime", [False, True])
def test_one_that_overfits_small_subsets_gets_its_chance_on_more_rows(anytime):
    def result_of(job):
        is_deep, is_full = job.candidate == 3, job.resource == 27_000
        score = 200 if is_deep and is_full else job.candidate
        return Result(job, (score,), overfit=1000 * (is_deep and not is_full))

    search = new_search(shuffled_folds=True, anytime=anytime)
    simulate(search, result_of)
    assert search.winner().candidate == 3


@pytest.mark.parametrize("anytime", [False, True])
@pytest.mark.parametrize("n_candidates", [12, 90])
def test_it_follows_a_best_value_that_moves_with_the_rows(n_candidates, anytime):
    def score(job):
        best = 0.8 - 0.15 * math.log(27_000 / job.resource, 3)
        return -((job.candidate / n_candidates - best) ** 2)

    search = new_search(n_candidates, shuffled_folds=True, anytime=anytime)
    finish(search, score)
    assert search.winner().candidate / n_candidates == pytest.approx(0.8, abs=0.05)


def test_faithful_low_rungs_cost_no_more_than_was_planned():
    search = new_search(shuffled_folds=True)
    finish(search, lambda job: -abs(job.candidate - 40.3))
    assert [len(entrants) for entrants in search.ladder.entries[:-1]] == [90, 20, 9, 5]


@pytest.mark.parametrize("anytime", [False, True])
@pytest.mark.parametrize("worst", [1e3, 1e30, 1e300])
def test_candidates_that_diverge_do_not_make_a_lead_seem_small(worst, anytime):
    def score(job):
        good = {1: 0.92 + 0.02 * (job.fold == 0), 2: 0.99 - 0.06 * (job.fold == 0), 3: 0.5}
        return good.get(job.candidate, -worst * Random(str(job)).random() - 1)

    search = new_search(shuffled_folds=True, anytime=anytime)
    finish(search, score)
    assert search.winner().candidate == 2


def test_a_short_budget_moves_up_without_the_rest_of_the_field():
    schedule = Schedule("race", rungs_for(), THREE, shuffled_folds=True, anytime=True)
    field = Field(range(90), time_spent=lambda: len(search.ladder.results) / 50)
    search = Search(schedule, race_policy, field)
    results = finish(search, noisy, stop_after=55)
    assert len({each.job.candidate for each in results if each.job.resource == 27_000}) > 1


def test_a_short_budget_gives_up_the_probe():
    schedule = Schedule("race", rungs_for(), THREE, anytime=True)
    field = Field(range(90), time_spent=lambda: len(search.ladder.results) / 60)
    search = Search(schedule, race_policy, field)
    results = finish(search, noisy, stop_after=15)
    assert len({each.job.candidate for each in results}) > 4


@given(st.integers(0, 1000), st.booleans(), st.booleans(), st.integers(1, 6), st.integers(1, 60))
def test_it_ends_whoever_fails_or_is_set_aside(seed, shuffled, anytime, n_workers, n_candidates):
    search = new_search(n_candidates, shuffled_folds=shuffled, anytime=anytime)
    random, running, sound = Random(seed), [], n_candidates // 2
    while not search.finished:
        while len(running) < n_workers and (job := search.take(len(running))):
            running.append(job)
        if search.finished:
            break
        job, luck = running.pop(random.randrange(len(running))), random.random()
        if job.candidate != sound and luck < 0.1:
            stopped = search.set_aside(job)
            running = [each for each in running if each not in stopped]
        else:
            fails = job.candidate != sound and luck < 0.3
            search.record(scored(job, math.nan if fails else noisy(job), stunted=luck < 0.2))
    assert search.ladder.is_whole(search.winner())


def test_under_a_budget_the_untuned_model_waits_for_a_candidate_with_all_folds():
    schedule = Schedule("race", rungs_for(), THREE, shuffled_folds=True, anytime=True)
    search = Search(schedule, race_policy, Field(range(90), baselines=[UNTUNED]))
    jobs = [each.job for each in finish(search, noisy)]
    before = jobs[: jobs.index(Job(UNTUNED, 27_000, 0))]
    assert 5 in Counter(job.candidate for job in before if job.resource == 27_000).values()


def test_time_running_out_prefers_the_best_on_the_full_size_folds_that_there_are():
    search = new_search(anytime=True)
    folds = {1: {0: 0.5, 1: 0.9}, 2: {0: 0.6}, 3: {1: 0.8, 2: 0.99}}
    search.replay(
        scored(Job(candidate, 27_000, fold), score)
        for candidate, scores in folds.items()
        for fold, score in scores.items()
    )
    finish(search, noisy, stop_after=12)
    assert [entry.candidate for entry in search.policy.closing_entries()][:2] == [1, 3]


@pytest.mark.parametrize("anytime", [False, True])
def test_an_earlier_winner_gets_the_folds_that_it_lacked_before_all_else(anytime):
    schedule = Schedule("race", rungs_for(), THREE, anytime=anytime)
    search = Search(schedule, race_policy, Field(range(90)), earlier=Earlier(winner=Entry(7, 2)))
    first = finish(search, noisy, stop_after=5)
    assert [each.job for each in first] == search.ladder.top_jobs(7)


def test_near_twins_do_not_crowd_out_another_family():
    def layout_of(numbers):
        places = np.arange(len(numbers))
        return Layout(np.c_[places % 2, places / 90], families=[places[::2], places[1::2]])

    def score(job):
        if job.candidate % 2:
            return 0.5 + job.candidate * 1e-9
        own = 0.45 + job.candidate / 1e4 + Random(str(job)).gauss(0, 0.002)
        return own + (0.1 if job.fold else 0.035) * (job.resource == 27_000)

    schedule = Schedule("race", rungs_for(), THREE, shuffled_folds=True)
    search = Search(schedule, partial(race_policy, layout_of=layout_of), Field(range(90)))
    finish(search, score)
    assert search.winner().candidate % 2 == 0


def test_under_a_budget_second_chances_do_not_hold_up_the_finals():
    def result_of(job):
        return scored(job, math.nan if job.candidate % 2 else noisy(job), job.candidate % 2)

    search = new_search(shuffled_folds=True, anytime=True)
    jobs = [each.job for each in simulate(search, result_of) if each.job.resource > 1000]
    chances = [place for place, job in enumerate(jobs) if job.candidate % 2]
    assert len(chances) == 3 * 45
    assert min(chances) > max(jobs.index(job) for job in search.ladder.top_jobs(search.winner()[0]))
