"""A winner's cross-validation and test score by scikit-learn alone, cached on disk, and regret."""

import warnings
from functools import cache

import numpy as np
from joblib import Memory, Parallel, delayed
from sklearn.metrics import get_scorer
from sklearn.model_selection import cross_validate
from threadpoolctl import threadpool_limits

from benchmarks.replay.recording import Recording
from benchmarks.shapes import task_named
from benchmarks.tasks import CACHE, N_CORES, N_FOLDS, all_tasks

memory = Memory(CACHE / "scores", verbose=0)


@memory.cache
def cross_validated(name, forms):
    task = all_tasks()[name]
    X, y, groups = task.load()
    model = task.model(forms)
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        folds = cross_validate(model, X, y, groups=groups, cv=task.splitter(), scoring=task.scoring)
    return folds["test_score"]


@memory.cache
def score_on_test_rows(name, forms):
    task = task_named(name)
    with warnings.catch_warnings(action="ignore"):
        model = task.model(forms).fit(*task.load()[:2])
    return get_scorer(task.scoring)(model, *task.load("test")[:2])


def judged(task, forms):
    """A winner's fold scores and test score."""
    both = (cross_validated, score_on_test_rows)
    scores, test_score = Parallel(N_CORES)(delayed(each)(task.name, forms) for each in both)
    return scores, test_score


@cache
def pool_results(name):
    """The mean score and the CPU seconds of all folds, for each candidate in the task's pool."""
    recording = Recording(all_tasks()[name])
    return recording.scores, N_FOLDS * recording.seconds


def regret(score, pool_scores):
    """0 is the pool's best and 1 its median."""
    best = np.max(pool_scores)
    return (best - score) / (best - np.median(pool_scores))
