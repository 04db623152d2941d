from fractions import Fraction
from random import Random

import pytest

from halvetune.engine.jobs import Result
from halvetune.engine.ladder import Ladder
from halvetune.engine.schedule import Rung, Schedule
from halvetune.results.edges import advice_on_edges
from halvetune.space.space import Edge
from tests.made_up import scripted
from tests.scripted import search


def is_advised(forms, *rungs):
    """Whether to try a lower `a`. Each rung maps its candidates to their scores, fold by fold."""
    schedule = Schedule("race", tuple(Rung(1, n, 2) for n in range(len(rungs))), Fraction(2))
    ladder = Ladder(schedule, {})
    for rung, entrants in enumerate(rungs):
        for candidate, scores in entrants.items():
            for job in ladder.enter([candidate], rung, range(len(scores))):
                ladder.record(Result(job, (scores[job.fold],)))
    winner = ladder.leader()
    assert winner.candidate == 0
    edge = Edge("a", forms[0]["a"], end=0, direction=-1)
    return bool(advice_on_edges([edge], ladder, winner, forms.__getitem__))


@pytest.mark.parametrize(
    ("rungs", "expected"),
    [
        ([{0: [3, 3], 1: [2, 2], 2: [1, 1]}], True),
        ([{0: [3, 3], 1: [3, 3], 2: [1, 1]}], False),
        ([{0: [3, 1], 1: [1, 3], 2: [1, 1]}], False),
        ([{0: [1], 1: [1], 2: [0]}, {0: [3, 3], 1: [2, 2]}], True),
        ([{0: [1], 1: [0], 2: [1]}, {0: [3, 3], 1: [2, 2]}], False),
        ([{0: [1], 1: [0], 2: [2]}, {0: [3, 3], 1: [2, 2]}], False),
        ([{0: [3, 5], 1: [3], 2: [1, 1]}], False),
        ([{0: [3, 3]}], False),
    ],
    ids=[
        "falls",
        "tie",
        "equal means",
        "tie is broken above",
        "tie below",
        "loss below",
        "shared fold",
        "alone",
    ],
)
def test_rivals_are_judged_on_the_highest_rung_that_they_share(rungs, expected):
    assert is_advised([{"a": 1}, {"a": 2}, {"a": 3}], *rungs) == expected


@pytest.mark.parametrize(("a", "expected"), [(1, True), (3, False)])
def test_only_a_tie_with_another_value_counts(a, expected):
    forms = [{"a": 1, "b": 1}, {"a": 2, "b": 1}, {"a": a, "b": 2}]
    assert is_advised(forms, {0: [3, 3], 1: [2, 2], 2: [3, 3]}) == expected


@pytest.mark.parametrize(("slope", "expected"), [(-2, True), (0, False), (2, False)])
def test_drawn_candidates_must_show_a_trend(slope, expected):
    random = Random(0)
    forms = [{"a": 0.0, "b": 9}] + [{"a": random.random(), "b": random.random()} for _ in range(40)]
    scores = {n: [each["b"] + slope * each["a"]] * 2 for n, each in enumerate(forms)}
    assert is_advised(forms, scores) == expected


def test_a_run_gives_no_advice_on_a_parameter_that_does_nothing(tune):
    run = tune(search({"x": [1.0, 2.0, 3.0], "from_rows": [3, 4, 5]}), scripted)
    assert run["at_edges"] == ["x = 3 is at the high end of its range; try values above 3."]
