"""python -m benchmarks.peers.optuna_epochs TASK N_EPOCHS N_PROCESSES ALPHAS_AS_JSON

The `partial_fit` loop that Optuna documents for its pruners, on given candidates.
"""

import json
import sys

import numpy as np
import optuna
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import ShuffleSplit
from sklearn.preprocessing import StandardScaler

from benchmarks.peers.studies import best_trial
from benchmarks.tasks import all_tasks


def main(name, n_epochs, n_processes, alphas):
    X, y, _ = all_tasks()[name].arrays()
    train, validation = next(ShuffleSplit(1, test_size=0.25, random_state=0).split(X))
    scaler, classes = StandardScaler().fit(X[train]), np.unique(y)
    X_train, X_validation = scaler.transform(X[train]), scaler.transform(X[validation])
    y_train, y_validation = y[train], y[validation]

    def objective(trial):
        model = SGDClassifier(alpha=trial.suggest_float("alpha", 0, 1), random_state=0)
        for epoch in range(1, n_epochs + 1):
            model.partial_fit(X_train, y_train, classes=classes)
            trial.report(score := model.score(X_validation, y_validation), epoch)
            if trial.should_prune():
                raise optuna.TrialPruned
        return score

    best = best_trial(objective, [{"alpha": alpha} for alpha in alphas], n_processes)
    print(json.dumps({"best_params": best.params, "best_score": best.value}))


if __name__ == "__main__":
    main(sys.argv[1], *map(json.loads, sys.argv[2:]))
