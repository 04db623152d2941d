"""python -m benchmarks.peers.optuna_rows TASK N_PROCESSES

Optuna's pruner on the task's candidates, each cross-validated on ever more rows, and a refit.
"""

import json
import sys
import warnings

import numpy as np
import optuna
import pandas as pd
from sklearn.model_selection import cross_val_score
from sklearn.utils import _safe_indexing

from benchmarks.peers.studies import best_trial
from benchmarks.shapes import task_named
from benchmarks.tasks import N_CORES, N_FOLDS

FACTOR = 4  # The pruner's default.


def main(name, n_processes):
    task = task_named(name)
    X, y, _ = task.arrays()
    # The classes in turn, so that the first rows hold them all.
    order = np.argsort(pd.Series(y).groupby(y).cumcount().to_numpy(), kind="stable")
    fewest = max(len(y) // 100, 2 * N_FOLDS * len(np.unique(y)))
    steps = [*(n for k in range(4) if (n := fewest * FACTOR**k) < len(y)), len(y)]

    def objective(trial):
        model = task.model(task.pool[trial.suggest_int("candidate", 0, len(task.pool))])
        for n_rows in steps:
            rows = (_safe_indexing(each, order[:n_rows]) for each in (X, y))
            options = {"cv": task.splitter(), "scoring": task.scoring}
            trial.report(score := cross_val_score(model, *rows, **options).mean(), n_rows)
            if n_rows < len(y) and trial.should_prune():
                raise optuna.TrialPruned
        return score

    trials = [{"candidate": n} for n in range(len(task.pool))]
    best = task.pool[best_trial(objective, trials, n_processes, fewest).params["candidate"]]
    task.model(best, threads=N_CORES).fit(X, y)
    print(json.dumps({"best_params": best}))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(sys.argv[1], int(sys.argv[2]))
