"""python -m benchmarks.peers.scikit_learn TASK SEARCH_CLASS SETTINGS_AS_JSON"""

import json
import sys
import warnings

from sklearn import model_selection
from sklearn.experimental import enable_halving_search_cv  # noqa: F401

from benchmarks.shapes import task_named
from benchmarks.tasks import N_CORES, build


def search(task, search_class, grids, n_jobs=N_CORES, **settings):
    X, y, groups = task.arrays()
    fitted = getattr(model_selection, search_class)(
        task.model(),
        build(grids),
        scoring=task.scoring,
        cv=task.splitter(),
        n_jobs=n_jobs,
        return_train_score=False,
        refit=False,
        **settings,
    ).fit(X, y, groups=groups)
    # Refitted here, so that it has both cores.
    task.model(fitted.best_params_, threads=N_CORES).fit(X, y)
    return fitted


def main(name, search_class, settings):
    fitted = search(task_named(name), search_class, **json.loads(settings))
    scores = fitted.cv_results_["mean_test_score"].tolist()
    print(json.dumps({"best_params": fitted.best_params_, "scores": scores}))


if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore"):
        main(*sys.argv[1:])
