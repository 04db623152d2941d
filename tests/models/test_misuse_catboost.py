"""CatBoost is treated as the other boosters are."""

import json

import numpy as np
import pytest
import yaml
from pytest import approx

from tests.models.common import amounts, classes, form, means, plain_score, scaled, soils

catboost = pytest.importorskip("catboost")

SMALL = {"iterations": 8, "learning_rate": 0.3, "verbose": 0}
CLASSIFIER = form("catboost.CatBoostClassifier", **SMALL)
DEPTH = {"depth": [2]}


def plain(**params):
    fixed = {"depth": 2, "thread_count": 1, "allow_writing_files": False}
    return catboost.CatBoostClassifier(**SMALL | fixed | params)


def test_it_leaves_no_folder_behind(spec_for, write_spec, cli, tmp_path):
    done = cli("run", write_spec(spec_for(classes(), CLASSIFIER, DEPTH)), "--jobs", 1)
    assert done.returncode == 0, done.stderr
    assert list(tmp_path.rglob("catboost_info")) == []


@pytest.mark.parametrize(
    ("own", "seed"), [({}, 5), ({"random_seed": 3}, 3), ({"random_state": 3}, 3)], ids=str
)
def test_it_takes_the_seed_of_the_spec_unless_it_has_its_own(search, own, seed):
    model = form("catboost.CatBoostClassifier", **SMALL, **own)
    run = search(classes(), model, DEPTH, scoring="neg_log_loss", random_state=5)
    expected = plain_score(plain(random_seed=seed), classes(), "neg_log_loss")
    assert run["best_score"] == approx(expected)


@pytest.mark.parametrize("own", [{}, {"thread_count": -1}], ids=["unset", "all"])
def test_a_fold_is_fitted_on_one_thread(search, own):
    model = form("tests.models.catboost_spy.OnOneThread", **SMALL, **own)
    assert search(classes(), model, DEPTH, refit=False)["best_score"] > 0.7


@pytest.mark.parametrize("own", [{}, {"cat_features": ["soil"]}, {"cat_features": [1]}], ids=str)
def test_categories_are_native(search, own):
    table = soils()
    table.loc[::25, "soil"] = None
    run = search(
        table, form("catboost.CatBoostClassifier", **SMALL, **own), DEPTH, scoring="roc_auc"
    )
    assert run["best_score"] > 0.88
    assert run.model[-1].get_cat_feature_indices() == [1]
    assert run.model[-1].feature_names_ == ["u", "soil"]
    assert run.model.predict(table.drop(columns="y").assign(soil="unseen")).shape == (len(table),)


@pytest.mark.parametrize("is_piped", [False, True], ids=["bare", "in a pipeline"])
def test_it_stops_early(search, is_piped):
    model = form("catboost.CatBoostRegressor", iterations=300, learning_rate=0.5, verbose=0)
    model, grid = (scaled(model), {"model__depth": [2]}) if is_piped else (model, DEPTH)
    run = search(amounts(), model, grid, early_stopping={"fraction": 0.2, "rounds": 5})
    assert 3 < run["best_rounds"] < 100
    assert run.model[-1].tree_count_ == run["best_rounds"]
    assert run["best_score"] > 0.7


@pytest.mark.parametrize("rate", [0.3, None], ids=["own rate", "automatic rate"])
def test_fewer_trees_score_as_a_fit_of_their_own(search, rate):
    # Left unset, the rate depends on the number of trees.
    params = {"depth": 2, "verbose": 0} | ({"learning_rate": rate} if rate else {})
    model, counts = form("catboost.CatBoostClassifier", **params), [4, 60]
    run = search(classes(), model, {"iterations": counts}, scoring="neg_log_loss")
    cold = [plain(iterations=n, learning_rate=rate, random_seed=0) for n in counts]
    assert means(run) == approx([plain_score(each, classes(), "neg_log_loss") for each in cold])


def test_three_classes_are_predicted_in_their_labels(search):
    table = amounts()
    table["y"] = np.array(["low", "middle", "high"])[np.digitize(table.y, [-1, 1])]
    run = search(table, CLASSIFIER, DEPTH, scoring="accuracy")
    predicted = run.model.predict(table.drop(columns="y"))
    assert set(np.ravel(predicted)) == set(table.y)
    assert run["best_score"] > 0.6


def test_init_writes_a_spec_that_runs(cli, tmp_path):
    soils().to_csv(tmp_path / "soils.csv", index=False)
    done = cli("init", "soils.csv", "--target", "y", "--model", "catboost")
    assert done.returncode == 0, done.stderr
    (path,) = tmp_path.glob("*.yaml")
    assert yaml.safe_load(path.read_text())["estimator"] == "catboost.CatBoostClassifier"
    done = cli("run", path, "--set", "n_candidates=2", "--set", "cv=2", "--jobs", 1, "--json")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["n_failed"] == 0
