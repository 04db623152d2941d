"""Full cross-validation and test scores by scikit-learn alone, cached on disk, and regret."""

import time
import warnings

import numpy as np
from joblib import Memory, Parallel, delayed
from sklearn.metrics import get_scorer
from sklearn.model_selection import cross_validate
from threadpoolctl import threadpool_limits

from benchmarks.shapes import task_named
from benchmarks.tasks import CACHE, N_CORES, all_tasks

memory = Memory(CACHE / "scores", verbose=0)


@memory.cache
def cross_validated(name, forms):
    """Each fold's score, and the CPU seconds that all folds took on one thread."""
    task = all_tasks()[name]
    X, y, groups = task.load()
    model = task.model(forms)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        start = time.process_time()
        folds = cross_validate(model, X, y, groups=groups, cv=task.splitter(), scoring=task.scoring)
    return folds["test_score"], time.process_time() - start


@memory.cache
def score_on_test_rows(name, forms):
    task = task_named(name)
    with warnings.catch_warnings(action="ignore"):
        model = task.model(forms).fit(*task.load()[:2])
    return get_scorer(task.scoring)(model, *task.load("test")[:2])


def judged(task, forms):
    """A winner's fold scores and test score."""
    both = (cross_validated, score_on_test_rows)
    (scores, _), test_score = Parallel(N_CORES)(delayed(each)(task.name, forms) for each in both)
    return scores, test_score


def pool_results(task):
    """The mean score and the CPU seconds of each candidate in the task's pool."""
    return _pool_results(task.name)


@memory.cache
def _pool_results(name):
    pool = all_tasks()[name].pool
    results = Parallel(N_CORES)(delayed(cross_validated)(name, forms) for forms in pool)
    return np.array([(scores.mean(), seconds) for scores, seconds in results]).T


def regret(score, pool_scores):
    """0 is the pool's best and 1 its median."""
    best = np.max(pool_scores)
    return (best - score) / (best - np.median(pool_scores))
