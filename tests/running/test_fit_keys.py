"""A fit's key changes with all that can change its score, and with nothing else."""

import math
from dataclasses import replace

import pytest

from halvetune.engine.fit_keys import params_digest
from halvetune.engine.jobs import DUMMY, UNTUNED, Job
from halvetune.fitting.fidelity import fidelity_of
from halvetune.fitting.stages import Stages
from halvetune.models.cache import Cache
from halvetune.planning.fingerprint import problem_digest
from halvetune.results.folder import RunFolder
from halvetune.results.stored import StoredRun
from halvetune.running.recall import recall
from halvetune.spec import load_spec
from halvetune.spec.building.fingerprint import fingerprint
from halvetune.spec.building.importing import importable
from halvetune.spec.building.request import plan_spec
from tests.made_up import scripted
from tests.scripted import contents, journalled, kill_after, search

N_ROWS = 9000
DATA = {"loader": "make_classification", "params": {"n_samples": N_ROWS, "n_features": 4}}
BOOSTER = "sklearn.ensemble.HistGradientBoostingClassifier"
SPEC = {"data": DATA, "estimator": BOOSTER, "param_grid": {"max_depth": [1, 2, 3, 4, 5, 6]}}
FULL, LOW = Job(0, N_ROWS, 0), Job(0, 1000, 0)


@pytest.fixture
def planned(write_spec):
    def plan(spec, module=None, earlier_winner=None):
        loaded = load_spec(write_spec(spec, module))
        with importable(loaded.folder):
            made = plan_spec(loaded, earlier_winner)
            return made, fingerprint(loaded, made)

    return plan


@pytest.fixture
def key(planned):
    def key(job, **keys):
        plan, parts = planned(SPEC | keys)
        return plan.key(problem_digest(parts), job)

    return key


@pytest.mark.parametrize(
    "change",
    [
        {"data": DATA | {"params": DATA["params"] | {"flip_y": 0.2}}},
        {"data": DATA | {"test": 0.2}},
        {"data": DATA | {"positive": 0}},
        {"cv": 5},
        {"scoring": "roc_auc"},
        {"estimator": {"class": BOOSTER, "params": {"max_bins": 9}}},
        {"preprocess": "none"},
        {"fit_params": {"X_val": None}},
        {"early_stopping": {"rounds": 3}},
        {"random_state": 1},
        {"return_train_score": True},
    ],
    ids=str,
)
def test_what_changes_every_score_changes_the_problem(key, change):
    assert key(FULL, **change).problem != key(FULL).problem


@pytest.mark.parametrize(
    ("part", "name"), [("data", "data.loader"), ("modules", "local"), ("versions", "numpy")]
)
def test_other_bytes_code_or_versions_are_another_problem(planned, part, name):
    _, parts = planned(search(), scripted)
    assert name in parts[part]
    assert problem_digest(parts | {part: parts[part] | {name: "other"}}) != problem_digest(parts)


@pytest.mark.parametrize(
    "change",
    [
        {"param_grid": {"max_depth": [1, 9]}},
        {
            "param_grid": None,
            "param_distributions": {"max_depth": [1]},
            "n_candidates": 1,
            "sampler": "random",
        },
        {"method": "full"},
        {"method": "halving", "factor": 2, "rounding": "down", "aggressive_elimination": True},
        {"method": "asha", "min_resources": 500, "bootstrap_count": 2},
        {"time_budget": "1m", "fit_timeout": "1m"},
        {"baseline": True, "refit": False, "error_score": 0},
    ],
    ids=str,
)
def test_a_full_fit_has_one_key_in_any_search(key, change):
    assert key(FULL, **change) == key(FULL)


def test_an_earlier_winner_is_no_part_of_the_problem(planned):
    (_, alone), (_, joined) = planned(SPEC), planned(SPEC, earlier_winner={"max_depth": 9})
    assert alone != joined
    assert problem_digest(alone) == problem_digest(joined)


def test_each_job_has_a_key_of_its_own(key):
    by_trees = {"resource": "max_iter", "max_resources": 90}
    keys = [
        *map(key, [FULL, LOW, Job(1, N_ROWS, 0), Job(0, N_ROWS, 1)]),
        *(key(Job(each, N_ROWS, 0)) for each in (UNTUNED, DUMMY)),
        key(FULL, param_grid={}),
        key(LOW, method="halving"),
        key(LOW, max_resources=3000, method="race"),
        *(key(Job(0, n, 0), **by_trees) for n in (10, 90)),
        key(Job(0, 90, 0), resource="max_leaf_nodes", max_resources=90),
    ]
    assert len(set(keys)) == len(keys)
    assert len({each.problem for each in keys}) == 1


def test_the_validation_rows_alone_change_the_fidelity(planned):
    problem = planned(SPEC | {"method": "halving"})[0].problem
    wider = replace(problem, least_validation_rows=700)
    assert fidelity_of(wider, LOW) == fidelity_of(problem, LOW)._replace(n_validation_rows=700)
    assert fidelity_of(wider, LOW) != fidelity_of(problem, LOW)


@pytest.mark.parametrize("method", ["race", "halving"])
@pytest.mark.parametrize("resource", [100, 1000, 3000, N_ROWS])
def test_the_fidelity_is_what_a_fit_gets(planned, method, resource):
    problem, job = planned(SPEC | {"method": method})[0].problem, Job(0, resource, 0)
    stage, fidelity = (
        Stages(problem, Cache(0)).after(job, problem.estimator, []),
        fidelity_of(problem, job),
    )
    assert len(stage.held["validation"]) == fidelity.n_validation_rows
    assert len(stage.train) == int(fidelity.row_share * len(problem.folds[0].train))


def test_values_that_json_confuses_are_told_apart():
    values = [None, math.nan, math.inf, ".inf", 1, 1.0, True, {0: 1}, {"0": 1}]
    assert len({params_digest({"a": value}) for value in values}) == len(values)
    assert params_digest({"a": 1, "b": 2}) == params_digest({"b": 2, "a": 1})


def test_another_search_finds_the_fits_of_its_problem_only(tune, planned):
    folder = tune(search({"x": [3, 4, 5]}), scripted).folder
    before, journal = contents(folder), RunFolder(folder).journal
    plan, parts = planned(search({"x": [5, 6, 3]}, method="halving", min_resources=60))
    assert journal.header()["problem"] == problem_digest(parts)
    found = recall(plan, problem_digest(parts), journal).results
    assert set(found) == {Job(candidate, 180, fold) for candidate in (0, 2) for fold in (0, 1)}
    assert found[Job(0, 180, 0)].score == pytest.approx(-1, abs=0.1)
    assert not recall(plan, "another", journal).results
    assert contents(folder) == before


def test_resuming_finds_a_fit_under_another_number(tune, tmp_path):
    spec = search(param_distributions={"x": {"class": "local.Listed"}}, n_candidates=3)
    del spec["param_grid"]
    (tmp_path / "draws").write_text("3 4 6")
    folder = tune(spec, scripted, jobs=1).folder
    kill_after(folder, 5)
    (tmp_path / "draws").write_text("4 9 3")
    run, whole = tune(spec, out=folder), tune(spec)
    assert run.timeless_table.equals(whole.timeless_table)
    assert [fit["params"] for fit in journalled(folder)[5:]] == [{"x": 9}] * 2
    assert run.model.x == 4
    (folder / "summary.json").unlink()
    shown = StoredRun.open(folder).summary
    for name in ("best_candidate", "best_params", "best_score", "n_fits"):
        assert shown[name] == run[name]
