"""python -m benchmarks.peers.scikit_learn TASK SEARCH_CLASS SETTINGS_AS_JSON"""

import json
import sys
import warnings

from sklearn import model_selection
from sklearn.experimental import enable_halving_search_cv  # noqa: F401

from benchmarks.tasks import N_CORES, all_tasks, build


def main(name, search_class, settings):
    task, settings = all_tasks()[name], json.loads(settings)
    X, y, groups = task.arrays()
    grids = settings.pop("grids")
    search = getattr(model_selection, search_class)(
        task.model(),
        [{key: [build(form) for form in forms] for key, forms in grid.items()} for grid in grids],
        scoring=task.scoring,
        cv=task.splitter(),
        n_jobs=N_CORES,
        return_train_score=False,
        refit=False,
        **settings,
    ).fit(X, y, groups=groups)
    # Refitted here, so that it has both cores.
    task.model(search.best_params_, threads=N_CORES).fit(X, y)
    scores = search.cv_results_["mean_test_score"].tolist()
    print(json.dumps({"best_params": search.best_params_, "scores": scores}))


if __name__ == "__main__":
    with warnings.catch_warnings(action="ignore"):
        main(*sys.argv[1:])
