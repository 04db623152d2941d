"""`SearchCV` takes what scikit-learn's search classes take, and makes the same of it."""

import pickle

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from scipy import sparse, stats
from sklearn import config_context
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import accuracy_score, f1_score, get_scorer, make_scorer
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    PredefinedSplit,
    RandomizedSearchCV,
    ShuffleSplit,
    TimeSeriesSplit,
    cross_val_score,
)
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from halvetune import SearchCV
from tests.live.common import FRAME, GROUPS, WEIGHTS, X, as_grid_search, y

LINEAR = {"C": [0.001, 0.03, 1]}
PIPED = {"model__C": LINEAR["C"]}
WORDS = np.array(["no", "yes"])[y]


def piped(step=None, model=None):
    return Pipeline([("step", step or StandardScaler()), ("model", model or LogisticRegression())])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("estimator", "grid"), [(LogisticRegression(), {"C": [0.1, 1]}), (Ridge(), {"alpha": [0.1, 1]})]
)
def test_it_fails_no_estimator_check_that_grid_search_passes(estimator, grid):
    def checked(search):
        results = check_estimator(search(estimator, grid, cv=2), on_fail=None, on_skip=None)
        return {each["check_name"] for each in results if each["status"] == "passed"}

    assert checked(GridSearchCV) - checked(SearchCV) == set()


@pytest.mark.parametrize("n_jobs", [None, 2])
@pytest.mark.parametrize(
    ("rows", "target"),
    [
        (X, y),
        (FRAME, pd.Series(WORDS, FRAME.index, dtype="category")),
        (pd.DataFrame(X), pd.Series(y == 1)),
        (sparse.coo_matrix(X), list(WORDS)),
        (sparse.csc_array(X), tuple(y)),
        (X.tolist(), y.astype(float)),
    ],
    ids=["array", "frame", "numbered columns", "coo", "csc", "lists"],
)
def test_forms_of_data(rows, target, n_jobs):
    as_grid_search(LogisticRegression(), LINEAR, rows, target, n_jobs=n_jobs)


def test_a_list_of_texts():
    texts = [" ".join(f"w{n}x{round(v)}" for n, v in enumerate(row)) for row in X]
    grid = PIPED | {"step__ngram_range": [(1, 1), (1, 2)]}
    as_grid_search(piped(TfidfVectorizer()), grid, texts, WORDS)


def test_no_target_several_targets_and_a_kernel():
    as_grid_search(KMeans(random_state=0), {"n_clusters": range(2, 5)}, y=None)
    as_grid_search(Ridge(), {"alpha": np.logspace(0, 3, 3)}, FRAME[["a", "b"]], FRAME[["e", "f"]])
    as_grid_search(SVC(kernel="precomputed"), LINEAR, X @ X.T)


class MeanBySign(TransformerMixin, BaseEstimator):
    def fit(self, X, y):
        self.means_ = y.groupby(X["a"] > 0).mean()
        return self

    def transform(self, X):
        return X.assign(a=(X["a"] > 0).map(self.means_))


def test_the_users_own_code_gets_the_target_with_its_index():
    by_index = pd.Series(WEIGHTS, FRAME.index)
    scorer = make_scorer(lambda y, p: accuracy_score(y, p, sample_weight=by_index[y.index]))
    as_grid_search(piped(MeanBySign()), PIPED, FRAME, pd.Series(y, FRAME.index), scoring=scorer)


def _keeping(columns):
    return lambda rows: rows[:, columns]


@pytest.mark.parametrize("n_jobs", [None, 2])
@pytest.mark.parametrize(
    "grid",
    [
        {"step__func": [lambda rows: rows[:, :1], lambda rows: rows[:, 1:]]},
        {"step__func": [_keeping([0]), _keeping([1, 2, 3])]},
        {"step": [FunctionTransformer(_keeping([0])), FunctionTransformer(_keeping([1, 2, 3]))]},
    ],
    ids=["lambdas", "closures", "within estimators"],
)
def test_values_that_print_alike_are_told_apart(grid, n_jobs):
    search = as_grid_search(piped(FunctionTransformer()), grid, n_jobs=n_jobs)
    ((name, values),) = grid.items()
    assert search.best_params_[name] is values[1]
    assert list(search.cv_results_[f"param_{name}"]) == values


def test_values_are_the_objects_themselves_and_stay_as_they_were():
    tree, weights = DecisionTreeClassifier(), {0: 3}
    grid = [{"model": [tree], "model__max_depth": [2]}, PIPED | {"model__class_weight": [weights]}]
    results = SearchCV(piped(), grid, method="full").fit(X, y).cv_results_
    assert results["params"][0]["model"] is tree is results["param_model"][0]
    assert results["params"][1]["model__class_weight"] is weights
    assert results["param_model__C"].tolist() == [None, 0.001, 0.03, 1]
    assert vars(tree) == vars(DecisionTreeClassifier())


def test_a_fitted_estimator_starts_afresh():
    forest = RandomForestClassifier(5, warm_start=True, random_state=0).fit(X, y)
    as_grid_search(forest, {"max_depth": [1, 3]})


