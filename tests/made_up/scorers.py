"""Scorers that look at the model itself."""

from threadpoolctl import threadpool_info


def most_threads(model, X, y):
    own = [abs(step.n_jobs - 1) + 1 for step in model]
    return max(*own, *(pool["num_threads"] for pool in threadpool_info()))


def gap(model, X, y):
    return -abs(model["pca"].transform(X)[:, -1]).sum()


def fussy(model, X, y):
    if model.max_depth == 1:
        raise OSError("bad \udcff name")
    return 1
