import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import log_loss

import halvetune
from halvetune.engine.jobs import Job
from halvetune.errors import HalvetuneError
from halvetune.fitting.evaluator import Evaluator
from halvetune.fitting.stages import Stages
from halvetune.models.cache import Cache
from halvetune.spec import load_spec
from halvetune.spec.building.request import plan_spec

HISTOGRAM = "sklearn.ensemble.HistGradientBoostingClassifier"
LIGHTGBM, XGBOOST = "lightgbm.LGBMClassifier", "xgboost.XGBClassifier"
TREES = {HISTOGRAM: "max_iter", LIGHTGBM: "n_estimators", XGBOOST: "n_estimators"}


@pytest.fixture
def spec(tmp_path):
    random, row = np.random.default_rng(0), np.arange(300)
    x = random.normal(size=300)
    label = np.where(x + random.normal(size=300) > 0, "yes", "no")
    columns = {"row": row, "x": x, "label": label, "key": row // 6, "weight": 1 + row % 2}
    pd.DataFrame(columns).to_csv(tmp_path / "rows.csv", index=False)
    return {
        "data": {"path": str(tmp_path / "rows.csv"), "target": "label"},
        "param_grid": {"learning_rate": [0.2, 0.4]},
        "early_stopping": {"fraction": 0.25, "rounds": 3},
        "scoring": "neg_log_loss",
        "method": "full",
        "cv": 2,
    }


def rounds_of(model):
    model = getattr(model, "estimator_", model)
    if hasattr(model, "get_booster"):
        return model.get_booster().num_boosted_rounds()
    return model.n_iter_


@pytest.mark.parametrize("method", ["full", "halving", "asha", "race"])
@pytest.mark.parametrize("path", TREES)
def test_behind_a_pipeline_the_refit_has_the_rounds_of_the_winners_folds(tune, spec, path, method):
    model = {"class": path, "params": {TREES[path]: 500}}
    steps = {"scale": "sklearn.preprocessing.StandardScaler", "model": model}
    spec["data"] |= {"weights": "weight"}
    spec |= {"estimator": {"steps": steps}, "param_grid": {"model__learning_rate": [0.2, 0.3, 0.4]}}
    run = tune(spec | {"method": method}, jobs=1)
    (best,) = run.table.query("is_best").itertuples()
    assert run["n_failed"] == 0
    assert rounds_of(run.model["model"]) == run["best_rounds"] == round(best.mean_rounds) < 50
    assert list(run.model.classes_) == ["no", "yes"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("path", TREES)
def test_a_fold_is_scored_at_its_best_round_whatever_came_before(spec, path):
    keys = {"method": "halving", "resource": TREES[path], "max_resources": 90}
    plan = plan_spec(load_spec(spec | keys | {"estimator": path}))
    problem = plan.problem
    evaluator, job = Evaluator(problem, 2**28), Job(0, 90, 0)
    evaluator.run(plan.order(Job(0, 2, 0)))
    result = evaluator.run(plan.order(job)).result
    stage = Stages(problem, Cache(0)).after(job, problem.estimator, [])
    train, validation = stage.train, stage.held["validation"]
    cold = clone(problem.estimator).set_params(learning_rate=0.2, **{TREES[path]: result.rounds})
    cold.set_params(**({} if path == HISTOGRAM else {"n_jobs": 1})).fit(train.X, train.y == "yes")
    loss = log_loss(validation.y == "yes", cold.predict_proba(validation.X))
    assert 2 < result.rounds < 90
    assert result.score == -loss


def test_lightgbm_stops_alike_whatever_the_labels_are_called(tune, spec):
    spec |= {"estimator": LIGHTGBM}
    named, table = tune(spec, jobs=1), pd.read_csv(spec["data"]["path"])
    table.assign(label=1 + (table.label == "yes")).to_csv(spec["data"]["path"], index=False)
    pd.testing.assert_frame_equal(tune(spec, jobs=1).timeless_table, named.timeless_table)


@pytest.mark.parametrize("role", ["groups", "time"])
def test_the_rows_to_stop_on_are_neither_trained_on_nor_scored(spec, role):
    spec["data"] |= {role: "key"}
    problem = plan_spec(load_spec(spec | {"estimator": HISTOGRAM})).problem
    for job in (Job(0, 300, 0), Job(0, 150, 1)):
        stage = Stages(problem, Cache(0)).after(job, problem.estimator, [])
        parts = (stage.train, stage.held["stopping"], stage.held["validation"])
        train, stopping, scored = (set(part.X["row"] // 6) for part in parts)
        assert stopping
        assert not (train & stopping or stopping & scored)
        assert role == "groups" or max(train) < min(stopping) <= max(stopping) < min(scored)


def test_the_refit_keeps_to_the_rounds_under_any_name(tune, spec):
    run = tune(spec | {"estimator": {"class": LIGHTGBM, "params": {"num_iterations": 200}}}, jobs=1)
    assert rounds_of(run.model[-1]) == run["best_rounds"] < 50


@pytest.mark.parametrize(
    ("path", "params", "keys", "message"),
    [
        ("sklearn.ensemble.GradientBoostingClassifier", {}, {}, "it is for boosters"),
        (XGBOOST, {"early_stopping_rounds": 5}, {}, "early_stopping_rounds needs rows"),
        (LIGHTGBM, {"n_iter_no_change": 5}, {"early_stopping": None}, "no_change needs rows"),
        (LIGHTGBM, {"boosting": "dart"}, {}, "cannot go back"),
        (XGBOOST, {"booster": "gblinear"}, {}, "cannot go back"),
        (LIGHTGBM, {}, {"fit_params": {"callbacks": []}}, "early_stopping sets it"),
        (LIGHTGBM, {"lerning_rate": 0.1}, {}, "learning_rate"),
        (
            LIGHTGBM,
            {"num_iterations": 9},
            {"method": "halving", "resource": "n_estimators", "max_resources": 9},
            "one parameter",
        ),
    ],
)
def test_settings_that_would_be_ignored_are_refused(spec, path, params, keys, message):
    with pytest.raises(HalvetuneError, match=message):
        halvetune.plan(spec | {"estimator": {"class": path, "params": params}} | keys)


def test_a_real_extra_of_lightgbm_passes(spec):
    model = {"class": LIGHTGBM, "params": {"cat_smooth": 5}}
    assert halvetune.plan(spec | {"estimator": model})["n_fits"] == 4