def test_distributions_draw_what_scikit_learn_draws():
    space = [{"C": stats.loguniform(1e-3, 1), "fit_intercept": [True, False]}, {"C": [5]}]
    arguments = {"cv": 3, "random_state": 4}
    ours = SearchCV(LogisticRegression(), space, method="full", n_candidates=6, **arguments)
    theirs = RandomizedSearchCV(LogisticRegression(), space, n_iter=6, **arguments)
    assert ours.fit(X, y).cv_results_["params"] == theirs.fit(X, y).cv_results_["params"]


def test_lists_are_a_grid_unless_a_number_of_candidates_is_given():
    search = SearchCV(DecisionTreeClassifier(), {"min_samples_leaf": range(1, 101)}, cv=2)
    assert search.fit(X, y).summary_["n_candidates"] == 100
    assert search.set_params(n_candidates=np.int64(7)).fit(X, y).summary_["n_candidates"] == 7


@pytest.mark.parametrize(
    "cv",
    [
        list(KFold(3).split(X)),
        [(y == y, y == y)],
        PredefinedSplit(np.where(np.arange(240) < 160, -1, 0)),
        ShuffleSplit(2, random_state=0),
        TimeSeriesSplit(3),
    ],
    ids=["list", "masks", "predefined", "shuffled", "forward"],
)
def test_forms_of_folds(cv):
    as_grid_search(LogisticRegression(), LINEAR, cv=cv)
    raced = SearchCV(LogisticRegression(), {"C": np.logspace(-4, 0, 20)}, cv=cv).fit(X, y)
    assert raced.best_score_ == cross_val_score(raced.best_estimator_, X, y, cv=cv).mean()


def _two_scores(model, rows, target):
    return {"f1": f1_score(target, model.predict(rows)), "size": abs(model.coef_).sum()}


@pytest.mark.parametrize(
    ("scoring", "refit"),
    [
        ("neg_log_loss", True),
        (lambda model, rows, target: -abs(model.coef_).sum(), True),
        (["accuracy"], "accuracy"),
        (("accuracy", "roc_auc"), "roc_auc"),
        ({"right": "accuracy", "f1": make_scorer(f1_score, pos_label=0)}, "f1"),
        (_two_scores, "size"),
        (["accuracy", "recall"], lambda results: results["mean_test_recall"].argmin()),
    ],
)
def test_forms_of_scoring(scoring, refit):
    arguments = {"scoring": scoring, "refit": refit, "return_train_score": True}
    ours = as_grid_search(LogisticRegression(), LINEAR, **arguments)
    if not callable(refit):
        theirs = GridSearchCV(LogisticRegression(), LINEAR, cv=3, **arguments).fit(X, y)
        assert (ours.score(X, y), ours.multimetric_) == (theirs.score(X, y), theirs.multimetric_)


def test_a_scorer_under_another_name_still_learns_the_positive_label():
    scoring = {"mine": "f1", "f1": make_scorer(f1_score, pos_label="yes")}
    search = SearchCV(LogisticRegression(), LINEAR, scoring=scoring, positive="no", cv=3)
    results = search.fit(X, WORDS).cv_results_
    for name, label in (("mine", "no"), ("f1", "yes")):
        scorer = make_scorer(f1_score, pos_label=label)
        expected = cross_val_score(LogisticRegression(), X, WORDS, scoring=scorer, cv=3)
        assert results[f"mean_test_{name}"][2] == expected.mean()


def test_a_refit_function_sees_every_candidate_unless_a_method_is_named():
    seen, grid = [], {"C": np.logspace(-4, 0, 30)}

    def worst(results):
        seen.append(results)
        return results["mean_test_score"].argmin()

    rows, target = np.tile(X, (5, 1)) + np.arange(1200)[:, None] * 1e-4, np.tile(y, 5)
    for method in (None, "race", "halving", "asha"):
        search = SearchCV(LogisticRegression(), grid, refit=worst, method=method).fit(rows, target)
        assert set(seen[-1]["n_folds"]) == {5}
        assert search.best_score_ == seen[-1]["mean_test_score"].min()
        assert search.cv_results_["param_C"][search.best_index_] == search.best_estimator_.C
    assert [len(each["params"]) > 1 for each in seen[:3]] == [True] * 3
    assert (len(seen), len(seen[0]["params"])) == (4, 30)


def test_groups_and_weights():
    fit = {"groups": list(GROUPS), "sample_weight": pd.Series(WEIGHTS)}
    as_grid_search(LogisticRegression(), LINEAR, fit=fit, cv=GroupKFold(3), scoring="roc_auc")
    as_grid_search(piped(), PIPED, fit={"step__sample_weight": WEIGHTS, "groups": None})
    model = LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1)
    as_grid_search(model, {"num_leaves": [2, 8]}, fit={"init_score": X[:, 0]})


