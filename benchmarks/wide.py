"""Every method, command and function on every shape, beside what a user would run instead."""

import json
import sys

from benchmarks import processes, profiling, reference
from benchmarks.processes import HALVETUNE
from benchmarks.tasks import N_CORES

METHODS = ("race", "halving", "asha", "full")
_SEARCHES = {
    "race": "HalvingGridSearchCV",
    "halving": "HalvingGridSearchCV",
    "full": "GridSearchCV",
}
# On one core, a peer saves its workers' start-up, which can only pay in a shorter run.
_SECONDS_WORTH_TWO_CORES = 6.8
_SECONDS_WORTH_A_PROFILE = 10
_READ = "import sys, pandas as pd; table = pd.read_csv(sys.argv[1])"
_PREDICT = (
    f"{_READ}; import joblib; del table['label']; model = joblib.load(sys.argv[2]); "
    "pd.Series(model.predict(table)).to_csv(sys.argv[3], index=False)"
)


def _grids(shape, is_exhaustive):
    """Whoever scores every candidate on every fold tries fewer: by default, 10."""
    return shape.grids(shape.pool[: max(10, len(shape.pool) // 6) if is_exhaustive else None])


def _spec(shape, method="race"):
    return shape.spec(param_grid=_grids(shape, method == "full"), method=method)


def methods(shape, wanted, profiles):
    peers = {}
    for method in wanted:
        seconds, summary, fits = processes.halvetune(_spec(shape, method), read=processes.journal)
        peer = _SEARCHES.get(method, "Optuna")
        if peer not in peers:
            peers[peer] = _peer(shape, peer)
        is_long = seconds >= _SECONDS_WORTH_A_PROFILE
        yield {
            "tool": method,
            "shares": profiling.shares(_spec(shape, method)) if is_long and profiles else None,
            "seconds": seconds,
            "limit_seconds": fits[["fit_seconds", "score_seconds"]].sum(axis=None) / N_CORES,
            "test_score": reference.score_on_test_rows(shape.name, summary["best_params"]),
            "peer_seconds": peers[peer][0],
            "peer_test_score": reference.score_on_test_rows(shape.name, peers[peer][1]),
        }


def _peer(shape, peer):
    def on(n_cores):
        if peer == "Optuna":
            seconds, (answer,) = processes.peer("optuna_rows", shape.name, n_cores)
        else:
            grids = _grids(shape, peer == _SEARCHES["full"])
            settings = json.dumps({"grids": grids, "n_jobs": n_cores})
            seconds, (answer,) = processes.peer("scikit_learn", shape.name, peer, settings)
        return seconds, answer["best_params"]

    both = on(N_CORES)
    return min(both, on(1), key=lambda run: run[0]) if both[0] < _SECONDS_WORTH_TWO_CORES else both


def functions(shape):
    with processes.spec_file(_spec(shape)) as path:
        for row in processes.peer("python_api", shape.name, path)[1]:
            yield {"tool": f"Python, {row.pop('call')}", **row}


def commands(shape):
    """The peers are the least that a script could do: read the same file, and answer."""
    with processes.spec_file(_spec(shape)) as spec:
        run, table, out = spec.with_name("run"), shape.path("train"), spec.with_name("out.csv")
        processes.timed(HALVETUNE, "run", spec, "--out", run)
        best = f"{_READ}; print(table.nsmallest(1, 'rank_test_score'))"
        look = f"{_READ}; import sklearn.ensemble; print(table.describe(include='all'))"
        for arguments, peer in (
            (
                ["init", table, "--target", "label", "--out", spec.with_name("new.yaml")],
                [look, table],
            ),
            (["plan", spec], [look, table]),
            (["show", run], [best, run / "cv_results.csv"]),
            (["report", run], None),
            (["predict", run, table, "--out", out], [_PREDICT, table, run / "model.joblib", out]),
            (["schema"], None),
        ):
            yield {
                "tool": arguments[0],
                "seconds": processes.timed(HALVETUNE, *arguments)[0],
                "peer_seconds": peer and processes.timed(sys.executable, "-c", *peer)[0],
            }
