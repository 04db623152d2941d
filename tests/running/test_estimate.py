from io import StringIO

import pytest

import halvetune
from halvetune.engine.jobs import Job, Result
from halvetune.results.tally import Tally
from halvetune.running import estimate
from halvetune.spec import load_spec
from halvetune.spec.building.request import plan_spec
from halvetune.ui.boundary import Output
from halvetune.workers.scratch import scratch_folder
from tests.made_up import sleeper


def sleepers(seconds, **keys):
    grid = {"seconds": [seconds], "number": list(range(40))}
    spec = {"data": {"loader": "load_iris"}, "estimator": "local.Sleeper", "param_grid": grid}
    return spec | {"method": "full"} | keys


def printed(plan):
    stream = StringIO()
    Output(stream, as_json=False).plan(plan)
    return stream.getvalue()


def test_it_counts_every_fit_and_leaves_no_files(write_spec, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plan = halvetune.plan(write_spec(sleepers(0.03), sleeper), estimate=True, jobs=1)
    assert (plan["estimated_from"], plan["estimated_jobs"]) == ("fits", 1)
    assert plan["estimated_seconds"] > 40 * 5 * 0.03
    assert {each.name for each in tmp_path.iterdir()} <= {"tune.yaml", "local.py", "__pycache__"}
    assert not list(scratch_folder().glob("tmp*"))


@pytest.mark.parametrize(("n_jobs", "refit", "seconds"), [(1, True, 21.25), (4, False, 5)])
def test_jobs_and_the_refit_are_counted(n_jobs, refit, seconds):
    spec = {"estimator": "sklearn.svm.SVC", "param_grid": {"C": [1, 2, 3, 4]}, "refit": refit}
    plan, tally = plan_spec(load_spec(sleepers(0) | spec)), Tally()
    tally.add(Result(Job(0, 150, 0), scores=(1.0,), fit_seconds=1.0))
    assert estimate.search_seconds(plan, tally, [0], n_jobs) == pytest.approx(seconds, rel=0.01)


def test_a_fit_that_hangs_is_given_up(write_spec, monkeypatch):
    monkeypatch.setattr(estimate, "SECONDS_TO_TIME", 0.3)
    plan = halvetune.plan(write_spec(sleepers(10**6), sleeper), estimate=True)
    assert plan["estimated_from"] == "unfinished fits"
    assert "or far more" in printed(plan)


def test_failed_fits_give_their_cause(write_spec):
    plan = halvetune.plan(write_spec(sleepers(-1), sleeper), estimate=True)
    assert plan["estimated_seconds"] is None
    assert "ValueError" in printed(plan)


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {
            "method": "race",
            "param_grid": None,
            "param_distributions": {"seconds": {"uniform": [0, 1]}},
        },
    ],
)
def test_a_budget_bounds_it(write_spec, keys):
    spec = write_spec(sleepers(0.03, time_budget=2, **keys), sleeper)
    assert halvetune.plan(spec, estimate=True, jobs=1)["estimated_seconds"] == 2


@pytest.mark.parametrize(("cv", "checks"), [(None, False), (5, True)])
def test_plan_says_when_folds_are_checked_first(write_spec, cv, checks):
    data = {"loader": "make_classification", "params": {"n_samples": 5000}}
    text = printed(
        halvetune.plan(write_spec(sleepers(0, method="race", cv=cv, data=data), sleeper))
    )
    assert ("8 candidates first check whether the folds agree" in text) == checks
    assert " \n" not in text