def test_the_default_folds_keep_groups_whole():
    labels = np.random.default_rng(0).integers(2, size=30)[GROUPS]
    search = SearchCV(DecisionTreeClassifier(), {"max_depth": [1, None]})
    rows = np.random.default_rng(1).normal(size=(30, 2))[GROUPS] + X[:, :2] * 1e-6
    assert search.fit(rows, labels).best_score_ > 0.95
    assert search.fit(rows, labels, groups=GROUPS).best_score_ < 0.75
    with config_context(enable_metadata_routing=True):
        assert search.fit(rows, labels, groups=GROUPS).best_score_ < 0.75


@pytest.mark.parametrize("n_jobs", [None, 2])
@pytest.mark.parametrize("case", ["alone", "weighed twice", "pipeline", "wrapper", "inner groups"])
def test_metadata_goes_where_it_is_requested(case, n_jobs):
    with config_context(enable_metadata_routing=True):
        model = LogisticRegression().set_fit_request(sample_weight="to_fit")
        scaler = StandardScaler().set_fit_request(sample_weight="to_score")
        boosted = HistGradientBoostingClassifier(max_iter=5, class_weight={0: 2, 1: 1})
        boosted.set_fit_request(sample_weight="to_fit")
        inner = GridSearchCV(model, LINEAR, cv=GroupKFold(2), scoring=_accuracy(False))
        estimator, grid = {
            "alone": (model, LINEAR),
            "weighed twice": (boosted, {"max_depth": [1, 3]}),
            "pipeline": (piped(make_column_transformer((scaler, [0, 1, 2])), model), PIPED),
            "wrapper": (CalibratedClassifierCV(model, cv=2), {"estimator__C": [0.001, 1]}),
            "inner groups": (inner, {"estimator__fit_intercept": [True, False]}),
        }[case]
        fit = {"to_fit": WEIGHTS, "to_score": WEIGHTS[::-1], "groups": GROUPS}
        cv = GroupKFold(3)
        if case == "wrapper":  # Our inner folds would respect the groups.
            cv = list(cv.split(X, groups=fit.pop("groups")))
        scoring = {"weighed": _accuracy("to_score"), "plain": _accuracy(False)}
        arguments = {"scoring": scoring, "refit": "weighed", "cv": cv, "n_jobs": n_jobs}
        search = as_grid_search(estimator, grid, fit=fit, **arguments)
        expected = accuracy_score(y, search.predict(X), sample_weight=WEIGHTS)
        assert search.score(X, y, to_score=WEIGHTS) == expected


def _accuracy(request):
    return get_scorer("accuracy").set_score_request(sample_weight=request)


def test_workers_have_the_callers_configuration():
    by_name = make_column_transformer(("passthrough", ["a", "b"]))
    with config_context(transform_output="pandas"):
        pipeline = make_pipeline(StandardScaler(), by_name, LogisticRegression())
        as_grid_search(pipeline, {"logisticregression__C": [0.01, 1]}, FRAME, n_jobs=2)


def test_it_can_be_cloned_pickled_and_piped():
    search = SearchCV(LogisticRegression(), LINEAR, scoring="roc_auc")
    pipeline = clone(make_pipeline(StandardScaler(), search)).fit(FRAME, y)
    copy = pickle.loads(pickle.dumps(pipeline))
    assert (copy.predict_proba(FRAME) == pipeline.predict_proba(FRAME)).all()
    assert copy.score(FRAME, y) == get_scorer("roc_auc")(pipeline, FRAME, y)
    assert not hasattr(search, "best_params_")


@pytest.mark.parametrize("method", ["race", "halving", "full"])
def test_the_class_and_the_command_give_the_same_results(method, tune):
    from sklearn.datasets import make_classification

    data = {"n_samples": 3000, "random_state": 0}
    fixed = {"n_estimators": 20, "verbose": -1}
    keys = {"method": method, "n_candidates": 12, "scoring": ["roc_auc", "f1"], "random_state": 3}
    spec = keys | {
        "data": {"loader": "make_classification", "params": data},
        "estimator": {"class": "lightgbm.LGBMClassifier", "params": fixed},
        "param_distributions": {"subsample": {"uniform": [0.5, 0.5]}, "num_leaves": [3, 9, 27]},
    }
    space = {"subsample": stats.uniform(0.5, 0.5), "num_leaves": [3, 9, 27]}
    search = SearchCV(LGBMClassifier(**fixed), space, **keys).fit(*make_classification(**data))
    expected = tune(spec).timeless_table.drop(columns=["params", "error"])
    found = pd.DataFrame(search.cv_results_)[expected.columns]
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_exact=True)


def test_a_specs_best_params_can_be_set(tune):
    grid = {"class_weight": [{0: 3, 1: 1}], "C": [float("inf")]}
    spec = {"data": {"loader": "make_classification"}, "estimator": "sklearn.svm.SVC", "cv": 2}
    run = tune(spec | {"param_grid": grid})
    again = tune(spec | {"param_grid": grid}, out=run.folder)
    assert run["best_params"] == again["best_params"] == {n: v[0] for n, v in grid.items()}
    scaled = {"steps": {"step": "sklearn.preprocessing.MinMaxScaler", "model": spec["estimator"]}}
    run = tune(spec | {"estimator": scaled, "param_grid": {"step__feature_range": [[0, 2]]}})
    assert run["best_params"] == {"step__feature_range": (0, 2)}
