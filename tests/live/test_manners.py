"""`SearchCV` in its caller's process: what it leaves, how it fails, and how it stops."""

import os
import random
import signal
import sys
import tempfile
import warnings
from contextlib import nullcontext

import joblib
import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn import get_config
from sklearn.exceptions import ConvergenceWarning, FitFailedWarning, NotFittedError
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import GroupKFold, KFold, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_info

from halvetune import ArgumentError, HalvetuneError, NoWinnerError, SearchCV
from tests.live.common import FRAME, GROUPS, WEIGHTS, X, y
from tests.made_up.in_memory import Merit

MERITS = {"merit": [1, 2, 3, 4]}
TARGET = X[:, 0]


def _fits(log):
    return [tuple(map(int, line.split())) for line in log.read_text().splitlines()]


def _surroundings(folder):
    return [
        dict(os.environ),
        sys.modules["__main__"],
        list(sys.path),
        [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)],
        signal.pthread_sigmask(signal.SIG_BLOCK, []),
        [pool["num_threads"] for pool in threadpool_info()],
        joblib.hash([np.random.get_state(), random.getstate()]),
        list(warnings.filters),
        get_config(),
        list(folder.iterdir()),
    ]


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_it_leaves_all_as_it_found_it(n_jobs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    model = make_pipeline(StandardScaler(copy=False), LinearRegression(copy_X=False))
    grid = {"linearregression__fit_intercept": [True, False]}
    given = [model, grid, KFold(3, shuffle=True), X.copy(), TARGET.copy(), WEIGHTS.copy()]
    before = _surroundings(tmp_path), joblib.hash(given)
    SearchCV(model, grid, cv=given[2], n_jobs=n_jobs).fit(*given[3:5], sample_weight=given[5])
    assert (_surroundings(tmp_path), joblib.hash(given)) == before


def test_without_jobs_it_fits_here_and_pickles_nothing():
    search = SearchCV(Merit(trick="lock"), {"merit": [1, 3]}).fit(X, TARGET)
    assert (search.best_estimator_.pid_, search.best_estimator_.lock_.locked()) == (
        os.getpid(),
        False,
    )


def test_workers_stay_warm(tmp_path):
    pids = []
    for log in (tmp_path / "first", tmp_path / "second"):
        SearchCV(Merit(log=log), {"merit": range(60)}, method="full", n_jobs=2).fit(X, TARGET)
        pids.append({pid for _, pid in _fits(log)})
    assert os.getpid() not in pids[0]
    assert pids[0] & pids[1]


def test_a_warm_worker_never_runs_code_that_has_been_edited(script):
    printed = script("""
        import importlib, pathlib, sys, halvetune
        sys.dont_write_bytecode = True
        SOURCE = '''
        from sklearn.dummy import DummyRegressor
        class Model(DummyRegressor):
            def score(self, X, y): return {}
        '''
        for score in (1, 22):
            pathlib.Path("own.py").write_text(SOURCE.format(score))
            own = importlib.reload(importlib.import_module("own"))
            search = halvetune.SearchCV(own.Model(), {"strategy": ["mean"]}, n_jobs=2)
            print(search.fit([[n] for n in range(10)], range(10)).best_score_)
    """)
    assert printed.split() == ["1.0", "22.0"]


def test_a_scripts_own_classes_come_back_as_they_are(script):
    printed = script("""
        import pickle, halvetune, numpy as np
        from sklearn.dummy import DummyRegressor
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import FunctionTransformer

        class Model(DummyRegressor):
            def score(self, X, y):
                return SCORE
        def halve(X):
            return X / 2

        score, pipeline = Model.score, make_pipeline(FunctionTransformer(halve), Model())
        for SCORE, out in ((1, None), (2, None), (3, "run"), (3, "run")):
            search = halvetune.SearchCV(pipeline, {"model__strategy": ["mean"]}, n_jobs=2, out=out)
            best = search.fit(np.eye(10), np.arange(10)).best_estimator_
            assert type(best[1]) is Model and Model.score is score and best[0].func is halve
            print(pickle.loads(pickle.dumps(search)).best_score_)
    """)
    assert printed.split() == ["1.0", "2.0", "3.0", "3.0"]


@pytest.mark.parametrize(
    ("trick", "arguments", "cause"),
    [
        ("crash", {"n_jobs": 2}, "SIGABRT"),
        ("hang", {"fit_timeout": 1}, "Timeout"),
        ("raise", {}, "KeyError"),
    ],
)
def test_a_bad_fit_fails_alone(trick, arguments, cause):
    search = SearchCV(Merit(trick=trick), {"merit": [2, 3]}, cv=2, **arguments)
    with pytest.warns(FitFailedWarning, match=f"(?s)1 of the candidates failed.*{cause}"):
        assert search.fit(X, TARGET).best_params_ == {"merit": 2}


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_a_fits_own_exception_is_raised_or_is_the_cause(n_jobs):
    search = SearchCV(Merit(trick="raise"), {"merit": [2]}, n_jobs=n_jobs).fit(X, TARGET)
    with pytest.raises(NoWinnerError, match="no such thing") as caught:
        search.set_params(space={"merit": [3]}).fit(X, TARGET)
    assert isinstance(caught.value.__cause__, KeyError)
    assert set(search.cv_results_["status"]) == {"failed"}
    with pytest.raises(NotFittedError):  # The earlier winner is gone.
        search.predict(X)
    with pytest.raises(KeyError, match="no such thing"):
        search.set_params(space=MERITS, error_score="raise").fit(X, TARGET)


def test_a_refit_function_that_raises_costs_no_result(tmp_path):
    search = SearchCV(Merit(), MERITS, refit=lambda results: results["typo"])
    with pytest.raises(KeyError, match="typo"):
        search.fit(X, TARGET)
    assert search.cv_results_["mean_test_score"].tolist() == [1, 2, 3, 4]


def test_only_the_winners_warnings_are_passed_on():
    search = SearchCV(LogisticRegression(), {"max_iter": [1, 100]}, scoring="neg_log_loss")
    with warnings.catch_warnings(action="always", record=True) as caught:
        search.fit(X, y)
    assert (caught, len(search.summary_["warnings"])) == ([], 1)
    with pytest.warns(ConvergenceWarning) as caught:
        search.set_params(space={"max_iter": [1]}).fit(X, y)
    assert [each.filename for each in caught] == [__file__]


@pytest.mark.parametrize(
    ("trick", "n_jobs"), [("interrupt", None), ("swallow", None), ("interrupt_caller", 2)]
)
def test_an_interrupt_keeps_the_results_and_the_next_fit_goes_on(
    trick, n_jobs, tmp_path, monkeypatch
):
    monkeypatch.setenv("CALLER", str(os.getpid()))
    log = tmp_path / "log"
    search = SearchCV(Merit(trick=trick, log=log), MERITS, cv=[(y == 0, y == 1)], n_jobs=n_jobs)
    for out in (None, tmp_path / "run"):
        with pytest.raises(KeyboardInterrupt):
            search.set_params(out=out).fit(X, TARGET)
        done = set(search.cv_results_["param_merit"])
        assert (search.summary_["status"], 3 in done, bool(done)) == ("interrupted", False, True)
        assert not hasattr(search, "best_params_")
    log.unlink()
    (tmp_path / "log.no_tricks").touch()
    assert search.fit(X, TARGET).best_params_ == {"merit": 4}
    assert not done & {merit for merit, _ in _fits(log)} - {4}


def test_a_finished_folder_answers_without_a_fit_and_serves_the_commands(tmp_path, cli):
    out, words = tmp_path / "run", pd.Series(np.array(["no", "yes"])[y], name="bought")
    grid = {"logisticregression__C": np.logspace(-3, 0, 9), "standardscaler": [StandardScaler()]}
    search = SearchCV(make_pipeline(StandardScaler(), LogisticRegression()), grid, out=out)
    first = pd.DataFrame(search.fit(FRAME, words).cv_results_)
    files = {each: each.read_bytes() for each in out.iterdir()}
    pd.testing.assert_frame_equal(pd.DataFrame(search.fit(FRAME, words).cv_results_), first)
    assert {each: each.read_bytes() for each in out.iterdir()} == files
    FRAME.to_csv(tmp_path / "new.csv", index=False)
    for command in (["show", out], ["report", out], ["predict", out, "new.csv", "--out", "p.csv"]):
        done = cli(*command)
        assert done.returncode == 0, done.stderr
    assert pd.read_csv(tmp_path / "p.csv")["prediction"].tolist() == search.predict(FRAME).tolist()


def _scaled(factor):
    return lambda model, X, y: factor * model.merit


@pytest.mark.parametrize(
    ("arguments", "fit", "named"),
    [
        ({}, {"X": X[::-1]}, "X"),
        ({}, {"y": -TARGET}, "y"),
        ({}, {"groups": GROUPS}, "groups"),
        ({"scoring": _scaled(-1)}, {}, "scoring"),
        ({"estimator__trick": "lock"}, {}, "estimator"),
        ({"space": {"merit": [1, 2]}}, {}, "param_grid"),
        ({"cv": 3}, {}, "cv"),
    ],
)
def test_a_folder_never_answers_for_another_search(arguments, fit, named, tmp_path):
    search = SearchCV(Merit(), MERITS, scoring=_scaled(1), out=tmp_path).fit(X, TARGET)
    search.set_params(scoring=_scaled(1)).fit(X.copy(), TARGET.copy())
    fit = {"X": X, "y": TARGET} | fit
    with pytest.raises(HalvetuneError, match=rf"(?s)with fresh=True\. Changed:.*\b{named}\b"):
        search.set_params(**arguments).fit(**fit)
    assert search.set_params(fresh=True).fit(**fit).summary_["status"] == "complete"


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_nested_in_parallel_it_starts_no_worker_and_no_thread(backend):
    rows = np.random.default_rng(0).normal(size=(3000, 100))
    search = SearchCV(Merit(), MERITS, n_jobs=-1)
    with joblib.parallel_config(backend):
        folds = cross_validate(search, rows, rows[:, 0], cv=4, n_jobs=2, return_estimator=True)
    models = [each.best_estimator_ for each in folds["estimator"]]
    assert {each.n_threads_ for each in models} == {1}
    assert len({each.pid_ for each in models}) <= 2


@pytest.mark.parametrize(
    ("backend", "arguments"), [("loky", {}), ("loky", {"fit_timeout": 60}), ("threading", {})]
)
def test_nested_scores_do_not_depend_on_the_outer_jobs(backend, arguments):
    model = LGBMClassifier(n_estimators=5, verbose=-1, colsample_bytree=0.5)
    search = SearchCV(model, {"num_leaves": range(2, 12)}, scoring="roc_auc", **arguments)
    nested = {"cv": GroupKFold(3), "groups": GROUPS, "params": {"groups": GROUPS}}
    scores = []
    for context in (nullcontext(), joblib.parallel_config(backend, n_jobs=2)):
        with context:
            scores.append(cross_val_score(search, X, y, error_score="raise", **nested).tolist())
    assert scores[0] == scores[1]


@pytest.mark.parametrize(
    ("arguments", "fit", "message"),
    [
        ({"estimator": LogisticRegression}, {}, r"estimator: .* as LogisticRegression\(\)"),
        ({"space": {"c": [1]}}, {}, r"space\['c'\]: .* did you mean 'C'"),
        ({"space": {"C": [1, -1]}}, {}, r"space\['C'\]\[1\]: got -1"),
        ({"space": {"C": 1}}, {}, r"space\['C'\]: use a list, such as \[1\]"),
        ({"space": None}, {}, "space: got None"),
        ({"param_grid": {}}, {}, "param_grid: space is given too"),
        ({"scoring": "auc"}, {}, "scoring: .* did you mean 'roc_auc'"),
        ({"scoring": f1_score}, {}, r"scoring: .* pass `make_scorer\(f1_score\)`"),
        ({"scoring": ["f1"], "refit": "auc"}, {}, "refit: .* one of 'f1'"),
        ({"scoring": "f1"}, {"y": y + 1}, "positive: missing"),
        ({"refit": lambda results: 9}, {}, "refit: it returned 9"),
        ({"method": "full", "factor": 2}, {}, "factor: method full would ignore it"),
        ({"time_budget": "soon"}, {}, "time_budget: got 'soon'"),
        ({"early_stopping": {"round": 3}}, {}, r"early_stopping\['round'\]: .*'rounds'"),
        ({"n_jobs": 0}, {}, "n_jobs: got 0"),
        ({"n_jobs": 10**6}, {}, "n_jobs"),
        ({"cv": 1}, {}, "cv: got 1"),
        ({"cv": GroupKFold()}, {}, "cv: .* pass groups to fit"),
        ({"cv": KFold(7)}, {"groups": GROUPS}, "cv: the folds leak"),
        ({}, {"X": "rows.csv"}, "X: got str"),
        ({}, {"X": FRAME.assign(a="word")}, 'X: .* preprocess="auto"'),
        ({}, {"y": y[1:]}, "y: it has 239 rows, and X has 240"),
        ({}, {"y": None}, "y: missing"),
        ({}, {"y": np.where(y, 1, np.nan)}, "y: it holds NaN"),
        ({}, {"sample_weight": WEIGHTS[1:]}, "sample_weight: .* one weight for each"),
        ({}, {"sample_weight": -WEIGHTS}, "sample_weight: .* numbers from 0"),
        ({}, {"weights": WEIGHTS}, "weights: LogisticRegression.fit takes no 'weights'"),
    ],
)
def test_an_error_names_the_argument(arguments, fit, message):
    search = SearchCV(**{"estimator": LogisticRegression(), "space": {"C": [1, 2]}} | arguments)
    with pytest.raises(ArgumentError, match=f"^{message}") as caught:
        search.fit(**{"X": X, "y": y} | fit)
    assert not any(word in str(caught.value) for word in ("data.", "--", "yaml", "spec"))
