"""python -m benchmarks.peers.optuna_epochs TASK N_EPOCHS N_PROCESSES ALPHAS_AS_JSON

The `partial_fit` loop that Optuna documents for its pruners, on given candidates.
"""

import json
import multiprocessing
import sys
import tempfile

import numpy as np
import optuna
from optuna.storages.journal import JournalFileBackend, JournalStorage
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import ShuffleSplit
from sklearn.preprocessing import StandardScaler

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

    def open_study(path):
        return optuna.create_study(
            study_name="study",
            storage=JournalStorage(JournalFileBackend(path)) if n_processes > 1 else None,
            pruner=optuna.pruners.SuccessiveHalvingPruner(min_resource=1),
            direction="maximize",
            load_if_exists=True,
        )

    with tempfile.TemporaryDirectory() as folder:
        study = open_study(path := f"{folder}/study.log")
        for alpha in alphas:
            study.enqueue_trial({"alpha": alpha})
        n_trials = len(alphas) // n_processes
        others = [
            multiprocessing.get_context("fork").Process(
                target=lambda: open_study(path).optimize(objective, n_trials)
            )
            for _ in range(n_processes - 1)
        ]
        for other in others:
            other.start()
        study.optimize(objective, n_trials)
        for other in others:
            other.join()
        print(json.dumps({"best_params": study.best_params, "best_score": study.best_value}))


if __name__ == "__main__":
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    main(sys.argv[1], *map(json.loads, sys.argv[2:]))
