import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from halvetune import GateError, HalvetuneError
from tests.made_up import edited, levels

BASE = {"data": {"loader": "local.rows"}, "estimator": "local.Fixed"}
METHODS = {
    "race": {},
    "race on ordered folds": {"cv": 5},
    "race with a budget": {"time_budget": "60s"},
    "halving": {"method": "halving"},
    "asha": {"method": "asha"},
    "full": {"method": "full"},
}


def spec_with(*levels, **keys):
    return BASE | {"param_grid": {"level": list(levels)}} | keys


@pytest.mark.parametrize("keys", METHODS.values(), ids=METHODS)
def test_the_earlier_winner_is_never_cut(tune, keys):
    earlier = tune(BASE | {"param_grid": {"level": [0.9], "blooms_late": [True]}}, levels)
    spec = spec_with(*(n / 100 for n in range(12)), **keys)
    run = tune(spec, from_run=earlier.folder, max_drop=0, min_score=0.85)
    assert run["best_params"] == {"level": 0.9, "blooms_late": True}
    with pytest.raises(GateError, match=r"best_score is 0\.9, below --min-score 0\.95"):
        tune(spec, from_run=earlier.folder, out=run.folder, min_score=0.95)


@pytest.mark.parametrize("keys", METHODS.values(), ids=METHODS)
def test_a_drop_fails_even_a_complete_run(tune, keys):
    earlier = tune(spec_with(0.9), levels)
    worse = edited(levels, "else self.level", "else self.level - 0.25")
    spec = spec_with(*(n / 100 for n in range(6)), **keys)
    run = tune(spec, worse, from_run=earlier.folder, max_drop=0.3)
    journal = (run.folder / "journal.jsonl").read_bytes()
    with pytest.raises(GateError, match=r"0\.65, below the earlier run's 0\.9") as caught:
        tune(spec, from_run=earlier.folder, out=run.folder, max_drop=0.2)
    assert caught.value.summary["status"] == "complete"
    assert (run.folder / "journal.jsonl").read_bytes() == journal


def test_the_test_score_decides_where_there_is_one(tune):
    spec = spec_with(0.5, estimator="local.WorseOnTest", data={"loader": "local.rows", "test": 0.5})
    with pytest.raises(GateError, match=r"test_score is -0\.5"):
        tune(spec, levels, min_score=0)


def test_a_score_on_incomplete_folds_never_passes(tune):
    spec = spec_with(0.9, cv=2)
    run = tune(spec, levels, min_score=0.5)
    # A search never ends so, but the gates of a complete run read its summary.json.
    (run.folder / "summary.json").write_text(json.dumps(run | {"best_n_folds": 1}))
    with pytest.raises(GateError, match="best_score is incomplete, so it cannot pass --min-score"):
        tune(spec, out=run.folder, min_score=0.5)


@pytest.mark.parametrize("method", ["race", "halving", "asha", "full"])
def test_a_winner_on_incomplete_folds_passes_no_gate(tune, method):
    keys = {"data": {"loader": "local.counted_rows"}, "cv": 2, "method": method, "time_budget": 3}
    spec = BASE | keys | {"param_grid": {"hangs": [True]}, "refit": False}
    with pytest.raises(GateError, match="incomplete") as raised:
        tune(spec, levels, min_score=-1)
    assert (raised.value.summary["status"], raised.value.summary["best_n_folds"]) == ("budget", 1)
    with pytest.raises(HalvetuneError, match=r"--max-drop.*complete"):
        tune(spec, from_run=raised.value.summary["out"], max_drop=1)


def test_runs_that_cannot_be_compared_are_refused_before_the_search(tune, tmp_path):
    earlier = tune(spec_with(0.5), levels).folder
    (tmp_path / "summary.json").write_text("{}")
    with_test = spec_with(0.5, data={"loader": "local.rows", "test": 0.5})
    for spec, options, message in [
        (with_test, {"from_run": earlier, "max_drop": 0.1}, "only one of the two"),
        (with_test, {"from_run": tmp_path}, "is not a run"),
        (with_test, {"max_drop": 0.1}, "name it with --from"),
    ]:
        with pytest.raises(HalvetuneError, match=message):
            tune(spec, out=tmp_path / "new", **options)
    assert not (tmp_path / "new").exists()


def test_an_earlier_winner_that_does_not_fit_is_blamed_on_from(tune):
    earlier = tune(spec_with(0.5), levels).folder
    other = BASE | {"estimator": "sklearn.linear_model.Ridge", "param_grid": {"alpha": [1]}}
    with pytest.raises(HalvetuneError, match=r"--from.*level"):
        tune(other, from_run=earlier)


def test_the_nightly_script_keeps_the_last_good_run(write_spec, tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "ci.md").read_text()
    (script,) = re.findall(r"```sh\n(.*?)```", page, re.DOTALL)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def night(module):
        write_spec(spec_with(0.9, cv=2), module)
        done = subprocess.run(["sh", "-c", script], cwd=tmp_path, env=os.environ | {"PATH": path})
        return done.returncode, json.loads((tmp_path / "summary.json").read_text())["out"]

    code, good = night(levels)
    assert code == 0
    code, bad = night(edited(levels, "else self.level", "else self.level - 0.05"))
    assert (code, bad != good) == (4, True)
    assert (tmp_path / "runs" / "good").samefile(tmp_path / good)


def test_a_drop_of_exactly_max_drop_passes(tune):
    earlier = tune(spec_with(0.8, cv=2), levels)
    lower = edited(levels, "else self.level", "else 0.7")
    assert tune(spec_with(0.7, cv=2), lower, from_run=earlier.folder, max_drop=0.1)
    with pytest.raises(GateError):
        tune(spec_with(0.7, cv=2), lower, from_run=earlier.folder, max_drop=0.0999)


def test_an_infinite_test_score_fails_the_gate(tune):
    data = {"loader": "local.rows", "test": 0.1}
    spec = spec_with(0.8, cv=2, estimator="local.InfiniteOnTest", data=data)
    with pytest.raises(GateError, match="test_score is -inf, below"):
        tune(spec, levels, min_score=0.5)


@pytest.mark.parametrize(
    ("before", "now", "changed"),
    [
        ({"positive": 1}, {"positive": 0}, "positive"),
        ({}, {"positive": 0}, "positive"),
        ({}, {"target": "z"}, "target"),
        ({}, {"weights": "z"}, "weights"),
        ({"groups": "x"}, {}, "groups"),
        ({}, {"positive": 1}, None),
        ({"positive": "1"}, {"positive": 1}, None),
    ],
)
def test_scores_about_different_things_are_not_compared(tune, tmp_path, before, now, changed):
    rows = "".join(f"{n % 11},{n % 2},{n % 3 // 2}\n" for n in range(60))
    (tmp_path / "t.csv").write_text(f"x,y,z\n{rows}")

    def spec(data):
        model = {"estimator": "sklearn.naive_bayes.GaussianNB", "param_grid": {"priors": [None]}}
        return {"data": {"path": "t.csv", "target": "y"} | data, "scoring": "f1", "cv": 2} | model

    gate = {"from_run": tune(spec(before)).folder, "max_drop": 1}
    if changed:
        with pytest.raises(HalvetuneError, match=f"--max-drop: data.{changed} was"):
            tune(spec(now), **gate)
    else:
        assert tune(spec(now), **gate)["status"] == "complete"
